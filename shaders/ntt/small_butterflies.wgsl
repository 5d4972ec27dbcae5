// The radix-2 kernel's sums and roots in a field of one or two words. Each sum is reduced, and a root is one twiddle.

alias Held = Element;

fn held(value: Element) -> Held {
    return value;
}

fn unsummed(value: Held) -> Element {
    return value;
}

fn element_of(value: Held) -> Element {
    return value;
}

fn held_sum(a: Held, b: Held) -> Held {
    return add(a, b);
}

fn held_difference(a: Held, b: Held) -> Held {
    return sub(a, b);
}

fn root_at(index: u32) -> Element {
    return unpack(twiddles[index]);
}
