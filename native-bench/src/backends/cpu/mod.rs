//! arkworks, Plonky3 and num-bigint on all cores, and c-kzg on one: a back end, and the reference for all the others.

mod kzg;
mod plonky3;

use anyhow::Result;
use ark_bn254::{Fq, Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, PrimeGroup, VariableBaseMSM};
use ark_ff::{BigInt, BigInteger, PrimeField};
use ark_poly::univariate::DensePolynomial;
use ark_poly::{EvaluationDomain, Polynomial, Radix2EvaluationDomain};
use ark_serialize::CanonicalDeserialize;
use bytemuck::{cast, pod_read_unaligned};
use num_bigint::BigUint;
use p3_baby_bear::BabyBear;
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use rayon::prelude::*;

use super::{Backend, Device, Job, stark};
use crate::operation::{Operation, POINT};
use crate::workload::{Workload, big_endian, point_bytes};

pub struct Cpu(Device);

impl Cpu {
    pub fn open() -> Self {
        let name = format!("{} threads", rayon::current_num_threads());
        Self(Device { name, driver: "arkworks, Plonky3, num-bigint and c-kzg".into(), is_gpu: false })
    }
}

impl Backend for Cpu {
    fn device(&self) -> &Device {
        &self.0
    }

    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>> {
        Ok(Some(job(work)))
    }
}

/// The right result.
pub fn reference(work: &Workload) -> Result<Vec<u8>> {
    if work.operation.is_stark() {
        return Ok(stark::ACCEPTED.into());
    }
    let mut job = job(work);
    job.upload()?;
    job.run(1)?;
    job.read()
}

/// Here the "copies" are conversions between bytes and a library's own types.
struct Stages<T, Parse, Compute, Print> {
    state: T,
    parse: Parse,
    compute: Compute,
    print: Print,
}

fn stages<'a, T: Default + 'a>(
    parse: impl Fn() -> T + 'a,
    compute: impl Fn(&mut T) + 'a,
    print: impl Fn(&T) -> Vec<u8> + 'a,
) -> Box<dyn Job + 'a> {
    Box::new(Stages { state: T::default(), parse, compute, print })
}

impl<T, Parse: Fn() -> T, Compute: Fn(&mut T), Print: Fn(&T) -> Vec<u8>> Job for Stages<T, Parse, Compute, Print> {
    fn upload(&mut self) -> Result<()> {
        self.state = (self.parse)();
        Ok(())
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        (0..runs).for_each(|_| (self.compute)(std::hint::black_box(&mut self.state)));
        Ok(())
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        Ok((self.print)(&self.state))
    }
}

fn parsed<T: Send>(bytes: &[u8], size: usize, parse: impl Fn(&[u8]) -> T + Send + Sync) -> Vec<T> {
    bytes.par_chunks(size).map(parse).collect()
}

fn printed<T: Sync, const SIZE: usize>(items: &[T], print: impl Fn(&T) -> [u8; SIZE] + Send + Sync) -> Vec<u8> {
    items.par_iter().map(print).collect::<Vec<_>>().into_flattened()
}

fn limbs<const N: usize>(bytes: &[u8]) -> BigInt<N> {
    BigInt(pod_read_unaligned(bytes))
}

fn job(work: &Workload) -> Box<dyn Job + '_> {
    let Workload { a, b, .. } = work;
    match work.operation {
        Operation::CopyBytes => stages(
            || vec![0; a.len()],
            |copy| {
                copy.par_chunks_mut(1 << 16).zip(a.par_chunks(1 << 16)).for_each(|(to, from)| to.copy_from_slice(from))
            },
            Vec::clone,
        ),
        operation if operation.is_stark() => stark::on_cpu(work),
        operation if operation.is_kzg() => kzg::job(operation, a),
        Operation::NegLazy | Operation::NegLazyOutOfPlace => neg_lazy(a),
        Operation::Secp256k1Mul => secp256k1_product(a, b),
        Operation::GoldilocksNtt => plonky3::transform::<Goldilocks>(a),
        Operation::BabybearNtt => plonky3::transform::<BabyBear>(a),
        Operation::KoalabearNtt => plonky3::transform::<KoalaBear>(a),
        Operation::GoldilocksBitReverse => plonky3::bit_reversal(a),
        Operation::Bn254PrefixProduct => {
            on_bn254(a, |values| (1..values.len()).for_each(|index| values[index] = values[index] * values[index - 1]))
        }
        Operation::Bn254DivideByLinear => on_bn254(a, |values| {
            let point = Fr::from(POINT);
            values.iter_mut().rfold(Fr::from(0), |state, value| state * point + std::mem::replace(value, state));
        }),
        Operation::Bn254Evaluate => stages(
            || (DensePolynomial { coeffs: parsed(a, 32, |element| Fr::new_unchecked(limbs(element))) }, Fr::from(0)),
            |(polynomial, value)| *value = polynomial.evaluate(&POINT.into()),
            |(_, value)| value.0.to_bytes_le(),
        ),
        Operation::Bn254Ntt => {
            let domain = Radix2EvaluationDomain::<Fr>::new(work.size).expect("the field has roots for every size here");
            on_bn254(a, move |values| domain.fft_in_place(values))
        }
        Operation::Bn254G1Msm | Operation::Bn254G1MsmPrecomputed | Operation::Bn254G1MsmBatch => msm(work),
        Operation::Bn254G1Mul => stages(
            || (parsed(a, 64, point), parsed(b, 32, limbs::<4>), Vec::new()),
            |(points, scalars, products)| {
                // arkworks takes its endomorphism only for a projective point.
                let times = |(point, scalar): (&G1Affine, _)| G1Projective::from(*point).mul_bigint(scalar);
                *products =
                    G1Projective::normalize_batch(&points.par_iter().zip(&*scalars).map(times).collect::<Vec<_>>());
            },
            |(.., products)| printed(products, |point| point_bytes(*point)),
        ),
        Operation::Decompress => stages(
            Vec::new,
            |points| {
                *points = parsed(a, 48, |bytes| {
                    ark_bls12_381::G1Affine::deserialize_compressed(bytes).expect("the points are good")
                })
            },
            |points| printed(points, |point| cast::<_, [u8; 96]>([point.x.0.0, point.y.0.0])),
        ),
        Operation::CommitPoseidon2 => plonky3::goldilocks_poseidon2_commitment(a),
        Operation::CommitBlake3 => plonky3::goldilocks_blake3_commitment(a),
        Operation::KoalabearCommitPoseidon2 => plonky3::koalabear_poseidon2_commitment(a),
        _ => bytewise(work),
    }
}

