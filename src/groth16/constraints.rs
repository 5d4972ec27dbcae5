//! A circuit's constraints on the GPU, and the scalars of H that a witness gives with them.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all, try_join3};
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::formats::key::COEFFICIENT_BYTES;

use crate::field::{Field, Prime, Vector, field_preludes, sample_values};
use crate::gpu::{Chunking, Chunks, Family, Gpu, Kernel, Prelude, Program, Target, kernels};
use crate::ntt::{Kind, NttOptions, Transform};

#[derive(Clone)]
pub(super) struct Constraints {
    /// Plain and little-endian, with snarkjs's root.
    field: Field,
    rows: u32,
    pub(super) coefficients: Chunks,
}

#[derive(PartialEq)]
pub(crate) struct Evaluation(pub(crate) Arc<Prime>);

impl Family for Evaluation {
    fn subject(&self) -> String {
        format!("constraints in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::groth16::CHECK, &kernels::groth16::EVALUATE, &kernels::groth16::PRODUCTS]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        field_preludes(&self.0, target)
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        sums_known_rows(Field::plain(gpu, &self.0)).boxed()
    }
}

pub(super) fn program(field: &Field) -> Program {
    field.gpu.program(Evaluation(field.prime.clone()))
}

/// The shift by the root of order 2·rows, which a key's reader has checked to exist. It fails if a binding has
/// no room for these rows.
pub(super) fn coset(field: &Field, rows: u32) -> Result<NttOptions> {
    let options = NttOptions::new().shift(field.roots[rows.ilog2() as usize + 1].clone());
    Transform::new(field, rows.into(), Kind::Forward, &options)?;
    Ok(options)
}

impl Constraints {
    /// They may be used only once [`Constraints::first_outside`] has found none.
    pub(super) fn new(field: &Field, rows: u32, coefficients: Chunks) -> Self {
        Self { field: field.clone(), rows, coefficients }
    }

    /// The index of the first coefficient that lies outside a circuit of so many signals.
    pub(super) async fn first_outside(&self, signals: u32) -> Result<Option<u32>> {
        let (gpu, program, coefficients) = (&self.field.gpu, program(&self.field), &self.coefficients);
        let first_outside = gpu.upload_words(&[u32::MAX])?;
        for (buffer, (start, count)) in coefficients.buffers.iter().zip(coefficients.chunking.spans()) {
            let arguments = kernels::groth16::Check {
                count,
                chunk_start: start,
                rows: self.rows,
                signals,
                coefficients: buffer,
                first_outside: &first_outside,
            };
            gpu.dispatch(&program, arguments).threads(count, 500);
        }
        Ok(Some(gpu.read_words(&first_outside, 1).await?[0]).filter(|&index| index != u32::MAX))
    }

    /// The memory that [`Constraints::quotient_scalars`] takes, for a, b, c and their transforms' scratch.
    pub(super) fn quotient_bytes(&self) -> Result<u64> {
        Ok(4 * self.field.chunking(self.rows.into())?.bytes())
    }

    /// The plain values of a·b − c on the coset, where a, b and c = a·b interpolate the rows.
    pub(super) fn quotient_scalars(&self, witness: &Vector) -> Result<Vector> {
        let [mut a, mut b] = self.evaluate(witness)?;
        let buffers = self.field.gpu.allocate(&[a.chunks.chunking.bytes()])?;
        let mut c = Vector { field: self.field.clone(), chunks: Chunks { buffers, ..a.chunks } };
        self.multiply([&a, &b, &c], None);
        let (plain, coset) = (NttOptions::new(), coset(&self.field, self.rows)?);
        for values in [&mut a, &mut b, &mut c] {
            values.intt(&plain)?.ntt(&coset)?;
        }
        // A key holds each coefficient times R², and `evaluate` divides by ρ. A product has that twice, and one more 1/ρ.
        let prime = &self.field.prime;
        let correction =
            prime.pow(&(&prime.kernel_radix[0] * prime.stored_radix[1].pow(2)), 2u32) * &prime.kernel_radix[0];
        self.multiply([&a, &b, &c], Some(&correction));
        Ok(c)
    }

