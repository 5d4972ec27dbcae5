//! The WGSL that makes a kernel work in one field.

use num_bigint::BigUint;

use super::prime::{LIMB_BITS, Prime};
use crate::gpu::{Prelude, Target, wgsl};

/// The stored form of an element of so many words, with no arithmetic.
pub(crate) fn storage_prelude(words: u32, target: Target) -> Prelude {
    let (lane, lane_words) = match words % 4 {
        0 => ("vec4u", 4),
        2 => ("vec2u", 2),
        _ => ("array<u32, 1>", 1),
    };
    Prelude::new(target.limits.workgroup_size())
        .constant("WORDS", words)
        .constant("LANE_WORDS", lane_words)
        .line(format_args!("alias Lane = {lane};"))
        .line(wgsl!("field/stored"))
}

/// For `shaders/field/in_place.wgsl`.
pub(super) fn values_per_thread(words: u32) -> u32 {
    if words <= 2 { 2 } else { 1 }
}

/// Which float multiplier a family of kernels takes.
#[derive(Clone, Copy)]
pub(crate) enum Multiplier {
    /// The fastest, for a job that is one short kernel.
    Unrolled,
    /// The quickest to compile. It sums so many products at once, which is 1 or 2.
    Looped { terms: u32 },
}

/// The field interface of `shaders/field/wide.wgsl` with the looped multiplier, and then with its integer twin.
pub(crate) fn field_preludes(prime: &Prime, target: Target) -> Vec<Prelude> {
    preludes_with(Multiplier::Looped { terms: 1 }, prime, target)
}

pub(crate) fn preludes_with(multiplier: Multiplier, prime: &Prime, target: Target) -> Vec<Prelude> {
    let (terms, float_source) = match multiplier {
        Multiplier::Unrolled => (1, wgsl!("field/multiply_float")),
        Multiplier::Looped { terms } => (terms, wgsl!("field/multiply_looped")),
    };
    let storage = storage_prelude(prime.words, target)
        .constant("LIMBS", prime.limbs)
        .constant("VALUES_PER_THREAD", values_per_thread(prime.words));
    if prime.is_goldilocks() {
        return vec![storage.line(wgsl!("field/goldilocks"))];
    }

    let modulus = &prime.modulus;
    let range = prime.stored_range();
    let limb_range = BigUint::from(1u32) << LIMB_BITS;
    // The least multiple of p from which any stored value or product can be subtracted.
    let bias = (&range / modulus + 1u32) * modulus;
    // An odd number's order modulo 2^22 divides 2^20.
    let inverse = modulus.modpow(&BigUint::from((1u32 << 20) - 1), &limb_range);

    let wide = storage
        .constant("TERMS", terms)
        .constant("LIMBS_PER_TURN", limbs_per_turn(prime.limbs))
        .array("MODULUS", &prime.limbs_of(modulus))
        .array("BIAS", &prime.limbs_of(&bias))
        .array("ONE", &prime.limbs_of(&prime.kernel_radix[0]))
        .constant("MODULUS_INVERSE", low_word(&(&limb_range - inverse)))
        .line(wgsl!("field/wide"));
    let wide = if modulus << 4 > range {
        let top = low_word(&(modulus >> (32 * prime.words - 24))) + 1;
        wide.constant("MODULUS_TOP", top).line(wgsl!("field/reduce_by_estimate"))
    } else {
        wide.line(wgsl!("field/reduce_by_product"))
    };

    let multipliers = [("float", float_source), ("integer", wgsl!("field/multiply_integer"))];
    let complete = |(variant, source)| wide.clone().variant(variant).line(source).line(wgsl!("field/multiply"));
    multipliers.into_iter().skip(target.software.into()).map(complete).collect()
}

/// For `shaders/field/multiply_looped.wgsl`. Shorter turns would be slower.
fn limbs_per_turn(limbs: u32) -> u32 {
    (5..limbs).find(|&count| limbs.is_multiple_of(count)).unwrap_or(limbs)
}

fn low_word(value: &BigUint) -> u32 {
    value.iter_u32_digits().next().unwrap_or(0)
}
