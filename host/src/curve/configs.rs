//! arkworks' curves and pairings over [our fields](crate::field). Every constant is arkworks' own.

use ark_ec::CurveConfig;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Fp2, Fp2Config, Fp6, Fp6Config, Fp12Config, MontConfig};

use crate::field::{ByRootOfMinusOne, PrimeField, QuadraticField, prime, quadratic};

/// Declares a curve like one of arkworks', whose coordinates `$convert` takes into our field.
macro_rules! curve {
    ($name:ident = $original:ty, over $field:ty, by $convert:ident) => {
        pub struct $name;

        impl CurveConfig for $name {
            type BaseField = $field;
            type ScalarField = <$original as CurveConfig>::ScalarField;

            const COFACTOR: &[u64] = <$original>::COFACTOR;
            const COFACTOR_INV: Self::ScalarField = <$original>::COFACTOR_INV;
        }

        impl SWCurveConfig for $name {
            const COEFF_A: $field = $convert(<$original>::COEFF_A);
            const COEFF_B: $field = $convert(<$original>::COEFF_B);
            const GENERATOR: Affine<Self> =
                Affine::new_unchecked($convert(<$original>::GENERATOR.x), $convert(<$original>::GENERATOR.y));

            type ZeroFlag = ();
        }
    };
}

/// Declares a pairing's groups `G1` and `G2`, and its tower of extensions, like those in one of arkworks' crates. The
/// extension of degree 6 is by a cube root of ξ = k + √−1, and `$times_k` multiplies by that small integer k.
macro_rules! groups_and_tower {
    ($original:ident, words: $words:literal, times_k: $times_k:expr) => {
        pub type Fq = PrimeField<$original::FqConfig, $words>;
        pub type Fq2 = QuadraticField<$original::FqConfig, $words>;
        type Quadratic = ByRootOfMinusOne<$original::FqConfig, $words>;

        curve!(G1 = $original::g1::Config, over Fq, by prime);
        curve!(G2 = $original::g2::Config, over Fq2, by quadratic);

        #[derive(Clone, Copy)]
        pub struct Sextic;

        impl Fp6Config for Sextic {
            type Fp2Config = Quadratic;

            const NONRESIDUE: Fq2 = quadratic(<$original::Fq6Config>::NONRESIDUE);
            const FROBENIUS_COEFF_FP6_C1: &[Fq2] = &table::<6, _, $words>(<$original::Fq6Config>::FROBENIUS_COEFF_FP6_C1);
            const FROBENIUS_COEFF_FP6_C2: &[Fq2] = &table::<6, _, $words>(<$original::Fq6Config>::FROBENIUS_COEFF_FP6_C2);

            fn mul_fp2_by_nonresidue_in_place(element: &mut Fq2) -> &mut Fq2 {
                // (k + √−1)·(a + b·√−1) = k·a − b + (k·b + a)·√−1.
                let Fq2 { c0, c1 } = *element;
                $times_k(&mut *element);
                element.c0 -= &c1;
                element.c1 += &c0;
                element
            }
        }

        #[derive(Clone, Copy)]
        pub struct Dodecic;

        impl Fp12Config for Dodecic {
            type Fp6Config = Sextic;

            const NONRESIDUE: Fp6<Sextic> = Fp6::new(Fq2::ZERO, <Fq2 as ark_ff::Field>::ONE, Fq2::ZERO);
            const FROBENIUS_COEFF_FP12_C1: &[Fq2] =
                &table::<12, _, $words>(<$original::Fq12Config>::FROBENIUS_COEFF_FP12_C1);
        }
    };
}

/// A table of arkworks' constants in our field.
const fn table<const LENGTH: usize, T: MontConfig<N>, const N: usize>(
    originals: &[Fp2<impl Fp2Config<Fp = ark_ff::Fp<ark_ff::MontBackend<T, N>, N>>>],
) -> [QuadraticField<T, N>; LENGTH] {
    assert!(originals.len() == LENGTH);
    let (mut table, mut index) = ([Fp2::ZERO; LENGTH], 0);
    while index < LENGTH {
        table[index] = quadratic(originals[index]);
        index += 1;
    }
    table
}

pub mod bn254 {
    use ark_bn254::Config as Original;
    use ark_ec::bn::{Bn, BnConfig, TwistType};
    use ark_ec::pairing::{MillerLoopOutput, PairingOutput};

    use super::*;
    use crate::curve::pairing::bn_final_exponentiation;

    groups_and_tower!(ark_bn254, words: 4, times_k: |element: &mut Fq2| {
        let once = *element;
        *element.double_in_place().double_in_place().double_in_place() += &once;
    });

    pub type Pairing = Bn<Config>;

    pub struct Config;

    impl BnConfig for Config {
        const X: &[u64] = Original::X;
        const X_IS_NEGATIVE: bool = Original::X_IS_NEGATIVE;
        const ATE_LOOP_COUNT: &[i8] = Original::ATE_LOOP_COUNT;
        const TWIST_TYPE: TwistType = Original::TWIST_TYPE;
        const TWIST_MUL_BY_Q_X: Fq2 = quadratic(Original::TWIST_MUL_BY_Q_X);
        const TWIST_MUL_BY_Q_Y: Fq2 = quadratic(Original::TWIST_MUL_BY_Q_Y);

        type Fp = Fq;
        type Fp2Config = Quadratic;
        type Fp6Config = Sextic;
        type Fp12Config = Dodecic;
        type G1Config = G1;
        type G2Config = G2;

        fn final_exponentiation(loops: MillerLoopOutput<Pairing>) -> Option<PairingOutput<Pairing>> {
            bn_final_exponentiation(loops.0, Self::X[0]).map(PairingOutput)
        }
    }
}

pub mod bls12_381 {
    use ark_bls12_381::Config as Original;
    use ark_ec::bls12::{Bls12, Bls12Config, TwistType};

    use super::*;

    groups_and_tower!(ark_bls12_381, words: 6, times_k: |_| ());

    pub type G1Affine = Affine<G1>;
    pub type G1Projective = Projective<G1>;
    pub type G2Affine = Affine<G2>;
    pub type Pairing = Bls12<Config>;

    pub struct Config;

    impl Bls12Config for Config {
        const X: &[u64] = Original::X;
        const X_IS_NEGATIVE: bool = Original::X_IS_NEGATIVE;
        const TWIST_TYPE: TwistType = Original::TWIST_TYPE;

        type Fp = Fq;
        type Fp2Config = Quadratic;
        type Fp6Config = Sextic;
        type Fp12Config = Dodecic;
        type G1Config = G1;
        type G2Config = G2;
    }
}

curve!(Bls12_377G1 = ark_bls12_377::g1::Config, over PrimeField<ark_bls12_377::FqConfig, 6>, by prime);
curve!(Secp256k1 = ark_secp256k1::Config, over PrimeField<ark_secp256k1::FqConfig, 4>, by prime);
curve!(Pallas = ark_pallas::PallasConfig, over PrimeField<ark_pallas::FqConfig, 4>, by prime);
curve!(Vesta = ark_vesta::VestaConfig, over PrimeField<ark_vesta::FqConfig, 4>, by prime);
curve!(Grumpkin = ark_grumpkin::GrumpkinConfig, over PrimeField<ark_grumpkin::FqConfig, 4>, by prime);
