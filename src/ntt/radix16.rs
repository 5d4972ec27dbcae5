//! The constants of the radix-16 kernel's butterflies.

use num_bigint::BigUint;

use crate::field::{Prime, Representation, low_word};
use crate::gpu::{Prelude, Profile, wgsl};

/// The 16th root of unity that butterflies use, whichever the transform has. Takes a prime that has one.
pub(super) fn fixed_root(prime: &Prime) -> BigUint {
    match prime.representation {
        Representation::Goldilocks => BigUint::from(1u32 << 12),
        _ => prime.pow(&prime.root, 1u32 << (prime.two_adicity() - 4)),
    }
}

pub(super) fn with_word_butterflies(prelude: Prelude, prime: &Prime, profile: Profile) -> Prelude {
    let root = fixed_root(prime);
    let powers = (0..8u32).map(|power| prime.pow(&root, power));
    let with_roots = match profile {
        Profile::Multiplies24Bits => {
            let roots: Vec<u32> = powers.map(|w| low_word(&(w * &prime.kernel_radix[0] % &prime.modulus))).collect();
            prelude.array("ROOTS", &roots).line(wgsl!("ntt/montgomery_roots"))
        }
        Profile::Multiplies32Bits => {
            let constants = powers.skip(1).flat_map(|w| barrett_constants(low_word(&w), low_word(&prime.modulus)));
            prelude.array("ROOT_CONSTANTS", &Vec::from_iter(constants)).line(wgsl!("ntt/barrett_roots"))
        }
    };
    with_roots.line(wgsl!("ntt/word_butterflies"))
}

/// What `times_root` in `barrett_roots.wgsl` takes to multiply by w. All wrap around where they are negative.
fn barrett_constants(w: u32, modulus: u32) -> [u32; 6] {
    let p = i64::from(modulus);
    // What the low and the high half of x are multiplied by, within ±p/2.
    let factors = [i64::from(w), i64::from(w) << 16].map(|factor| (factor + p / 2) % p - p / 2);
    let fractions = factors.map(|factor| ((factor << 16) + p / 2).div_euclid(p));
    // The most that these terms reach, times any low half of 16 bits and any high one of 15.
    let most = |terms: [i64; 2]| (terms[0].max(0) << 16) + (terms[1].max(0) << 15);
    let excess = most([0, 1].map(|half| fractions[half] * p - (factors[half] << 16))) / p + 1;
    let offset = ((most(fractions.map(|fraction| -fraction)) + excess) >> 16) + 1;
    [fractions[0], fractions[1], (offset << 16) - excess, factors[0], factors[1], offset * p]
        .map(|constant| constant as u32)
}