    /// Sets c to a·b/ρ, or with a factor to (a·b/ρ − c)·factor. Each vector lies in one buffer.
    fn multiply(&self, [a, b, c]: [&Vector; 3], factor: Option<&BigUint>) {
        let Field { gpu, prime, .. } = &self.field;
        let arguments = kernels::groth16::Products {
            count: self.rows,
            is_on_coset: factor.is_some().into(),
            factor: &factor.map(|factor| prime.kernel_factor(factor)).unwrap_or_default(),
            a: &a.chunks.buffers[0],
            b: &b.chunks.buffers[0],
            c: &c.chunks.buffers[0],
        };
        gpu.dispatch(&program(&self.field), arguments).threads(self.rows, 3 * prime.multiplication_work());
    }

    /// A·witness/ρ and B·witness/ρ.
    fn evaluate(&self, witness: &Vector) -> Result<[Vector; 2]> {
        let Self { field, coefficients, .. } = self;
        let (gpu, program, chunking) = (&field.gpu, program(field), field.chunking(self.rows.into())?);
        let rows = gpu.allocate(&[chunking.bytes(); 2])?;
        rows.iter().for_each(|buffer| gpu.queue().clear(buffer, chunking.bytes()));
        for (buffer, count) in coefficients.iter() {
            for (values, (first_signal, signals)) in witness.chunks.buffers.iter().zip(witness.chunks.chunking.spans())
            {
                let arguments = kernels::groth16::Evaluate {
                    count,
                    first_signal,
                    signals,
                    range_residue: &field.prime.stored_radix[0].to_u32_digits(),
                    coefficients: buffer,
                    witness: values,
                    a_rows: &rows[0],
                    b_rows: &rows[1],
                };
                gpu.dispatch(&program, arguments).threads(count, 4 * field.prime.multiplication_work());
            }
        }
        Ok([0, 1].map(|matrix| Vector {
            field: field.clone(),
            chunks: Chunks { chunking, buffers: vec![rows[matrix].clone()] },
        }))
    }
}

/// The self-test. Its rows are long enough for their sums to wrap several times.
async fn sums_known_rows(field: Field) -> Result<bool> {
    const ROWS: u32 = 2;
    const SIGNALS: u32 = 7;
    let values: Vec<BigUint> = sample_values(&field.prime).take(200).collect();
    let (mut list, mut expected) = (Vec::new(), vec![BigUint::ZERO; 2 * ROWS as usize]);
    for (index, value) in (0u32..).zip(&values) {
        let [matrix, row, signal] = [index % 2, index / 3 % ROWS, index % SIGNALS];
        list.extend(
            [matrix, row, signal].into_iter().flat_map(u32::to_le_bytes).chain(field.raw_bytes([value.clone()])),
        );
        expected[(matrix * ROWS + row) as usize] += value * &values[signal as usize] * &field.prime.kernel_radix[1];
    }
    let chunking = Chunking::new(values.len() as u64, COEFFICIENT_BYTES, field.gpu.limits())?;
    let buffers = field.gpu.upload(list.as_slice(), &chunking.sizes())?;
    let constraints = Constraints::new(&field, ROWS, Chunks { chunking, buffers });
    let is_inside = async |signals| Ok(constraints.first_outside(signals).await?.is_none());
    let [a, b] = constraints.evaluate(&field.upload(&field.raw_bytes(values[..SIGNALS as usize].to_vec()))?)?;
    let [c, d] = [a.try_clone()?, b.try_clone()?];
    constraints.multiply([&a, &b, &c], None);
    constraints.multiply([&a, &b, &d], Some(&values[0]));

    let (a_rows, b_rows) = expected.split_at(ROWS as usize);
    let products: Vec<_> = a_rows.iter().zip(b_rows).map(|(a, b)| a * b * &field.prime.kernel_radix[1]).collect();
    let differences =
        products.iter().zip(b_rows).map(|(product, b)| (product + b * (field.modulus() - 1u32)) * &values[0]);
    let expected = field.encode(&[expected.clone(), products.clone(), differences.collect()].concat());
    let reading = try_join_all([&a, &b, &c, &d].map(Vector::read::<u8>));
    let (actual, fits, fits_fewer) = try_join3(reading, is_inside(SIGNALS), is_inside(SIGNALS - 1)).await?;
    Ok(fits && !fits_fewer && field.encode(&field.decode(&actual.concat())?) == expected)
}
