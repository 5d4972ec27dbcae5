//! A Groth16 key of any size on BN254, with its one witness, as in `harness/synthetic-key.ts`.
//!
//! Row i says w[i]·w[i + 1] = c. Base i of every sum is i + 1 times the generator, and the verifier's point is then
//! chosen so that this witness's proofs verify.

use ark_bn254::{Fq, Fr, G1Affine, G2Affine};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

use super::elements::{bytes_of, elements, padded};
use super::timer::random;

/// The generator times 1, 2, 3 and so on.
pub fn multiples<Point: AffineRepr>(count: usize) -> Vec<Point> {
    let points =
        std::iter::successors(Some(Point::generator().into_group()), |point| Some(*point + Point::generator()));
    Point::Group::normalize_batch(&points.take(count).collect::<Vec<_>>())
}

/// The logarithm of the sum of those points times these scalars.
pub fn log_of_sum<F: Field>(scalars: &[F]) -> F {
    scalars.iter().zip(1_u64..).map(|(scalar, log)| F::from(log) * scalar).sum()
}

fn montgomery<Point: AffineRepr<BaseField: Field<BasePrimeField = Fq>>>(points: &[Point]) -> Vec<u8> {
    let coordinates = points.iter().flat_map(|point| <[_; 2]>::from(point.xy().unwrap_or_default()));
    let limbs =
        coordinates.flat_map(|it| it.to_base_prime_field_elements().flat_map(|number| number.0.0).collect::<Vec<_>>());
    limbs.flat_map(u64::to_le_bytes).collect()
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn modulus<F: PrimeField>() -> Vec<u8> {
    [words(&[32]), padded(&[F::MODULUS.into()], 32)].concat()
}

fn container(kind: &[u8], version: usize, sections: &[&[u8]]) -> Vec<u8> {
    let mut file = [kind, &words(&[version, sections.len()])].concat();
    for (section, number) in sections.iter().zip(1..) {
        file.extend(words(&[number, section.len(), 0]));
        file.extend(*section);
    }
    file
}

/// The `.zkey` and the `.wtns`. There are no public signals.
pub fn files(rows: usize) -> (Vec<u8>, Vec<u8>) {
    let witness = [vec![Fr::ONE], elements(&random(1, 32 * rows))].concat();
    let (a, b) = (&witness[..rows], &witness[1..]);
    let domain = |rows| Radix2EvaluationDomain::<Fr>::new(rows).expect("the field has such a domain");
    let coset = domain(rows).get_coset(domain(2 * rows).group_gen).expect("a root is not zero");
    let c: Vec<Fr> = a.iter().zip(b).map(|(a, b)| a * b).collect();
    let [on_a, on_b, on_c] = [a, b, &c].map(|values| coset.fft(&domain(rows).ifft(values)));
    let h: Vec<Fr> = (0..rows).map(|row| on_a[row] * on_b[row] - on_c[row]).collect();
    // With α = β = γ = δ = 1, a proof verifies if (1 + A)·(1 + B) = 1 + the verifier's sum + C + H.
    let verifier_log = (Fr::ONE + log_of_sum(&witness)).square() - Fr::ONE - log_of_sum(b) - log_of_sum(&h);
    let verifier = montgomery(&[(G1Affine::generator() * verifier_log).into_affine()]);

    // A coefficient is stored times the square of Montgomery's radix.
    let one = bytes_of([Fr::from(2).pow([512])]);
    let entry = |index: usize| [words(&[index % 2, index / 2, index.div_ceil(2)]), one.clone()].concat();
    let coefficients: Vec<u8> = words(&[2 * rows]).into_iter().chain((0..2 * rows).flat_map(entry)).collect();
    let (in_g1, in_g2) = (montgomery(&multiples::<G1Affine>(rows + 1)), montgomery(&multiples::<G2Affine>(rows + 1)));
    let (g1, g2, shorter) = (&in_g1[..64], &in_g2[..128], &in_g1[..64 * rows]);
    let header = [&modulus::<Fq>(), &modulus::<Fr>(), &words(&[rows + 1, 0, rows]), g1, g1, g2, g2, g1, g2].concat();
    let key = [&words(&[1]), &header, &verifier, &coefficients, &in_g1, &in_g1, &in_g2, shorter, shorter];
    let witness_header = [modulus::<Fr>(), words(&[rows + 1])].concat();
    (container(b"zkey", 1, &key), container(b"wtns", 2, &[&witness_header, &bytes_of(witness)]))
}
