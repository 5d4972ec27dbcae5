// Stores points in an encoding.
//
// A kernel includes affine.wgsl, and declares `results`. Its parameters have `big_endian`, and the `factor` that takes a
// coordinate from the multiplier's form to the encoding.

fn load_factor(point: ptr<function, Point>, coordinate: u32) {
    load_base_element(point, T, unpack(from_number(params.factor)));
}

// It leaves the point affine, and times the factor.
fn store_result(point: ptr<function, Point>, slot: u32, first_step: u32) {
    if (*point).is_finite {
        make_affine(point, first_step);
    }
    for (var i = 0u; i < opaque(2u * DEGREE); i++) {
        var stored = packed_element(point, i);
        if params.big_endian == 1u {
            stored = with_bytes_reversed(stored);
        }
        results[2u * slot * DEGREE + i] = stored;
    }
}
