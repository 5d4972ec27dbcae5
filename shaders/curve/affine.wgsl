// Takes a point to affine coordinates, and multiplies each by a factor.
//
// A kernel includes formulas.wgsl and invert.wgsl. It defines `load_factor(point, coordinate)`, which fills register T
// with the factor for X or for Y.

// The steps at which `make_affine` may start. Only the last two steps are needed if ZZ and ZZZ are 1.
const TO_AFFINE = 0u;
const TIMES_FACTORS = 6u;

fn affine_step(number: u32) -> Step {
    switch number {
        case 0u: { return product_step(R, ZZZ, P); } // R = ZZZ times its conjugate, which is in the base field
        case 1u: { return product_step(P, R, P); }   // P = 1/R times that conjugate
        case 2u: { return product_step(Y, Y, P); }   // y = Y/ZZZ
        case 3u: { return product_step(P, ZZ, P); }  // P = 1/Z
        case 4u, 5u: { return product_step(X, X, P); } // x = X/Z²
        case 6u: { return product_step(X, X, T); }
        default: { return product_step(Y, Y, T); }
    }
}

// Takes a point that is not infinity.
fn make_affine(point: ptr<function, Point>, first_step: u32) {
    load_conjugate(point, P, ZZZ);
    for (var number = first_step; number < opaque(8u); number++) {
        if number == 1u {
            load_base_element(point, R, invert(element_at(point, R * DEGREE)));
        } else if number >= TIMES_FACTORS {
            load_factor(point, number - TIMES_FACTORS);
        }
        _ = execute(point, affine_step(number));
    }
    load_base_element(point, ZZ, ONE);
    load_base_element(point, ZZZ, ONE);
}
