// The products by fixed roots of word_butterflies.wgsl, for a GPU whose 32-bit products are not slow.
//
// The host defines ROOT_CONSTANTS: six for each power of the fixed root of unity, from the first to the seventh.

// For a power below 8 that is known at compile time. This is Barrett's product, which needs no high words.
//
// The halves of x, of 16 and 15 bits, each have a factor within ±p/2, and that factor over p to 16 fractional bits. So
// the quotient's error spans at most (2^16 + 2^15)/2^17 = 3/4. A constant term makes it never too large, and the
// remainder is then below 1.75·p. A multiple of p in both sums keeps the quotient's from being negative.
fn times_root(x: Spread, power: u32) -> Spread {
    if power == 0u {
        return x;
    }
    var constants = ROOT_CONSTANTS;
    let first = 6u * (power - 1u);
    let low = x[0] & 0xffffu;
    let high = x[0] >> 16u;
    let quotient = (low * constants[first] + high * constants[first + 1u] + constants[first + 2u]) >> 16u;
    let product = low * constants[first + 3u] + high * constants[first + 4u] + constants[first + 5u];
    return array<u32, 1>(reduce_once(product - quotient * MODULUS));
}
