// Horner's rule at the point `params.factor`, as a recurrence: see runs.wgsl. The highest coefficient comes first.

fn load(value: Element) -> Element {
    return value;
}

fn advance(state: Element, value: Element) -> Element {
    return add(mul(state, unpack(from_number(params.factor))), value);
}
