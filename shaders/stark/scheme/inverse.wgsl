// Inverses in the multiplier's form. Zero gives zero. The host defines INVERSE_EXPONENT, which is the words of p − 2.

// By Fermat's little theorem.
fn scalar_inverse(a: Scalar) -> Scalar {
    var product = SCALAR_ONE;
    var square = a;
    for (var bit = 0u; bit < 32u * WORDS / DEGREE; bit++) {
        if ((select(INVERSE_EXPONENT[0], INVERSE_EXPONENT[1], bit >= 32u) >> (bit % 32u)) & 1u) == 1u {
            product = scalar_mul(product, square);
        }
        square = scalar_mul(square, square);
    }
    return product;
}

// The product a(x)·a(−x) has only even powers of x, and so lies in a field of half the degree. Repeating that leaves the
// norm of a, which is a scalar. The inverse is the product of the other factors, divided by the norm.
fn extension_inverse(a: Element) -> Element {
    var norm = a;
    var cofactor = Element();
    cofactor[0] = SCALAR_ONE;
    for (var odd_power = 1u; odd_power < DEGREE; odd_power *= 2u) {
        var conjugate = Element();
        // @unroll
        for (var i = 0; i < DEGREE; i++) {
            conjugate[i] = select(norm[i], scalar_sub(Scalar(), norm[i]), (u32(i) & odd_power) != 0u);
        }
        cofactor = mul(cofactor, conjugate);
        norm = mul(norm, conjugate);
    }
    return scale(cofactor, scalar_inverse(norm[0]));
}
