//! The WGSL that makes a kernel work in one field.

use std::sync::Arc;

use num_bigint::BigUint;

use super::arithmetic::{Arithmetic, LIMB_BITS, Representation};
use super::prime::{Prime, digits_of, low_word};
use crate::gpu::{Prelude, Profile, Target, wgsl};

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
    (4 / words).max(1)
}

/// Which float multiplier a family of kernels takes.
#[derive(Clone, Copy)]
pub(crate) enum Multiplier {
    /// The fastest, for a job that is one short kernel.
    Unrolled,
    /// The quickest to compile. It sums so many products at once, which is 1 or 2.
    Looped { terms: u32 },
    /// The same in shorter turns, for a kernel that has another multiplier too. That makes a transform 5% faster.
    ShortLoop,
}

/// The interface of a prime field, with the multiplier that is quickest to compile.
pub(crate) fn field_preludes(prime: &Arc<Prime>, target: Target) -> Vec<Prelude> {
    Arithmetic::of_prime(prime).preludes(Multiplier::Looped { terms: 1 }, target)
}

impl Arithmetic {
    /// The field interface of `shaders/field/wide.wgsl`. A wide field has a float variant, and then its integer twin.
    pub(crate) fn preludes(&self, multiplier: Multiplier, target: Target) -> Vec<Prelude> {
        let storage = storage_prelude(self.words(), target)
            .constant("LIMBS", self.prime.limbs)
            .constant("VALUES_PER_THREAD", values_per_thread(self.words()))
            .constant("NARROW", (target.profile == Profile::Multiplies24Bits).into())
            .line(wgsl!("field/narrow"));
        let scalars = match self.prime.representation {
            Representation::Word => word_prelude(storage, &self.prime),
            Representation::Goldilocks => storage.line(wgsl!("field/goldilocks")),
            Representation::Wide { .. } => return wide_preludes(storage, multiplier, &self.prime, target),
        };
        vec![match self.prime.extension.filter(|_| self.degree > 1) {
            Some(extension) => self.extension_prelude(scalars, extension.non_residue),
            None => scalars.line(wgsl!("field/small")),
        }]
    }

    fn extension_prelude(&self, scalars: Prelude, non_residue: u32) -> Prelude {
        let non_residue = Self::of_prime(&self.prime).kernel_factor(&[non_residue.into()]);
        scalars
            .constant("DEGREE", self.degree)
            .line(format_args!(
                "const ONE = array<Scalar, DEGREE>(SCALAR_ONE{});",
                ", Scalar()".repeat(self.degree as usize - 1)
            ))
            .line(format_args!("const NON_RESIDUE = Scalar({});", Prelude::literals(&non_residue)))
            .line(wgsl!("field/extension"))
    }
}

fn word_prelude(storage: Prelude, prime: &Prime) -> Prelude {
    let modulus = low_word(&prime.modulus);
    storage
        .word("MODULUS", modulus)
        // An odd number's order modulo 2^32 divides 2^30.
        .word("MODULUS_INVERSE", modulus.wrapping_pow((1 << 30) - 1))
        .word("SCALAR_ONE", low_word(&prime.kernel_radix[0]))
        .line(wgsl!("field/word"))
}

fn wide_preludes(storage: Prelude, multiplier: Multiplier, prime: &Prime, target: Target) -> Vec<Prelude> {
    let (terms, least_turn, float_source) = match multiplier {
        Multiplier::Unrolled => (1, prime.limbs, wgsl!("field/multiply_float")),
        // In a kernel with one multiplier, shorter turns would be slower.
        Multiplier::Looped { terms } => (terms, 5, wgsl!("field/multiply_looped")),
        Multiplier::ShortLoop => (1, 3, wgsl!("field/multiply_looped")),
    };
    let modulus = &prime.modulus;
    let range = prime.stored_range();
    // The least multiple of p from which any stored value or product can be subtracted.
    let bias = (&range / modulus + 1u32) * modulus;

    let wide = storage
        .constant("TERMS", terms)
        .constant("LIMBS_PER_TURN", limbs_per_turn(prime.limbs, least_turn))
        .array("MODULUS", &prime.limbs_of(modulus))
        .array("BIAS", &prime.limbs_of(&bias))
        .array("ONE", &prime.limbs_of(&prime.kernel_radix[0]))
        .constant("MODULUS_INVERSE", negated_inverse(modulus, LIMB_BITS))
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

/// Adds the constants of `shaders/field/balanced.wgsl`.
pub(crate) fn with_balanced_limbs(prelude: Prelude, prime: &Prime) -> Prelude {
    let bits = if prime.limbs == 12 { 24 } else { LIMB_BITS };
    let (half, count) = (1u32 << (bits - 1), LIMB_BITS * prime.limbs / bits);
    // With half a limb added in every place, each limb less that half is balanced.
    let halves: BigUint = (0..count).map(|place| BigUint::from(half) << (bits * place)).sum();
    let lowered = |raised: BigUint| -> Vec<u32> {
        digits_of(&raised, bits, count).into_iter().map(|limb| limb.wrapping_sub(half)).collect()
    };
    let limbs = |value: &BigUint| lowered(&halves + value);
    let inverse = negated_inverse(&prime.modulus, bits);
    // 1/2^bits mod p. It is above p/2 just if `inverse` is half a limb or more, and is then taken as negative.
    let place_inverse = (&prime.modulus * inverse + 1u32) >> bits;
    let place_inverse = match inverse < half {
        true => limbs(&place_inverse),
        false => lowered(&halves + place_inverse - &prime.modulus),
    };
    prelude
        .constant("BALANCED_BITS", bits)
        .array("BALANCED_MODULUS", &limbs(&prime.modulus))
        .array("BALANCED_ONE", &limbs(&prime.kernel_radix[0]))
        .constant("BALANCED_INVERSE", inverse)
        .array("PLACE_INVERSE", &place_inverse)
}

/// −1/p mod 2^bits. An odd number's order there divides 2^(bits − 2).
fn negated_inverse(modulus: &BigUint, bits: u32) -> u32 {
    (1 << bits) - low_word(&modulus.modpow(&BigUint::from((1u32 << (bits - 2)) - 1), &(BigUint::from(1u32) << bits)))
}

/// For `shaders/field/multiply_looped.wgsl`.
fn limbs_per_turn(limbs: u32, least: u32) -> u32 {
    (least..limbs).find(|&count| limbs.is_multiple_of(count)).unwrap_or(limbs)
}
