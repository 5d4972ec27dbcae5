// For kernels whose addends are other sums in `points`.

const ADDENDS_ARE_AFFINE = false;

fn addend(slot: u32, coordinate: u32) -> Coordinate {
    return unpack_coordinate(points[4u * slot + coordinate]);
}

// Adds the sum in a slot, or with DOUBLE for a formula, doubles the running sum. Either may be infinity.
fn apply(formula: u32, slot: u32) {
    if formula == ADD && is_all_zero_bits(points[4u * slot + ZZ]) {
        return;
    }
    if !is_infinite {
        run_formula(formula, slot);
    } else if formula == ADD {
        x = addend(slot, X);
        y = addend(slot, Y);
        zz = addend(slot, ZZ);
        zzz = addend(slot, ZZZ);
        is_infinite = false;
    }
}

// Adds the sums in slots first + stride, first + 2·stride, … to the one in `slot`.
fn add_to_slot(slot: u32, first: u32, stride: u32, count: u32) {
    for (var term = 0u; term <= count; term++) {
        apply(ADD, select(first + term * stride, slot, term == 0u));
    }
    store_sum(slot);
}
