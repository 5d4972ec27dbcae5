// The scalar interface (see small.wgsl) for any odd prime below 2^31, with ρ = 2^32.
//
// The host defines MODULUS, MODULUS_INVERSE = 1/p mod 2^32, and SCALAR_ONE.

alias Scalar = u32;

// Takes any 32 bits.
fn canonical(a: u32) -> Scalar {
    if MODULUS > 0xffffffffu / 3u {
        return reduce_once(reduce_once(a));
    }
    return a % MODULUS;
}

fn coefficient(words: Words, place: u32) -> u32 {
    return words[place];
}

fn set_coefficient(words: ptr<function, Words>, place: u32, value: Scalar) {
    (*words)[place] = value;
}

// Subtracts p unless a is below it. The difference then wraps around, and is the larger.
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

// The low half of a word, and the high one.
fn halves_of(word: u32) -> vec2u {
    return vec2(word & 0xffffu, word >> 16u);
}

// Montgomery's product: a·b and m·p have the same low word, so their difference is that of their high words.
// WGSL has no high multiply, so all of this goes by halves, which also suit the GPUs of narrow.wgsl.
fn scalar_mul(a: Scalar, b: Scalar) -> Scalar {
    let x = halves_of(a);
    let y = halves_of(b);
    let low = halves_of(x.x * y.x);
    // Both high halves are below 2^15, so this sum fits a word.
    let middle = halves_of(x.y * y.x + x.x * y.y + low.y);
    // Transforms want p = 1 mod 2^16. The low halves of p and its inverse are then 1, and their products fall away.
    let inverse = halves_of(MODULUS_INVERSE);
    let p = halves_of(MODULUS);
    let lowest = halves_of(low.x * inverse.x);
    let m = vec2(lowest.x, (low.x * inverse.y + middle.x * inverse.x + lowest.y) & 0xffffu);
    let left = halves_of(m.y * p.x + ((m.x * p.x) >> 16u));
    let right = m.x * p.y + left.x;
    return scalar_sub(x.y * y.y + middle.y, m.y * p.y + left.y + (right >> 16u));
}
