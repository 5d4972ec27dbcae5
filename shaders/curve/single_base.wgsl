// Multiplies one point P by many scalars, with a table of its multiples and no doublings.
//
// A scalar is cut into windows of w bits, each of which is a signed digit. Row i of the table has d·2^(w·i)·P for each d
// from 1 to 2^(w − 1), so a product is a sum of one entry from each row. The kernel also makes the table, from the first
// entry of each row. It then reads no scalar, and so the table holds nothing secret.

// @kernel
// @include curve/formulas
// @include curve/invert
// @include curve/affine
// @include curve/results
// @include field/number

struct Params {
    first_group: u32,
    makes_table: u32,
    count: u32,
    first_result: u32,
    first_scalar: u32,
    window_bits: u32,
    windows: u32,
    // r, the order of the subgroup.
    order: Number,
    factor: Number,
    big_endian: u32,
}

@group(0) @binding(1) var<storage, read_write> results: array<Stored>;
// The table, or the first entry of each of its rows.
@group(0) @binding(2) var<storage, read> points: array<Stored>;
@group(0) @binding(3) var<storage, read> scalars: array<vec4u>; // @optional

fn input_element(index: u32) -> Stored {
    return points[index];
}

// Takes a number below 2^256, and fewer than 32 bits.
fn shifted_down(number: Number, bits: u32) -> Number {
    let low = vec4(number[0].yzw, number[1].x) << vec4(32u - bits);
    let high = vec4(number[1].yzw, 0u) << vec4(32u - bits);
    return array((number[0] >> vec4(bits)) | low, (number[1] >> vec4(bits)) | high, vec4u());
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let makes_table = params.makes_table == 1u;
    let slot = params.first_result + index;
    let row_length = 1u << (params.window_bits - 1u);
    var rest = Number();
    if !makes_table {
        let scalar = 2u * (params.first_scalar + index);
        rest = residue(array(scalars[scalar], scalars[scalar + 1u], vec4u()), params.order);
    }

    var point = Point();
    var borrows = false;
    let turns = select(params.windows, 2u * params.window_bits, makes_table);
    for (var turn = 0u; turn < turns; turn++) {
        var operation = Operation(select(DOUBLE, ADD_AFFINE, turn % 2u == 1u), 2u * (slot / row_length), false);
        // An entry of the table doubles for each bit of its d, and then adds its row's point if that bit is set.
        var is_needed = turn % 2u == 0u || (((slot % row_length + 1u) >> ((turns - 1u - turn) / 2u)) & 1u) == 1u;
        if !makes_table {
            // A window above half its range is taken as negative, and the next one makes up for that.
            let window = rest[0].x % (2u * row_length) + u32(borrows);
            borrows = window > row_length;
            let magnitude = select(window, 2u * row_length - window, borrows);
            operation = Operation(ADD_AFFINE, 2u * (turn * row_length + magnitude - 1u), borrows);
            is_needed = magnitude > 0u;
            rest = shifted_down(rest, params.window_bits);
        }
        if is_needed {
            apply_affine(&point, operation);
        }
    }
    store_result(&point, slot, TO_AFFINE);
}
