// The plain, canonical value of a stored element. 2^96 = −1, so dividing by 2^64 multiplies by −2^32.
fn plain_value(stored: vec2u, is_montgomery: u32) -> Element {
    if is_montgomery == 1u {
        return mul(canonical(stored), Element(1u, 0xfffffffeu));
    }
    return canonical(stored);
}
