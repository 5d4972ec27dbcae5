// The radix-2 kernel's product by a root of unity, with the field's usual multiplier.

fn times_root(value: Element, root: u32) -> Element {
    return mul(root_at(root), value);
}
