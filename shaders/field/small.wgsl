// The field interface (see wide.wgsl) for a prime of one or two words, whose elements are always canonical.
//
// The prime's file gives the scalar interface, on which its extension builds too:
//
//   Scalar, SCALAR_ONE             a value below p, laid out as it is stored; ρ mod p
//   canonical(words)               the residue of any bit pattern
//   scalar_add, scalar_sub         a ± b mod p
//   scalar_mul                     a·b/ρ mod p
//   coefficient, set_coefficient   a Scalar's place in an element's words

alias Element = Scalar;

const ONE = SCALAR_ONE;

fn to_registers(a: Element) -> Words {
    var words = Words();
    set_coefficient(&words, 0u, a);
    return words;
}

fn from_registers(words: Words) -> Element {
    return coefficient(words, 0u);
}

fn unpack(stored: Stored) -> Element {
    return canonical(from_registers(to_words(stored)));
}

fn pack(a: Element) -> Stored {
    return from_words(to_registers(a));
}

fn pack_product(a: Element) -> Stored {
    return pack(a);
}

fn add(a: Element, b: Element) -> Element {
    return scalar_add(a, b);
}

fn sub(a: Element, b: Element) -> Element {
    return scalar_sub(a, b);
}

fn mul(a: Element, b: Element) -> Element {
    return scalar_mul(a, b);
}
