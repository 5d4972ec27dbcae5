//! The fields of the curves' coordinates: arkworks' own, with a multiplier that suits wasm.

mod limbs;

use std::marker::PhantomData;

use ark_ff::{AdditiveGroup, BigInt, BigInteger, Field, Fp, Fp2, Fp2Config, MontBackend, MontConfig, Zero};

use self::limbs::Modulus;

/// A processor's own 64-bit products are faster than limbs. The unit tests take the limbs everywhere.
const USES_LIMBS: bool = cfg!(any(target_arch = "wasm32", test));

/// The prime field that arkworks' configuration `T` describes. Its elements have the same words as arkworks'.
pub type PrimeField<T, const N: usize> = Fp<MontBackend<OnLimbs<T>, N>, N>;

pub struct OnLimbs<T>(PhantomData<T>);

/// The same element in our field.
pub const fn prime<T: MontConfig<N>, const N: usize>(element: Fp<MontBackend<T, N>, N>) -> PrimeField<T, N> {
    Fp::new_unchecked(element.0)
}

/// The same for an element of a quadratic extension.
pub const fn quadratic<T: MontConfig<N>, const N: usize>(
    element: Fp2<impl Fp2Config<Fp = Fp<MontBackend<T, N>, N>>>,
) -> QuadraticField<T, N> {
    Fp2::new(prime(element.c0), prime(element.c1))
}

const fn modulus<T: MontConfig<N>, const N: usize>() -> &'static Modulus<N> {
    const { &Modulus::new(T::MODULUS.0, T::INV) }
}

impl<T: MontConfig<N>, const N: usize> MontConfig<N> for OnLimbs<T> {
    const MODULUS: BigInt<N> = T::MODULUS;
    const GENERATOR: PrimeField<T, N> = prime(T::GENERATOR);
    const TWO_ADIC_ROOT_OF_UNITY: PrimeField<T, N> = prime(T::TWO_ADIC_ROOT_OF_UNITY);

    #[inline(always)]
    fn add_assign(a: &mut PrimeField<T, N>, b: &PrimeField<T, N>) {
        modulus::<T, N>().add(&mut a.0.0, &b.0.0);
    }

    #[inline(always)]
    fn sub_assign(a: &mut PrimeField<T, N>, b: &PrimeField<T, N>) {
        modulus::<T, N>().subtract(&mut a.0.0, &b.0.0);
    }

    #[inline(always)]
    fn double_in_place(a: &mut PrimeField<T, N>) {
        modulus::<T, N>().double(&mut a.0.0);
    }

    #[inline(always)]
    fn neg_in_place(a: &mut PrimeField<T, N>) {
        modulus::<T, N>().negate(&mut a.0.0);
    }

    #[inline(always)]
    fn mul_assign(a: &mut PrimeField<T, N>, b: &PrimeField<T, N>) {
        match USES_LIMBS {
            true => modulus::<T, N>().multiply(&mut a.0.0, Some(&b.0.0)),
            false => a.0 = (original(a) * original(b)).0,
        }
    }

    #[inline(always)]
    fn square_in_place(a: &mut PrimeField<T, N>) {
        match USES_LIMBS {
            true => modulus::<T, N>().multiply(&mut a.0.0, None),
            false => a.0 = original(a).square().0,
        }
    }

    #[inline(always)]
    fn sum_of_products<const M: usize>(a: &[PrimeField<T, N>; M], b: &[PrimeField<T, N>; M]) -> PrimeField<T, N> {
        Fp::new_unchecked(match (&a[..], &b[..]) {
            ([a0, a1], [b0, b1]) if USES_LIMBS && T::MODULUS_HAS_SPARE_BIT => {
                BigInt(modulus::<T, N>().sum_of_two_products([&a0.0.0, &a1.0.0], [&b0.0.0, &b1.0.0]))
            }
            _ => T::sum_of_products(&a.each_ref().map(original), &b.each_ref().map(original)).0,
        })
    }

