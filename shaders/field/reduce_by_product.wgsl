// `pack` for a modulus far below R, whose quotients are too large to estimate in one step.

fn pack(a: Element) -> Stored {
    return pack_product(mul(a, ONE));
}
