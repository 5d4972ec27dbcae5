// The field interface (see wide.wgsl) for F[x]/(x^DEGREE − W), on the scalar interface (see small.wgsl). It has no
// limbs, since transforms take each coefficient on its own.
//
// An Element is its coefficients, lowest first. The host defines DEGREE, ONE, and NON_RESIDUE = W·ρ.

alias Element = array<Scalar, DEGREE>;

fn unpack(stored: Stored) -> Element {
    let words = to_words(stored);
    var a = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        a[i] = canonical(coefficient(words, u32(i)));
    }
    return a;
}

fn pack(a: Element) -> Stored {
    var words = Words();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        set_coefficient(&words, u32(i), a[i]);
    }
    return from_words(words);
}

fn pack_product(a: Element) -> Stored {
    return pack(a);
}

fn add(a: Element, b: Element) -> Element {
    var sum = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        sum[i] = scalar_add(a[i], b[i]);
    }
    return sum;
}

fn sub(a: Element, b: Element) -> Element {
    var difference = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        difference[i] = scalar_sub(a[i], b[i]);
    }
    return difference;
}

// a·b/ρ for a b in the base field, in DEGREE of its products.
fn scale(a: Element, b: Scalar) -> Element {
    var product = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        product[i] = scalar_mul(a[i], b);
    }
    return product;
}

// a·x.
fn times_x(a: Element) -> Element {
    var product = Element();
    product[0] = scalar_mul(a[DEGREE - 1], NON_RESIDUE);
    // @unroll
    for (var i = 1; i < DEGREE; i++) {
        product[i] = a[i - 1];
    }
    return product;
}

// Σ a[i]·(b·x^i). A loop that keeps b finds its multiples by x only once.
fn mul(a: Element, b: Element) -> Element {
    var product = scale(b, a[0]);
    var multiple = b;
    // @unroll
    for (var i = 1; i < DEGREE; i++) {
        multiple = times_x(multiple);
        product = add(product, scale(multiple, a[i]));
    }
    return product;
}
