// Products with operands of 24 bits.
//
// AMD's and Qualcomm's GPUs multiply two such operands and add a third in one cycle, and take four for operands of
// 32 bits. WGSL has no such product. A compiler uses it only where it can prove that both operands are below 2^24, and
// Mesa's do not use the signed one at all. So a kernel masks each operand, and adds an offset to any that can be negative.
//
// The host defines NARROW, which is 1 for those GPUs. For others it is 0, and no mask or offset then has an effect.

const NARROW_MASK = 0xffffffffu >> (8 * NARROW);

// For a value below 2^24, or one of whose product only the low 24 bits matter.
fn narrow(operand: u32) -> u32 {
    return operand & NARROW_MASK;
}

// Σ factors[i]·values[i] mod 2^32, for factors within ±bound, and values below 2^24. The bound is a power of two up
// to 2^22, so that a product with it is a shift.
fn signed_dot(factors: vec3u, bound: u32, values: vec3u) -> u32 {
    let offset = bound * NARROW;
    let operands = values & vec3(NARROW_MASK);
    return dot((factors + offset) & vec3(NARROW_MASK), operands) - offset * (operands.x + operands.y + operands.z);
}
