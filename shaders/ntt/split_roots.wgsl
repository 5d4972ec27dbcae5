// The radix-2 kernel's product by a root of unity w, in two thirds of the work of multiply_looped.wgsl.
//
// Half of a Montgomery product is its reduction, which takes one row for each limb. Here the value is cut into three
// pieces, and each is multiplied by its own multiple of w, which has the piece's place value already reduced. The three
// products then lie on top of each other, and their sum needs only as many rows of reduction as one piece has limbs.
//
// With s = 2^(22·PIECE_LIMBS), entry k of w's row in the table of roots is w·ρ/s^k, for the kth piece from the top. The
// lowest piece may be short, and is then shifted up. Each piece is below s, and the top one below s/2 for a value
// below 128·R. A root is below 1.02·p, so the sum is below 3·s·p, and the result below 4·p.
// A column has fewer products than multiply_float.wgsl allows.
//
// The host defines PIECE_LIMBS, which is a third of LIMBS, rounded up.

fn times_root(value: Element, root: u32) -> Element {
    var multiples = array<Element, 3>();
    var floats = array<Floats, 3>();
    // @unroll
    for (var piece = 0; piece < 3; piece++) {
        multiples[piece] = root_at(root + 2 * piece);
        floats[piece] = floats_of(multiples[piece]);
    }

    var low = Element();
    var high = Floats();
    var carry = 0u;
    // @unroll
    for (var row = 0; row < PIECE_LIMBS; row++) {
        // @unroll
        for (var piece = 0; piece < min(3, (LIMBS + row) / PIECE_LIMBS); piece++) {
            add_row(&low, &high, value[LIMBS - (piece + 1) * PIECE_LIMBS + row], LIMB_SCALE, multiples[piece], floats[piece]);
        }
        carry = reduce_lowest_column(&low, &high, carry);
    }
    return limbs_of_columns(low, high, carry);
}

fn floats_of(limbs: Element) -> Floats {
    var floats = Floats();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        floats[i] = f32(limbs[i]);
    }
    return floats;
}
