// The scalar interface (see small.wgsl) for p = 2^64 − 2^32 + 1, with ρ = 1. A Scalar is a low and a high word.

alias Scalar = vec2u;

const SCALAR_ONE = vec2u(1u, 0u);
// 2^64 mod p. Adding it with wrap-around subtracts p.
const EPSILON = vec2u(0xffffffffu, 0u);

fn wrapping_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn wrapping_sub(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn is_below(a: vec2u, b: vec2u) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

// Takes any 64 bits.
fn canonical(a: vec2u) -> Scalar {
    return select(a, Scalar(a.x - 1u, 0u), (a.y == 0xffffffffu) & (a.x != 0u));
}

fn coefficient(words: Words, place: u32) -> vec2u {
    // A variable, since Deno 2.5 crashes on a value that is indexed twice.
    var copy = words;
    return vec2u(copy[2u * place], copy[2u * place + 1u]);
}

fn set_coefficient(words: ptr<function, Words>, place: u32, value: Scalar) {
    (*words)[2u * place] = value.x;
    (*words)[2u * place + 1u] = value.y;
}

fn scalar_add(a: Scalar, b: Scalar) -> Scalar {
    let sum = wrapping_add(a, b);
    return select(canonical(sum), wrapping_add(sum, EPSILON), is_below(sum, a));
}

fn scalar_sub(a: Scalar, b: Scalar) -> Scalar {
    let difference = wrapping_sub(a, b);
    return select(difference, wrapping_sub(difference, EPSILON), is_below(a, b));
}

// a·b + c + d in 64 bits, which it always fits. WGSL has no high multiply, so this goes by halves.
fn multiply_add(a: u32, b: u32, c: u32, d: u32) -> vec2u {
    let low = (a & 0xffffu) * (b & 0xffffu) + (c & 0xffffu) + (d & 0xffffu);
    let left = (a >> 16u) * (b & 0xffffu) + (c >> 16u) + (low >> 16u);
    let right = (a & 0xffffu) * (b >> 16u) + (d >> 16u) + (left & 0xffffu);
    // On a GPU whose 32-bit products run at the full rate, one more of them is quicker than joining the halves.
    let low_word = select(a * b + c + d, (low & 0xffffu) | (right << 16u), NARROW == 1);
    return vec2u(low_word, (a >> 16u) * (b >> 16u) + (left >> 16u) + (right >> 16u));
}

fn scalar_mul(a: Scalar, b: Scalar) -> Scalar {
    let first = multiply_add(a.x, b.x, 0u, 0u);
    let left = multiply_add(a.x, b.y, first.y, 0u);
    let right = multiply_add(a.y, b.x, left.x, 0u);
    let top = multiply_add(a.y, b.y, left.y, right.y);
    // 2^64 ≡ 2^32 − 1 and 2^96 ≡ −1.
    let third_word = wrapping_sub(vec2u(0u, top.x), vec2u(top.x, 0u));
    return scalar_add(scalar_sub(canonical(vec2u(first.x, right.x)), Scalar(top.y, 0u)), third_word);
}
