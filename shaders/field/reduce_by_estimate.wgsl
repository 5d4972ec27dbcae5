// `pack` for a modulus above R/16: subtract a quotient's worth of p.
//
// The quotient comes from the bits above R/2^24. The host defines MODULUS_TOP, which is those bits
// of p, plus 1, and so above 2^20. The estimate is never too high, and for a < 512·p it is short of
// a/p by less than 1 + 2^−10, which leaves less than 2·p. It is below 512, so its product with a
// limb fits an i32.

const TOP_SHIFT = 32 * WORDS - 24;

fn pack(a: Element) -> Stored {
    var top = 0u;
    // @unroll
    for (var i = (32 * WORDS - 24) / 22; i < (32 * WORDS + 6) / 22 + 1; i++) {
        top |= shifted(a[i], 22 * i - TOP_SHIFT);
    }
    let quotient = narrow(top / MODULUS_TOP);

    var remainder = Element();
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(a[i] - quotient * MODULUS[i]);
        remainder[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    return pack_product(remainder);
}
