// One thread's running sum of points on y² = x³ + b, in XYZZ coordinates: the point is (X/ZZ, Y/ZZZ).
//
// The formulas are those of the Explicit-Formulas Database: madd-2008-s for an affine addend (10
// products), add-2008-s for any other (14), and dbl-2008-s-1 (9). They share their last nine steps.
// No curve here has a point of order 2, so a double is never infinity.
//
// A kernel declares `points`, an array of Stored in which a sum takes four coordinates, and infinity has ZZ = 0.

// The registers. The first four are also the places of a stored sum's coordinates.
const X = 0u;
const Y = 1u;
const ZZ = 2u;
const ZZZ = 3u;
const P = 4u;
const R = 5u;
// In turn: the coordinate of the addend that a step needs, then P², and then Q.
const T = 6u;

// The step at which each formula starts, at which they meet, and at which they end.
const ADD = 0u;
const ADD_AFFINE = 2u;
const DOUBLE = 6u;
const SHARED_STEPS = 8u;
const END = 17u;

var<private> is_infinite: bool = true;

// `sign` is that of the addend's y.
fn formula_step(number: u32, sign: i32, is_doubling: bool) -> Step {
    switch number {
        // An addition brings both points to a common denominator, and finds the slope R/P.
        case 0u: { return product_step(X, X, T); }                       // X = X·ZZ₂
        case 1u: { return product_step(Y, Y, T); }                       // Y = Y·ZZZ₂
        case 2u: { return Step(P, 1, ZZ, T, Term(-1, X), NO_TERM); }     // P = ZZ·X₂ − X
        case 3u: { return Step(R, sign, ZZZ, T, Term(-1, Y), NO_TERM); } // R = ZZZ·Y₂ − Y
        case 4u: { return product_step(ZZ, ZZ, T); }                     // ZZ = ZZ·ZZ₂
        case 5u: { return product_step(ZZZ, ZZZ, T); }                   // ZZZ = ZZZ·ZZZ₂
        // A doubling takes the tangent's slope.
        case 6u: { return Step(R, 3, X, X, NO_TERM, NO_TERM); }          // R = 3·X²
        case 7u: { return sum_step(P, Term(2, Y), NO_TERM); }            // P = 2·Y
        // Both go on from the slope. From step 9, register P holds P³.
        case 8u: { return product_step(T, P, P); }
        case 9u: { return product_step(P, P, T); }
        case 10u: { return product_step(ZZ, ZZ, T); }                    // ZZ₃ = ZZ·P²
        case 11u: { return product_step(T, X, T); }                      // Q = X·P²
        case 12u: { return product_step(ZZZ, ZZZ, P); }                  // ZZZ₃ = ZZZ·P³
        case 13u: { return product_step(Y, Y, P); }
        // X₃ = R² − 2·Q, and − P³ in an addition.
        case 14u: { return Step(X, 1, R, R, Term(-2, T), Term(select(-1, 0, is_doubling), P)); }
        case 15u: { return sum_step(P, Term(1, T), Term(-1, X)); }
        default: { return Step(Y, 1, R, P, Term(-1, Y), NO_TERM); }      // Y₃ = R·(Q − X₃) − Y·P³
    }
}

// Takes a sum and an addend that are not infinity. The addend starts at this coordinate of the input.
fn run_formula(registers: ptr<function, Registers>, formula: u32, addend: u32, sign: i32) {
    var is_doubling = formula == DOUBLE;
    var has_same_x = false;
    var has_same_y = false;
    for (var number = formula; number < END; number++) {
        // Steps 0 to 5 take ZZ₂, ZZZ₂, X₂, Y₂, ZZ₂ and ZZZ₂: the stored order, round and round from ZZ₂.
        if number < DOUBLE {
            load(registers, T, 1u, addend + (number + ZZ) % 4u);
        }
        let is_zero = execute(registers, formula_step(number, sign, is_doubling));
        has_same_x |= number == 2u && is_zero;
        has_same_y |= number == 3u && is_zero;

        // With the slope known, the points are opposite, equal or neither.
        if number == select(5u, 3u, formula == ADD_AFFINE) {
            if has_same_x && !has_same_y {
                is_infinite = true;
                break;
            }
            is_doubling = has_same_x;
            number = select(SHARED_STEPS, DOUBLE, is_doubling) - 1u;
        }
    }
}

fn store_sum(registers: ptr<function, Registers>, slot: u32) {
    for (var i = 0u; i < opaque(4u * DEGREE); i++) {
        var stored = Stored();
        if !is_infinite {
            stored = pack_product((*registers)[i]);
        }
        points[4u * slot * DEGREE + i] = stored;
    }
}
