//! Products of pairings.
//!
//! A pairing is a *Miller loop* and then a *final exponentiation*. A product of pairings multiplies the loops' values,
//! and takes only one exponentiation. A loop evaluates lines that depend only on its point of G2, so a point that
//! recurs is *prepared* once, as those lines.

use ark_ec::pairing::{MillerLoopOutput, Pairing};
use ark_ff::{CyclotomicMultSubgroup, Field, Fp12, Fp12Config};

use super::multiplication::non_adjacent_form;

/// The product of the pairs' Miller loops, which share their squarings.
pub fn miller_loop<E: Pairing>(pairs: Vec<(E::G1Affine, E::G2Prepared)>) -> E::TargetField {
    let (first, second): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    E::multi_miller_loop(first, second).0
}

/// The product of pairings whose Miller loops multiply to this value.
pub fn final_exponentiation<E: Pairing>(loops: E::TargetField) -> Option<E::TargetField> {
    E::final_exponentiation(MillerLoopOutput(loops)).map(|product| product.0)
}

/// The final exponentiation on a BN curve with a positive seed z. It is arkworks' own power, by the chain of
/// Fuentes-Castañeda, Knapp and Rodríguez-Henríquez, "Faster hashing to G2" (2011). A window saves a seventh of its work.
pub(super) fn bn_final_exponentiation<T: Fp12Config>(loops: Fp12<T>, seed: u64) -> Option<Fp12<T>> {
    // Each later value has a norm of 1, so its conjugate is its inverse, and its square is cheap.
    let inverse = |mut value: Fp12<T>| *value.conjugate_in_place();
    let unitary = inverse(loops) * loops.inverse()?;
    let f = unitary.frobenius_map(2) * unitary;

    let digits = non_adjacent_form(&seed.into(), 4);
    let to_the_z = |base: Fp12<T>| {
        let (mut odd_powers, square) = ([base; 4], base.cyclotomic_square());
        (1..4).for_each(|index| odd_powers[index] = odd_powers[index - 1] * square);
        let (&top, rest) = digits.split_last().expect("the seed is not zero");
        let mut power = odd_powers[top as usize / 2];
        for &digit in rest.iter().rev() {
            power.cyclotomic_square_in_place();
            if digit != 0 {
                let factor = odd_powers[usize::from(digit.unsigned_abs() / 2)];
                power *= if digit < 0 { inverse(factor) } else { factor };
            }
        }
        power
    };
    // The first three are named by their exponents of f. a and b are the paper's.
    let two_z = to_the_z(f).cyclotomic_square();
    let six_z = two_z.cyclotomic_square() * two_z;
    let six_z_squared = to_the_z(six_z);
    let a = to_the_z(six_z_squared.cyclotomic_square()) * six_z_squared * six_z;
    let b = a * inverse(two_z);
    Some(a * six_z_squared * f * b.frobenius_map(1) * a.frobenius_map(2) * (b * inverse(f)).frobenius_map(3))
}

#[test]
fn pairings_are_those_of_arkworks() {
    use ark_ec::{AffineRepr, CurveGroup};

    use super::configs::{bls12_381, bn254};
    use super::points::values;

    fn pairing_of_multiples<E: Pairing>() -> Vec<num_bigint::BigUint> {
        let (first, second) = (E::G1Affine::generator(), E::G2Affine::generator());
        let pairs = vec![(first, E::G2Prepared::from(second + second)), ((first + first).into_affine(), second.into())];
        values(&[final_exponentiation::<E>(miller_loop::<E>(pairs)).unwrap()])
    }
    assert_eq!(pairing_of_multiples::<bn254::Pairing>(), pairing_of_multiples::<ark_bn254::Bn254>());
    assert_eq!(pairing_of_multiples::<bls12_381::Pairing>(), pairing_of_multiples::<ark_bls12_381::Bls12_381>());
}
