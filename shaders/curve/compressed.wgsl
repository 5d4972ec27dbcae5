// A compressed point is one integer of COMPRESSED_BYTES bytes. From the low end it has the parts of x, each of 4·WORDS
// bytes, and its top byte has the flags. They say that the point is infinity, or which of y and −y it has.
//
// The host defines COMPRESSED_BYTES, IS_BIG_ENDIAN, SIGN_IS_PARITY, FLAG_MASK, and the flags POSITIVE, NEGATIVE and
// INFINITY. A kernel's Params has `modulus`.

// Plain parts below p, with c0 first.
alias Coordinate = array<Number, DEGREE>;

// The place in the buffer of a point's byte, which is counted from the low end.
fn byte_offset(index: u32, byte: u32) -> u32 {
    return index * COMPRESSED_BYTES + select(byte, COMPRESSED_BYTES - 1u - byte, IS_BIG_ENDIAN == 1);
}

fn negated_part(part: Number) -> Number {
    if is_equal(part, Number()) {
        return part;
    }
    return difference(params.modulus, part).value;
}

// Whether y is odd, or else whether it is larger than −y. The highest part that is not zero decides.
fn is_negative(y: Coordinate) -> bool {
    var part = y[DEGREE - 1];
    if is_equal(part, Number()) {
        part = y[0];
    }
    return select(is_less(negated_part(part), part), (part[0].x & 1u) == 1u, SIGN_IS_PARITY == 1);
}