/// Work in place on BN254's scalars, in Montgomery form.
fn on_bn254<'a>(bytes: &'a [u8], compute: impl Fn(&mut Vec<Fr>) + 'a) -> Box<dyn Job + 'a> {
    stages(
        || parsed(bytes, 32, |element| Fr::new_unchecked(limbs(element))),
        compute,
        |values| printed(values, |value| cast::<_, [u8; 32]>(value.0.0)),
    )
}

fn point(bytes: &[u8]) -> G1Affine {
    G1Affine::new_unchecked(Fq::new_unchecked(limbs(&bytes[..32])), Fq::new_unchecked(limbs(&bytes[32..])))
}

fn msm(work: &Workload) -> Box<dyn Job + '_> {
    let count = work.operation.msm_columns().unwrap_or(1);
    let column = move |index: usize| parsed(&work.b, 32 * count, |row| limbs(&row[32 * index..][..32]));
    stages(
        move || (parsed(&work.a, 64, point), (0..count).map(column).collect::<Vec<_>>(), Vec::new()),
        |(points, columns, sums)| {
            *sums = columns.par_iter().map(|scalars| G1Projective::msm_bigint(points, scalars).into_affine()).collect();
        },
        |(.., sums)| printed(sums, |sum| point_bytes(*sum)),
    )
}

fn neg_lazy(values: &[u8]) -> Box<dyn Job + '_> {
    let modulus = ark_bls12_381::Fq::MODULUS;
    let top = BigInt::<6>::try_from(BigUint::from(modulus) * 9u32).expect("9p has 384 bits");
    let negate = move |value: &mut BigInt<6>| {
        let mut negation = top;
        if negation.sub_with_borrow(value) {
            negation.add_with_carry(&modulus);
        }
        *value = negation;
    };
    stages(
        || parsed(values, 48, limbs),
        move |values| values.par_iter_mut().for_each(negate),
        |values| printed(values, |value| cast::<_, [u8; 48]>(value.0)),
    )
}

fn secp256k1_product<'a>(a: &'a [u8], b: &'a [u8]) -> Box<dyn Job + 'a> {
    use ark_secp256k1::Fq;
    let swapped = |[first, second, third, fourth]: [u64; 4]| [fourth, third, second, first].map(u64::swap_bytes);
    stages(
        move || [a, b].map(|side| parsed(side, 32, |number| Fq::new_unchecked(BigInt(swapped(limbs(number).0))))),
        |[a, b]| a.par_iter_mut().zip(b).for_each(|(a, b)| *a *= *b),
        move |[a, _]| printed(a, |product| cast::<_, [u8; 32]>(swapped(product.0.0))),
    )
}

fn bytewise(work: &Workload) -> Box<dyn Job + '_> {
    let (m, size) = (&work.modulus, work.number_bytes());
    let range = BigUint::from(1u32) << (8 * size);
    let range_inverse = range.modinv(m).expect("the modulus is odd");
    let reduced = move |sum: BigUint| if sum < *m { sum } else { sum - m };
    let answer = move |(a, b): (&BigUint, &BigUint)| match work.operation {
        Operation::BytewiseAdd => (a + b) % &range,
        Operation::BytewiseSub => (&range + a - b) % &range,
        Operation::BytewiseAddMod => reduced(a + b),
        Operation::BytewiseSubMod => reduced(m + a - b),
        Operation::BytewiseMontgomeryMul => a * b * &range_inverse % m,
        Operation::BytewiseAddChain => {
            (0..1000).fold(reduced(a + b), |r, _| reduced(reduced(reduced(r + a) + b) * 2u32))
        }
        _ => a * b,
    };
    stages(
        move || [&work.a[..], &work.b, &[]].map(|side| parsed(side, size, BigUint::from_bytes_be)),
        move |[a, b, results]| *results = a.par_iter().zip(&*b).map(&answer).collect(),
        |[.., results]| {
            results.par_iter().flat_map_iter(|result| big_endian(result, work.result_item_bytes())).collect()
        },
    )
}
