// The products by fixed roots of word_butterflies.wgsl, by the field's own multiplier. It takes more instructions than
// barrett_roots.wgsl, but all its operands are narrow.
//
// The host defines ROOTS: the first eight powers of the fixed root of unity, in Montgomery form.

// For a power that is known at compile time.
fn times_root(x: Spread, power: u32) -> Spread {
    if power == 0u {
        return x;
    }
    var roots = ROOTS;
    return twist(x, roots[power]);
}
