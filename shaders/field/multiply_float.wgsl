// Montgomery multiplication by columns, on the integer and the float units at once.
//
// A column is a carry plus up to 18 products of two 22-bit limbs, and as many for m·p.
// Wrapping u32 arithmetic gives its low 32 bits exactly, and f32 arithmetic estimates the column over
// 2^22. The estimate's error, times 2^22, is then the difference of the two as an i32, provided that
// the error is below 2^9.
//
// Why it is. Limbs convert exactly, and each scaled product is below 2^22. An operation errs by less
// than one unit in the last place, in any rounding direction, and fusing only removes errors. A
// column's float sum has 36 products:
//   - The products err by less than 1/4 each: 9.
//   - A sum of s products is below s·2^22 (rounding is monotonic), so its unit is at most 16, 8, 4,
//     2, 1 or 1/2 when s is at most 64, 32, 16, 8, 4 or 2. In any order of summation, at most
//     36 − t sums have more than t products: the smallest has t + 1, and each other adds one more.
//     So the 35 sums err by less than 4·16 + 16·8 + 8·4 + 4·2 + 2·1 + 1/2 < 235.
//   - Converting the sum to an integer truncates: 1.
//   - The estimate leaves out the carry, which is below 37·2^22: 37.
// That is less than 282 in all.
//
// The host defines MODULUS_INVERSE = −1/p mod 2^22.

const_assert TERMS == 1 && LIMBS <= 18;

const LIMB_SCALE = 1.0 / 0x400000;

fn sum_of_products(left: Factors, right: Factors) -> Element {
    var a = left[0];
    var b = right[0];
    // @unroll
    for (var i = 0; i < LIMBS * NARROW; i++) {
        a[i] &= NARROW_MASK;
        b[i] &= NARROW_MASK;
    }
    var a_scaled = array<f32, LIMBS>();
    var b_float = array<f32, LIMBS>();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        a_scaled[i] = f32(a[i]) * LIMB_SCALE;
        b_float[i] = f32(b[i]);
    }

    // The multiple of p that clears the low half.
    var m = Element();
    var m_float = array<f32, LIMBS>();
    var product = Element();
    var carry = 0u;
    // @unroll
    for (var k = 0; k < 2 * LIMBS - 1; k++) {
        var low = 0u;
        var high = 0f;
        // @unroll
        for (var i = max(0, k - LIMBS + 1); i < min(k + 1, LIMBS); i++) {
            low += a[i] * b[k - i];
            high = fma(a_scaled[i], b_float[k - i], high);
        }
        // @unroll
        for (var i = max(0, k - LIMBS + 1); i < min(k, LIMBS); i++) {
            low += m[i] * MODULUS[k - i];
            high = fma(m_float[i], f32(MODULUS[k - i]) * LIMB_SCALE, high);
        }
        // Adding the carry last lets columns overlap, which is faster.
        low += carry;
        // A column of the low half gives a limb of m; one of the high half gives a limb of the product.
        // @unroll
        for (var i = k; i < min(k + 1, LIMBS); i++) {
            m[i] = (narrow(low) * MODULUS_INVERSE) & LIMB_MASK;
            m_float[i] = f32(m[i]);
            low += m[i] * MODULUS[0];
            high = fma(m_float[i], f32(MODULUS[0]) * LIMB_SCALE, high);
        }
        // @unroll
        for (var i = max(0, k - LIMBS); i < k - LIMBS + 1; i++) {
            product[i] = low & LIMB_MASK;
        }
        let estimate = u32(high);
        carry = estimate + u32(i32(low - (estimate << 22u)) >> 22u);
    }
    product[LIMBS - 1] = carry;
    return product;
}
