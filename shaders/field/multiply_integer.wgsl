// Montgomery multiplication by columns on integers alone, for software adapters and for a device
// that gets the float multiplier wrong.
//
// A 22-bit limb is two 11-bit halves, and a product of limbs is three products by Karatsuba's rule.
// Each is below 2^24, so a column's 54 sum to less than 2^30 with no carries between them.
//
// The host defines MODULUS_INVERSE = −1/p mod 2^22.

// The low half, the sum of the halves, and the high half.
fn halves(limb: u32) -> vec3u {
    return vec3u(limb & 0x7ffu, (limb & 0x7ffu) + (limb >> 11u), limb >> 11u);
}

fn sum_of_products(a: Factors, b: Factors) -> Element {
    var a_halves = array<array<vec3u, LIMBS>, TERMS>();
    var b_halves = array<array<vec3u, LIMBS>, TERMS>();
    var p_halves = array<vec3u, LIMBS>();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        // @unroll
        for (var term = 0; term < TERMS; term++) {
            a_halves[term][i] = halves(a[term][i]);
            b_halves[term][i] = halves(b[term][i]);
        }
        p_halves[i] = halves(MODULUS[i]);
    }

    // The multiple of p that clears the low half.
    var m_halves = array<vec3u, LIMBS>();
    var product = Element();
    var carry = 0u;
    // @unroll
    for (var k = 0; k < 2 * LIMBS - 1; k++) {
        var sums = vec3u(carry, carry, 0u);
        // @unroll
        for (var i = max(0, k - LIMBS + 1); i < min(k + 1, LIMBS); i++) {
            // @unroll
            for (var term = 0; term < TERMS; term++) {
                sums += a_halves[term][i] * b_halves[term][k - i];
            }
        }
        // @unroll
        for (var i = max(0, k - LIMBS + 1); i < min(k, LIMBS); i++) {
            sums += m_halves[i] * p_halves[k - i];
        }
        // A column of the low half gives a limb of m; one of the high half gives a limb of the product.
        // @unroll
        for (var i = k; i < min(k + 1, LIMBS); i++) {
            m_halves[i] = halves((narrow(sums.x + ((sums.y - sums.x - sums.z) << 11u)) * MODULUS_INVERSE) & LIMB_MASK);
            sums += m_halves[i] * p_halves[0];
        }
        let middle = sums.y - sums.x - sums.z;
        // @unroll
        for (var i = max(0, k - LIMBS); i < k - LIMBS + 1; i++) {
            product[i] = (sums.x + (middle << 11u)) & LIMB_MASK;
        }
        carry = sums.z + ((middle + (sums.x >> 11u)) >> 11u);
    }
    product[LIMBS - 1] = carry;
    return product;
}
