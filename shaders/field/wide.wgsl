// The field interface for any odd prime p below R = 2^(32·WORDS).
//
// An Element is LIMBS limbs, each below 2^22, where ρ = 2^(22·LIMBS) is at least 256·R. That room
// lets sums go unreduced. Kernels rely on these functions and ranges alone:
//
//   unpack(stored)    any bit pattern, so below R
//   add(a, b)         a + b
//   sub(a, b)         a − b + a multiple of p that is at most 2·R; takes b ≤ max(R, 2·p)
//   mul(a, b)         a·b/ρ mod p, below a·b/ρ + p; so below 2·p if one is below 128·R and the other 2·p
//   sum_of_products   the same for Σ a[i]·b[i] over TERMS pairs, with one reduction
//   pack(a)           the canonical residue; takes a < 128·R, and a < 512·p if p is above R/16
//   pack_product(a)   the same for a < 2·p, at less cost
//   to_vectors(a)     a as LimbVectors, which `from_vectors` takes back
//   ONE               ρ mod p
//
// The host defines LIMBS, TERMS, MODULUS, BIAS and ONE. A multiplier file defines `sum_of_products`,
// and a reduction file defines `pack`.

alias Element = array<u32, LIMBS>;
alias Factors = array<Element, TERMS>;

const LIMB_MASK = 0x3fffffu;

// `word` times 2^by, for `by` between −32 and 32.
fn shifted(word: u32, by: i32) -> u32 {
    return select(word >> u32(-by), word << u32(by), by >= 0);
}

// An element that lies in memory has its limbs in vectors, so that one access moves four.
const VECTORS = (LIMBS + 3) / 4;
alias LimbVectors = array<vec4u, VECTORS>;

fn to_vectors(a: Element) -> LimbVectors {
    var vectors = LimbVectors();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        vectors[i / 4][i % 4] = a[i];
    }
    return vectors;
}

fn from_vectors(vectors: LimbVectors) -> Element {
    var a = Element();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        a[i] = vectors[i / 4][i % 4];
    }
    return a;
}

fn unpack(stored: Stored) -> Element {
    let words = to_words(stored);
    var limbs = Element();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        // @unroll
        for (var w = 22 * i / 32; w < min((22 * i + 21) / 32 + 1, WORDS); w++) {
            limbs[i] |= shifted(words[w], 32 * w - 22 * i) & LIMB_MASK;
        }
    }
    return limbs;
}

fn pack_product(a: Element) -> Stored {
    var reduced = Element();
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(a[i]) - i32(MODULUS[i]);
        reduced[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    var words = Words();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        let limb = select(reduced[i], a[i], carry < 0);
        // @unroll
        for (var w = 22 * i / 32; w < min((22 * i + 21) / 32 + 1, WORDS); w++) {
            words[w] |= shifted(limb, 22 * i - 32 * w);
        }
    }
    return from_words(words);
}

fn add(a: Element, b: Element) -> Element {
    var sum = Element();
    var carry = 0u;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += a[i] + b[i];
        sum[i] = carry & LIMB_MASK;
        carry >>= 22u;
    }
    return sum;
}

fn sub(a: Element, b: Element) -> Element {
    var difference = Element();
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(a[i] + BIAS[i] - b[i]);
        difference[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    return difference;
}
