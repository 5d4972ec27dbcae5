// The method of multiply_float.wgsl by operand scanning, in a loop. It is 3 to 6% slower, and compiles in about
// 60% of the time. It also sums two products with one reduction.
//
// Each limb of a adds its products with b to the columns, and so does the limb of m that clears the lowest
// column. That column then leaves as a carry, and the others move down. A turn of the loop takes LIMBS_PER_TURN limbs.
//
// A column's float estimate must err by less than 2^9. With one term, a column has the same 36 products as in
// multiply_float.wgsl, whose bound holds in any order of summation. With two it has up to 54, each below 2^22:
//   - The products err by less than 1/4 each: 14.
//   - The column starts at −2^27, and s products raise it by at most s·2^22 (rounding is monotonic). So it stays
//     within ±2^27, where the unit in the last place is at most 8. A compiler may add products to each other first,
//     but only the 30 or fewer of one turn, whose sums are below 2^27 too. So the 54 additions err by less than 432.
//   - Converting the sum to an integer truncates: 1.
//   - The estimate leaves out the carry, which is below 55·2^22: 55.
// That is less than 502 in all.
//
// The host defines MODULUS_INVERSE = −1/p mod 2^22, and LIMBS_PER_TURN, which divides LIMBS.

const_assert LIMBS <= 18 && (TERMS == 1 || (TERMS == 2 && LIMBS_PER_TURN <= 10));

alias Floats = array<f32, LIMBS>;

const LIMB_SCALE = 1.0 / 0x400000;
const EMPTY_COLUMN = f32(0x8000000 * (1 - TERMS));

// A column over 2^22, rounded down, from its low bits and its float estimate.
fn column_carry(low: u32, high: f32) -> u32 {
    let estimate = u32(i32(high) - i32(EMPTY_COLUMN));
    return estimate + u32(extractBits(i32((low >> 22u) - estimate), 0u, 10u));
}

// Adds limb·b to the columns. Of `scale` and b's floats, one has the factor LIMB_SCALE.
//
// This and the next two are functions so that a browser reads each once, and only the driver sees their copies.
fn add_row(low: ptr<function, Element>, high: ptr<function, Floats>, limb: u32, scale: f32, b: Element, b_floats: Floats) {
    let limb_float = f32(limb) * scale;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        (*low)[i] += limb * b[i];
        (*high)[i] = fma(limb_float, b_floats[i], (*high)[i]);
    }
}

// Adds the carry and a multiple of p, so that the lowest column has a limb of zero and can leave. Gives its carry.
fn reduce_lowest_column(low: ptr<function, Element>, high: ptr<function, Floats>, carry: u32) -> u32 {
    let lowest = (*low)[0] + carry;
    let m = (narrow(lowest) * MODULUS_INVERSE) & LIMB_MASK;
    let m_float = f32(m);
    let next_carry = column_carry(lowest + m * MODULUS[0], fma(m_float, f32(MODULUS[0]) * LIMB_SCALE, (*high)[0]));
    // @unroll
    for (var i = 1; i < LIMBS; i++) {
        (*low)[i - 1] = (*low)[i] + m * MODULUS[i];
        (*high)[i - 1] = fma(m_float, f32(MODULUS[i]) * LIMB_SCALE, (*high)[i]);
    }
    (*low)[LIMBS - 1] = 0u;
    (*high)[LIMBS - 1] = EMPTY_COLUMN;
    return next_carry;
}

fn limbs_of_columns(low: Element, high: Floats, first_carry: u32) -> Element {
    var limbs = low;
    var carry = first_carry;
    // @unroll
    for (var i = 0; i < LIMBS - 1; i++) {
        limbs[i] += carry;
        carry = column_carry(limbs[i], high[i]);
        limbs[i] &= LIMB_MASK;
    }
    limbs[LIMBS - 1] = carry;
    return limbs;
}

fn sum_of_products(a: Factors, b: Factors) -> Element {
    var b_narrow = b;
    var b_scaled = array<Floats, TERMS>();
    var low = Element();
    var high = Floats();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        high[i] = EMPTY_COLUMN;
        // @unroll
        for (var term = 0; term < TERMS; term++) {
            b_scaled[term][i] = f32(b[term][i]) * LIMB_SCALE;
        }
        // @unroll
        for (var term = 0; term < TERMS * NARROW; term++) {
            b_narrow[term][i] &= NARROW_MASK;
        }
    }

    // The limbs of a move down after each turn, since an index that varies would push them out of registers.
    var rest_of_a = a;
    var carry = 0u;
    // Mesa's compiler for Apple's GPUs would never finish if a `break` followed the columns' move: see `traps.rs`.
    for (var turns_left = opaque(LIMBS / LIMBS_PER_TURN); turns_left > 0u; turns_left--) {
        // @unroll
        for (var j = 0; j < LIMBS_PER_TURN; j++) {
            // @unroll
            for (var term = 0; term < TERMS; term++) {
                add_row(&low, &high, narrow(rest_of_a[term][j]), 1.0, b_narrow[term], b_scaled[term]);
            }
            carry = reduce_lowest_column(&low, &high, carry);
        }
        // @unroll
        for (var term = 0; term < TERMS; term++) {
            // @unroll
            for (var i = LIMBS_PER_TURN; i < LIMBS; i++) {
                rest_of_a[term][i - LIMBS_PER_TURN] = rest_of_a[term][i];
            }
        }
    }
    return limbs_of_columns(low, high, carry);
}
