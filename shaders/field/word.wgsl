// The scalar interface (see small.wgsl) for any odd prime below 2^31, with ρ = 2^32.
//
// The host defines MODULUS, MODULUS_INVERSE = 1/p mod 2^32, and SCALAR_ONE.

alias Scalar = u32;

// Takes any 32 bits. Compilers turn a division by a constant into a product.
fn canonical(a: u32) -> Scalar {
    return a % MODULUS;
}

fn coefficient(words: Words, place: u32) -> u32 {
    return words[place];
}

fn set_coefficient(words: ptr<function, Words>, place: u32, value: Scalar) {
    (*words)[place] = value;
}

// Takes a < 2·p. If a is already below p, the difference wraps around and is the larger.
fn reduce_once(a: u32) -> Scalar {
    return min(a, a - MODULUS);
}

fn scalar_add(a: Scalar, b: Scalar) -> Scalar {
    return reduce_once(a + b);
}

fn scalar_sub(a: Scalar, b: Scalar) -> Scalar {
    let difference = a - b;
    return min(difference, difference + MODULUS);
}

// Montgomery's product: a·b and m·p have the same low word, so their difference is that of their high words.
// WGSL has no high multiply, so those go by halves.
fn scalar_mul(a: Scalar, b: Scalar) -> Scalar {
    // Both high halves are below 2^15, so this sum fits a word.
    let middle = (a >> 16u) * (b & 0xffffu) + (a & 0xffffu) * (b >> 16u) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let m = a * (b * MODULUS_INVERSE);
    // If p = 1 mod 2^16, as transforms want it, this is just m's high half.
    let left = (m >> 16u) * (MODULUS & 0xffffu) + (((m & 0xffffu) * (MODULUS & 0xffffu)) >> 16u);
    let right = (m & 0xffffu) * (MODULUS >> 16u) + (left & 0xffffu);
    return scalar_sub((a >> 16u) * (b >> 16u) + (middle >> 16u), (m >> 16u) * (MODULUS >> 16u) + (left >> 16u) + (right >> 16u));
}
