// Checks that each affine point is on the curve, and converts it in place to canonical, little-endian
// coordinates in the multiplier's Montgomery form. Infinity, which is all zero bytes, stays so.
//
// The host defines CURVE_B, in that form.

struct Params {
    first_group: u32,
    count: u32,
    // The index of this chunk's first point in the whole array.
    chunk_start: u32,
    big_endian: u32,
    // What takes a coordinate from the caller's encoding to the multiplier's.
    factor: Number,
}

@group(0) @binding(1) var<storage, read_write> bases: array<StoredCoordinate>;
@group(0) @binding(2) var<storage, read_write> first_off_curve: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count || (is_all_zero_bits(bases[2u * index]) && is_all_zero_bits(bases[2u * index + 1u])) {
        return;
    }
    // The steps give y, y², x, x² and x³, around one copy of the multiplier.
    var power = Coordinate();
    var coordinate = Coordinate();
    var y_squared = Coordinate();
    for (var step = 0u; step < 5u; step++) {
        let is_conversion = step == 0u || step == 2u;
        let place = 2u * index + u32(step == 0u);
        if is_conversion {
            var stored = bases[place];
            if params.big_endian == 1u {
                // @unroll
                for (var part = 0; part < DEGREE; part++) {
                    stored[part] = with_bytes_reversed(stored[part]);
                }
            }
            y_squared = power;
            power = unpack_coordinate(stored);
            coordinate = embedded(unpack(from_number(params.factor)));
        }
        power = times(power, coordinate);
        if is_conversion {
            coordinate = power;
            bases[place] = pack_coordinate(power);
        }
    }
    var b = Coordinate();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        b[part] = CURVE_B[part];
    }
    if !is_zero(settle(minus(minus(y_squared, power), b))) {
        atomicMin(&first_off_curve, params.chunk_start + index);
    }
}
