// Arithmetic modulo m on `result`. The host defines MODULUS, which is m's limbs.

// A variable, so that loops that are not unrolled can index it without a copy. `load_residues` fills it, since Adreno's
// driver has miscompiled such a variable's initialiser.
var<private> modulus: Limbs = Limbs();

fn is_reduced(value: Limbs) -> bool {
    var borrow = 0u;
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        borrow = (value[i] - modulus[i] - borrow) >> 31u;
    }
    return borrow == 1u;
}

// Loads a and b, and reports either that is not below m.
fn load_residues(index: u32) {
    modulus = MODULUS;
    load_operands(index);
    if !is_reduced(a) {
        atomicMin(&first_unreduced[0], params.chunk_start + index);
    }
    if !is_reduced(b) {
        atomicMin(&first_unreduced[1], params.chunk_start + index);
    }
}

// Reduces top·R + result, which is below 2·m. A value equal to m becomes 0.
fn subtract_modulus_unless_below(top: u32) {
    var difference = Limbs();
    var borrow = 0u;
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        let column = result[i] - modulus[i] - borrow;
        difference[i] = column & 0xffu;
        borrow = column >> 31u;
    }
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        result[i] = select(difference[i], result[i], borrow > top);
    }
}

// Takes a result below m and an addend of at most m.
fn add_to_result(addend: Limbs) {
    var carry = 0u;
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        carry += result[i] + addend[i];
        result[i] = carry & 0xffu;
        carry >>= 8u;
    }
    subtract_modulus_unless_below(carry);
}
