// The radix-2 kernel's sums and roots in a wide field.
//
// Sums go limb by limb, with no carries and no reduction, so a limb is signed. Values come in below B = max(R, 2·p).
// Four levels can each double them, and each of up to five more adds or subtracts a product, which is below 4·p. So they
// stay from −(8·B + 20·p) to 16·B + 20·p.
//
// The host defines SUM_OFFSET, the least multiple of p above 8·B + 20·p. With it a value is below 89·R, and below 425·p
// if p is above R/16, as `pack` needs.

const_assert TILE_THREADS <= 256;

alias Held = LimbVectors;

fn held(value: Element) -> Held {
    return to_vectors(value);
}

// Undoes `held`, for a value that no sum has changed.
fn unsummed(value: Held) -> Element {
    return from_vectors(value);
}

fn element_of(value: Held) -> Element {
    var limbs = from_vectors(value);
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(limbs[i] + SUM_OFFSET[i]);
        limbs[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    return limbs;
}

fn held_sum(a: Held, b: Held) -> Held {
    var sum = a;
    // @unroll
    for (var i = 0; i < VECTORS; i++) {
        sum[i] += b[i];
    }
    return sum;
}

fn held_difference(a: Held, b: Held) -> Held {
    var difference = a;
    // @unroll
    for (var i = 0; i < VECTORS; i++) {
        difference[i] -= b[i];
    }
    return difference;
}

// A root is kept as its limbs, in the place of two twiddles. Unpacking roots would take 7% of a transform's time.
fn root_at(index: u32) -> Element {
    let halves = array(to_words(twiddles[index]), to_words(twiddles[index + 1u]));
    var limbs = Element();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        limbs[i] = narrow(halves[i / WORDS][i % WORDS]);
    }
    return limbs;
}

// Takes a product of two values below 2·p, which is below 1.02·p.
fn store_root(index: u32, root: Element) {
    var halves = array<Words, 2>();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        halves[i / WORDS][i % WORDS] = root[i];
    }
    twiddles[index] = from_words(halves[0]);
    twiddles[index + 1u] = from_words(halves[1]);
}
