//! Number-theoretic transforms (NTTs) and low-degree extension.
//!
//! The method is Stockham's self-sorting form of Cooley and Tukey's fast Fourier transform, which needs no separate bit
//! reversal. `shaders/ntt/stockham.wgsl` describes its passes.

mod extension_coset;
mod plan;
mod radix16;
mod radix2;
mod self_test;
mod stage;
mod transform;

use futures_util::future::try_join_all;
use num_bigint::BigUint;
use primeshade_host::Result;

pub(crate) use self::plan::Engine;
pub(crate) use self::transform::{Kind, Transform};
use crate::field::{Field, Plain, Vector, Word};
use crate::gpu::Program;

/// The order of a matrix's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Row i is at index i.
    #[default]
    Natural,
    /// Row i is at the index whose bits are those of i, reversed.
    BitReversed,
}

/// The shape, coset and row orders of a transform.
#[derive(Clone, Debug)]
pub struct NttOptions {
    columns: u64,
    shift: Plain,
    input_order: Order,
    output_order: Order,
}

impl Default for NttOptions {
    fn default() -> Self {
        Self {
            columns: 1,
            shift: Plain::Scalar(1u32.into()),
            input_order: Order::Natural,
            output_order: Order::Natural,
        }
    }
}

impl NttOptions {
    /// One column, no shift, and natural order in and out.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the data as a row-major matrix of so many columns, each of which is transformed.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: columns as u64, ..self }
    }

    /// Puts the values on the coset shift·⟨ω⟩. The shift is a plain value, and not zero.
    pub fn shift(self, shift: impl Into<BigUint>) -> Self {
        self.plain_shift(Plain::Scalar(shift.into()))
    }

    /// Like [`NttOptions::shift`], with the coefficients of an extension's element.
    pub fn extension_shift(self, coefficients: Vec<BigUint>) -> Self {
        self.plain_shift(Plain::Coefficients(coefficients))
    }

    pub(crate) fn plain_shift(self, shift: Plain) -> Self {
        Self { shift, ..self }
    }

    /// Sets the order of the input's rows.
    pub fn input_order(self, input_order: Order) -> Self {
        Self { input_order, ..self }
    }

    /// Sets the order of the result's rows.
    pub fn output_order(self, output_order: Order) -> Self {
        Self { output_order, ..self }
    }
}

impl Vector {
    /// Turns n coefficients x into the values X\[k\] = Σ x\[j\]·(shift·ω^k)^j. n is a power of two.
    pub fn ntt(&mut self, options: &NttOptions) -> Result<&mut Self> {
        self.transform(Kind::Forward, options)
    }

    /// Undoes [`Vector::ntt`] with the same shift, 1/n included.
    pub fn intt(&mut self, options: &NttOptions) -> Result<&mut Self> {
        self.transform(Kind::Inverse, options)
    }

    /// Takes these as a polynomial's values on the subgroup of order n, and gives its values on shift
    /// times the subgroup of order n·2^log_blowup, as a new vector.
    pub fn lde(&self, log_blowup: u32, options: &NttOptions) -> Result<Self> {
        self.transformed(Kind::Extend { log_blowup }, options)
    }

    pub(crate) fn transformed(&self, kind: Kind, options: &NttOptions) -> Result<Self> {
        if let Some(shift) = options.shift_outside_base(&self.field)? {
            return self.transformed_on_extension_coset(kind, options, &shift);
        }
        let transform = Transform::new(&self.field, self.len() as u64, kind, options)?;
        Ok(Self { field: self.field.clone(), chunks: transform.run(&self.chunks, false)? })
    }

    pub(crate) fn transform(&mut self, kind: Kind, options: &NttOptions) -> Result<&mut Self> {
        match options.shift_outside_base(&self.field)? {
            Some(shift) => *self = self.transformed_on_extension_coset(kind, options, &shift)?,
            None => Transform::new(&self.field, self.len() as u64, kind, options)?.in_place(&mut self.chunks)?,
        }
        Ok(self)
    }
}

impl Field {
    /// [`Vector::ntt`] in one call.
    pub async fn ntt<W: Word>(&self, data: &[W], options: &NttOptions) -> Result<Vec<W>> {
        self.transformed(data, Kind::Forward, options).await
    }

    /// [`Vector::intt`] in one call.
    pub async fn intt<W: Word>(&self, data: &[W], options: &NttOptions) -> Result<Vec<W>> {
        self.transformed(data, Kind::Inverse, options).await
    }

    /// [`Vector::lde`] in one call.
    pub async fn lde<W: Word>(&self, data: &[W], log_blowup: u32, options: &NttOptions) -> Result<Vec<W>> {
        self.transformed(data, Kind::Extend { log_blowup }, options).await
    }

    async fn transformed<W: Word>(&self, data: &[W], kind: Kind, options: &NttOptions) -> Result<Vec<W>> {
        Transform::of_source(self, bytemuck::cast_slice::<W, u8>(data), kind, options)?.into_words().await
    }

    /// An optional warm-up: compiles the field's element-wise kernels and transforms, and waits until they pass their self-tests.
    pub async fn ready(&self) -> Result<()> {
        self.gpu.check()?;
        let transforms = [0, 32].map(|log_rows| self.transform_program(log_rows));
        try_join_all(transforms.into_iter().chain(self.vector_programs())).await.map(drop)
    }

    /// For transforms of 2^log_rows rows.
    pub(crate) fn transform_program(&self, log_rows: u32) -> Program {
        Engine::new(&self.prime, log_rows, self.gpu.limits()).program(self)
    }
}
