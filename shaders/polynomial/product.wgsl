// The recurrence of products: see runs.wgsl. A fold does without `load`, and starts from a state that makes up for it.

fn load(value: Element) -> Element {
    return mul(value, unpack(from_number(params.factor)));
}

fn advance(state: Element, value: Element) -> Element {
    return mul(state, value);
}