    /// On limbs, Fermat's power takes less time than arkworks' binary method, and less code.
    fn inverse(a: &PrimeField<T, N>) -> Option<PrimeField<T, N>> {
        if !USES_LIMBS {
            return original(a).inverse().map(prime);
        }
        let mut exponent = T::MODULUS;
        exponent.sub_with_borrow(&2u64.into());
        (!a.is_zero()).then(|| a.pow(exponent))
    }

    fn into_bigint(a: PrimeField<T, N>) -> BigInt<N> {
        (a * Fp::new_unchecked(BigInt::one())).0
    }
}

fn original<T: MontConfig<N>, const N: usize>(element: &PrimeField<T, N>) -> Fp<MontBackend<T, N>, N> {
    Fp::new_unchecked(element.0)
}

/// That prime field's extension by √−1.
pub type QuadraticField<T, const N: usize> = Fp2<ByRootOfMinusOne<T, N>>;

pub struct ByRootOfMinusOne<T, const N: usize>(PhantomData<T>);

impl<T: MontConfig<N>, const N: usize> Fp2Config for ByRootOfMinusOne<T, N> {
    type Fp = PrimeField<T, N>;

    const NONRESIDUE: Self::Fp = Field::NEG_ONE;
    const FROBENIUS_COEFF_FP2_C1: &[Self::Fp] = &[Field::ONE, Self::NONRESIDUE];

    #[inline(always)]
    fn mul_fp_by_nonresidue_in_place(element: &mut Self::Fp) -> &mut Self::Fp {
        element.neg_in_place()
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    /// The values next to each boundary of a word or a limb, whether or not a factor's limbs are shifted, and their
    /// negatives. They are the elements' words as they are stored, since those are what the limbs are cut from.
    fn boundary_values(modulus: &BigUint, words: u64) -> Vec<BigUint> {
        let is_boundary = |&bit: &u64| [bit % 64, bit % 29, (64 * words - bit) % 29].contains(&0);
        let powers = (0..modulus.bits()).filter(is_boundary).map(|bit| BigUint::from(1u32) << bit);
        let near = powers.chain([modulus >> 1u32]).flat_map(|power| [&power - 1u32, &power + 1u32, power]);
        near.flat_map(|value| [modulus - 1u32 - &value, value]).collect()
    }

    fn agrees_with_num_bigint<T: MontConfig<N>, const N: usize>() {
        let modulus: BigUint = T::MODULUS.into();
        let radix_inverse = (BigUint::from(1u32) << (64 * N)).modinv(&modulus).unwrap();
        let element = |value: &BigUint| PrimeField::<T, N>::new_unchecked(value.clone().try_into().unwrap());
        let check =
            |actual: PrimeField<T, N>, expected: BigUint| assert_eq!(BigUint::from(actual.0), expected % &modulus);
        let values = boundary_values(&modulus, N as u64);
        for (a, c) in values.iter().zip(values.iter().rev()) {
            check(-element(a), &modulus - a);
            check(element(a).double(), a + a);
            check(element(a).square(), a * a * &radix_inverse);
            assert_eq!(BigUint::from(element(a)), a * &radix_inverse % &modulus);
            assert_eq!(element(a).inverse().map(BigUint::from), BigUint::from(element(a)).modinv(&modulus));
            for b in &values {
                check(element(a) + element(b), a + b);
                check(element(a) - element(b), a + &modulus - b);
                check(element(a) * element(b), a * b * &radix_inverse);
                for [c, d] in [[a, b], [b, c]] {
                    let sum = Field::sum_of_products(&[a, c].map(element), &[b, d].map(element));
                    check(sum, (a * b + c * d) * &radix_inverse);
                }
            }
        }
    }

    #[test]
    fn arithmetic_is_right_at_every_limb_boundary() {
        agrees_with_num_bigint::<ark_bn254::FqConfig, 4>();
        agrees_with_num_bigint::<ark_bls12_381::FqConfig, 6>();
        agrees_with_num_bigint::<ark_bls12_377::FqConfig, 6>();
        agrees_with_num_bigint::<ark_secp256k1::FqConfig, 4>();
        agrees_with_num_bigint::<ark_pallas::FqConfig, 4>();
        agrees_with_num_bigint::<ark_vesta::FqConfig, 4>();
        agrees_with_num_bigint::<ark_grumpkin::FqConfig, 4>();
    }
}
