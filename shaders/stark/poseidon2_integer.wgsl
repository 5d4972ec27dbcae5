// The integer twin of poseidon2_float.wgsl, for a device that gets that wrong. Cells go through the field's own multiplier.

// Gives size 2.
fn times(left: Cell, right: Cell) -> Cell {
    return from_element(scalar_mul(to_digest(tightened(left)), to_digest(tightened(right))));
}

fn squared(cell: Cell) -> Cell {
    return times(cell, cell);
}
