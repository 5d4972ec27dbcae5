// What the scheme's kernels share, over an extension's interface (see extension.wgsl).
//
// Committed data is plain, and constants are in the multiplier's form, so their product is plain too. An element
// of any of the three extensions is four words, which is how parameters and tables hold it.

fn words_of(lane: vec4u) -> Words {
    var stored = Stored();
    stored[0] = lane;
    return to_words(stored);
}

fn scalar_of(lane: vec4u) -> Scalar {
    return coefficient(words_of(lane), 0u);
}

fn element_of(lane: vec4u) -> Element {
    var a = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        a[i] = coefficient(words_of(lane), u32(i));
    }
    return a;
}

fn lane_of(a: Element) -> vec4u {
    return pack(a)[0];
}

// The low bits of a value, in reverse.
fn reversed(value: u32, bits: u32) -> u32 {
    return (reverseBits(value) >> 1u) >> (31u - bits);
}

// In the multiplier's form.
fn power(base: Scalar, exponent: u32) -> Scalar {
    var product = SCALAR_ONE;
    var square = base;
    for (var rest = exponent; rest > 0u; rest >>= 1u) {
        if (rest & 1u) == 1u {
            product = scalar_mul(product, square);
        }
        square = scalar_mul(square, square);
    }
    return product;
}

// a^(2^times), in the multiplier's form.
fn squared(a: Element, times: u32) -> Element {
    var square = a;
    for (var turn = 0u; turn < times; turn++) {
        square = mul(square, square);
    }
    return square;
}
