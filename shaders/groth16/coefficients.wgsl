// The entries of the constraint matrices A and B, as a .zkey lists them, in any order.

struct Coefficient {
    // 0 for A, and 1 for B.
    matrix: u32,
    row: u32,
    signal: u32,
    value: Words,
}

@group(0) @binding(1) var<storage, read> coefficients: array<Coefficient>;
