// A coordinate: an element of the base field, or with DEGREE = 2 of its extension by √−1.
//
// Sums go limb by limb with no carries, so their limbs are signed. `settle` makes a coordinate of one
// again. Between operations every element is below 2·p.
//
// The host defines DEGREE, which TERMS equals, and `times` comes from the file for that degree.

alias Coordinate = array<Element, DEGREE>;
alias StoredCoordinate = array<Stored, DEGREE>;

const MODULUS_TOP_LIMB = MODULUS[LIMBS - 1];
const_assert MODULUS_TOP_LIMB >= 64;

fn unpack_coordinate(stored: StoredCoordinate) -> Coordinate {
    var value = Coordinate();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        value[part] = unpack(stored[part]);
    }
    return value;
}

fn pack_coordinate(value: Coordinate) -> StoredCoordinate {
    var stored = StoredCoordinate();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        stored[part] = pack_product(value[part]);
    }
    return stored;
}

fn embedded(element: Element) -> Coordinate {
    var value = Coordinate();
    value[0] = element;
    return value;
}

// a + factor·b, unsettled.
fn plus(a: Coordinate, factor: i32, b: Coordinate) -> Coordinate {
    var sum = Coordinate();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        // @unroll
        for (var i = 0; i < LIMBS; i++) {
            sum[part][i] = a[part][i] + u32(factor) * b[part][i];
        }
    }
    return sum;
}

fn minus(a: Coordinate, b: Coordinate) -> Coordinate {
    return plus(a, -1, b);
}

// Takes a sum of at most three positive and three negative terms, and gives its residue between p/3
// and 5·p/3. The top limb tells the sum's multiple of p to within (3 + 6)/64: the lower limbs would
// carry at most 3 into it, and each of up to 6 multiples of p is cut short by less than 1.
fn settle(sum: Coordinate) -> Coordinate {
    var value = Coordinate();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        let multiple = (sum[part][LIMBS - 1] + 15u * MODULUS_TOP_LIMB / 2u) / MODULUS_TOP_LIMB - 8u;
        var carry = 0;
        // @unroll
        for (var i = 0; i < LIMBS; i++) {
            carry += i32(sum[part][i] - multiple * MODULUS[i]);
            value[part][i] = u32(carry) & LIMB_MASK;
            carry >>= 22u;
        }
    }
    return value;
}

// For a result of `settle`, where zero can only be p.
fn is_zero(settled: Coordinate) -> bool {
    var differences = 0u;
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        // @unroll
        for (var i = 0; i < LIMBS; i++) {
            differences |= settled[part][i] ^ MODULUS[i];
        }
    }
    return differences == 0u;
}

fn is_all_zero_bits(stored: StoredCoordinate) -> bool {
    var bits = Lane();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        // @unroll
        for (var lane = 0; lane < WORDS / LANE_WORDS; lane++) {
            bits |= stored[part][lane];
        }
    }
    return all(bits == Lane());
}
