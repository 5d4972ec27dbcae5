// Plain integers below 2^384, such as scalars and exponents, with no modulus.

struct Difference {
    // Modulo 2^384.
    value: Number,
    is_negative: bool,
}

fn difference(a: Number, b: Number) -> Difference {
    var result = Difference();
    // @unroll
    for (var i = 0; i < 12; i++) {
        let left = a[i / 4][i % 4];
        let right = b[i / 4][i % 4];
        result.value[i / 4][i % 4] = left - right - u32(result.is_negative);
        result.is_negative = select(left < right, left <= right, result.is_negative);
    }
    return result;
}

// Modulo 2^384.
fn tripled_number(a: Number) -> Number {
    return difference(a, difference(difference(Number(), a).value, a).value).value;
}

fn is_less(a: Number, b: Number) -> bool {
    return difference(a, b).is_negative;
}

fn is_equal(a: Number, b: Number) -> bool {
    return all(((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == vec4u());
}

// Takes a number that is a small multiple of the modulus at most: a scalar of 256 bits is below 14·r on every curve.
fn residue(number: Number, modulus: Number) -> Number {
    var rest = number;
    loop {
        let less = difference(rest, modulus);
        if less.is_negative {
            break;
        }
        rest = less.value;
    }
    return rest;
}

fn bit_of(number: ptr<function, Number>, index: u32) -> u32 {
    return ((*number)[index / 128u][index / 32u % 4u] >> (index % 32u)) & 1u;
}
