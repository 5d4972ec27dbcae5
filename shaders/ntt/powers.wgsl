// Fills one table of twiddles: the entry in row j and column k is
// scale · row_base^j · column_base^k · cross_base^(j·k). All four are in Montgomery form.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    start: u32,
    log_columns: u32,
    // Whether each entry takes the place of two twiddles, as a wide field's roots do.
    is_doubled: u32,
    scale: Number,
    row_base: Number,
    column_base: Number,
    cross_base: Number,
}

@group(0) @binding(1) var<storage, read_write> twiddles: array<Twiddle>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let j = index >> params.log_columns;
    let k = index - (j << params.log_columns);

    // For each bit from the top: square, then multiply by each base whose exponent has that bit.
    // The scale comes in with bit 0. One loop keeps the shader to one copy of the multiplier.
    var power = ONE;
    for (var step = 5u * (32u - countLeadingZeros(params.count)); step > 0u; step--) {
        var operand = power;
        var exponent = 0xffffffffu;
        switch step % 5u {
            case 4u: { operand = unpack(from_number(params.row_base)); exponent = j; }
            case 3u: { operand = unpack(from_number(params.column_base)); exponent = k; }
            case 2u: { operand = unpack(from_number(params.cross_base)); exponent = j * k; }
            case 1u: { operand = unpack(from_number(params.scale)); exponent = 1u; }
            default: {}
        }
        if ((exponent >> ((step - 1u) / 5u)) & 1u) == 1u {
            power = mul(power, operand);
        }
    }
    // @unroll
    for (var i = 0; i < HAS_DOUBLED_ROOTS; i++) {
        if params.is_doubled == 1u {
            store_root(params.start + 2u * index, power);
            return;
        }
    }
    twiddles[params.start + index] = to_twiddle(power);
}
