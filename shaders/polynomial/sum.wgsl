// The recurrence of sums: see runs.wgsl.

fn load(value: Element) -> Element {
    return value;
}

fn advance(state: Element, value: Element) -> Element {
    return add(state, value);
}
