//! The constants of the radix-16 kernel's butterflies.

use num_bigint::BigUint;

use crate::field::{Prime, Representation, low_word};
use crate::gpu::{Prelude, wgsl};

/// The 16th root of unity that butterflies use, whichever the transform has. Takes a prime that has one.
pub(super) fn fixed_root(prime: &Prime) -> BigUint {
    match prime.representation {
        Representation::Goldilocks => BigUint::from(1u32 << 12),
        _ => prime.pow(&prime.root, 1u32 << (prime.two_adicity() - 4)),
    }
}

pub(super) fn with_word_butterflies(prelude: Prelude, prime: &Prime) -> Prelude {
    let root = fixed_root(prime);
    let powers: Vec<u32> =
        (0..8u32).map(|power| low_word(&prime.mul(&prime.pow(&root, power), &prime.kernel_radix[0]))).collect();
    prelude.array("ROOT_POWERS", &powers).line(wgsl!("ntt/word_butterflies"))
}
