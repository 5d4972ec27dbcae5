// A stored element in another form, and canonical.
fn converted(stored: Scalar) -> Element {
    if params.has_factor == 1u {
        return mul(canonical(stored), unpack(from_number(params.factor)));
    }
    return canonical(stored);
}
