// One trip through global memory of a Stockham transform, which decimates in time and so needs no
// separate bit reversal. This file is what both butterfly kernels share.
//
// Between rounds, row J·done + K holds the polynomial with coefficients J, J + N/done, J + 2·N/done, …
// at the point (s·ω^K)^(N/done). At the start done = 1 and the rows are the coefficients; at the end
// done = N and they are the values. A round of radix r reads r rows that lie N/r apart, multiplies
// the jth by twiddle[j][K], transforms them, and writes the kth result to row (J·r + k)·done + K.
//
// A line is one such set of rows in one column. Lines are numbered by their first element.

struct Params {
    first_group: u32,
    lines: u32,
    columns: u32,
    log_rows: u32,
    log_radix: u32,
    log_done: u32,
    // An extension starts with done = 2^log_repeat, where each coefficient stands for that many rows.
    log_repeat: u32,
    input_reversed: u32,
    output_reversed: u32,
    // Radix 2: where the powers of the radix's root of unity lie in `twiddles`, one to a row.
    // Radix 16: the power of the 16th root of unity that equals the fixed one.
    roots: u32,
    // Where the factor for each result lies in `twiddles`, or NO_TABLE.
    result_factors: u32,
    first_round: vec4u,
    second_round: vec4u,
}

const NO_TABLE = 0xffffffffu;

@group(0) @binding(1) var<storage, read> input: array<Stored>;
@group(0) @binding(2) var<storage, read_write> output: array<Stored>;
@group(0) @binding(3) var<storage, read> twiddles: array<Twiddle>;

// A round's twiddle is the product of 0, 1 or 2 factors. The first depends on the low bits of K, and
// the second on the rest. The jth row's is `twiddles[start + (j << log_stride)]`.
struct Factor {
    start: u32,
    log_stride: u32,
}

// `round` is the count of factors, the count of low bits, and where each factor's table lies.
fn factor(round: vec4u, which: u32, log_done: u32, k: u32) -> Factor {
    if which == 0u {
        return Factor(round.z + low_bits(k, round.y), round.y);
    }
    return Factor(round.w + (k >> round.y), log_done - round.y);
}

fn low_bits(value: u32, count: u32) -> u32 {
    return value & ((1u << count) - 1u);
}

// Takes a value below 2^bits.
fn reversed(value: u32, bits: u32) -> u32 {
    return (reverseBits(value) >> 1u) >> (31u - bits);
}

struct Line {
    // J·done + K, the first row that the line reads.
    row: u32,
    column: u32,
    // Lines past the end repeat the last one, to reach the barriers, and write nothing.
    exists: bool,
}

fn line_at(index: u32) -> Line {
    let clamped = min(index, params.lines - 1u);
    let row = clamped / params.columns;
    return Line(row, clamped - row * params.columns, index < params.lines);
}

fn input_index(line: Line, j: u32) -> u32 {
    let row = (line.row + (j << (params.log_rows - params.log_radix))) >> params.log_repeat;
    let place = select(row, reversed(row, params.log_rows - params.log_repeat), params.input_reversed == 1u);
    return place * params.columns + line.column;
}

fn output_index(line: Line, k: u32) -> u32 {
    let below = low_bits(line.row, params.log_done);
    let row = ((line.row - below) << params.log_radix) + (k << params.log_done) + below;
    let place = select(row, reversed(row, params.log_rows), params.output_reversed == 1u);
    return place * params.columns + line.column;
}
