// Where a value of a FRI codeword starts in one buffer of its matrix. A row of that is 2^log_arity values, and then any salt.
// `shape` is log_arity, the matrix's columns, and the buffer's first row.
fn codeword_place(shape: vec4u, index: u32) -> u32 {
    return ((index >> shape.x) - shape.z) * shape.y + (index & ((1u << shape.x) - 1u)) * DEGREE;
}
