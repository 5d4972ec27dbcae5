//! The prime field of a proof: the host's arithmetic in it, and its data on the GPU.
//!
//! A proof converts a weight for each column to the multiplier's form, which is too many products for `BigUint`.

use std::sync::Arc;

use primeshade_host::{Result, ensure};

use crate::field::{Arithmetic, Field, Multiplier, Prime};
use crate::gpu::{Buffer, Chunking, Chunks, Gpu, Matrix, Prelude, Target, wgsl};
use crate::stark::config::Config;

/// An element of the field's extension: its plain coefficients, lowest first, and zeros beyond the extension's degree.
pub type Challenge = [u64; 4];

/// Kernels index a matrix's values in 32 bits, and add two such indices.
const MOST_MATRIX_VALUES: u64 = 1 << 31;

/// Goldilocks, BabyBear or KoalaBear. All values are plain and canonical.
#[derive(Clone)]
pub(super) struct ProofField {
    pub(super) base: Field,
    pub(super) modulus: u64,
    pub(super) generator: u64,
    /// Of the extension.
    pub(super) degree: u32,
    /// ρ, by which a kernel's `mul` divides.
    pub(super) radix: u64,
}

/// The extension's interface, with what the scheme's kernels share.
pub(super) fn scheme_prelude(prime: &Arc<Prime>, target: Target) -> Prelude {
    let degree = prime.extension.expect("a proof's field has an extension").degree;
    let mut preludes = Arithmetic { prime: prime.clone(), degree }.preludes(Multiplier::Unrolled, target);
    let exponent = narrow(&prime.modulus) - 2;
    let prelude = preludes.remove(0).array("INVERSE_EXPONENT", &[exponent as u32, (exponent >> 32) as u32]);
    prelude.line(wgsl!("stark/scheme/domain"))
}

/// The low `bits` bits of a value, in reverse.
pub(super) fn reversed(value: u32, bits: u32) -> u32 {
    value.reverse_bits().unbounded_shr(32 - bits)
}

fn narrow(value: &num_bigint::BigUint) -> u64 {
    value.try_into().expect("a proof's field fits 64 bits")
}

impl ProofField {
    /// Takes a prime field with plain, little-endian values.
    pub(super) fn new(base: Field) -> Result<Self> {
        let (prime, generator) = (&base.prime, Config::of(&base.prime)?.generator.into());
        let extension = prime.extension.expect("a field with commitments has an extension");
        let (modulus, radix) = (narrow(&prime.modulus), narrow(&prime.kernel_radix[0]));
        Ok(Self { base, modulus, generator, degree: extension.degree, radix })
    }

    pub(super) fn for_self_test(gpu: Gpu, prime: &Arc<Prime>) -> Result<Self> {
        Self::new(Field::plain(gpu, prime))
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.base.gpu
    }

    pub(super) fn prime(&self) -> Arc<Prime> {
        self.base.prime.clone()
    }

    pub(super) fn value_bytes(&self) -> u64 {
        self.base.element_bytes()
    }

    /// A rough count of the 32-bit operations in so many products in the prime field, with their sums.
    pub(super) fn work(&self, products: u32) -> u64 {
        u64::from(products.max(1)) * (self.base.prime.multiplication_work() + 20)
    }

    /// The root of unity of order 2^log_order.
    pub(super) fn root(&self, log_order: u32) -> u64 {
        narrow(&self.base.roots[log_order as usize])
    }

    pub(super) fn add(&self, a: u64, b: u64) -> u64 {
        self.sub(a, self.modulus - b)
    }

    /// Also takes b = p.
    pub(super) fn sub(&self, a: u64, b: u64) -> u64 {
        a.checked_sub(b).unwrap_or_else(|| self.modulus - (b - a))
    }

    pub(super) fn mul(&self, a: u64, b: u64) -> u64 {
        if self.base.prime.words == 1 {
            return a * b % self.modulus;
        }
        // Wasm divides 128 bits slowly. In Goldilocks, 2^64 ≡ 2^32 − 1 and 2^96 ≡ −1.
        let product = u128::from(a) * u128::from(b);
        let (low, third_word, top_word) = (product as u64, u64::from((product >> 64) as u32), (product >> 96) as u64);
        let low = low.checked_sub(self.modulus).unwrap_or(low);
        self.add(self.sub(low, top_word), third_word * u64::from(u32::MAX))
    }

    pub(super) fn pow(&self, base: u64, exponent: impl Into<u64>) -> u64 {
        let exponent = exponent.into();
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let square = self.mul(power, power);
            if exponent >> bit & 1 == 1 { self.mul(square, base) } else { square }
        })
    }

    /// Zero for zero.
    pub(super) fn inverse(&self, value: u64) -> u64 {
        self.pow(value, self.modulus - 2)
    }

    pub(super) fn scale(&self, a: Challenge, scalar: u64) -> Challenge {
        a.map(|coefficient| self.mul(coefficient, scalar))
    }

    /// Values as they lie in a buffer.
    pub(super) fn words(&self, values: impl IntoIterator<Item = u64>) -> impl Iterator<Item = u32> {
        let count = self.base.prime.words as usize;
        values.into_iter().flat_map(move |value| [value as u32, (value >> 32) as u32].into_iter().take(count))
    }

    /// The four words of a plain element of the extension.
    pub(super) fn lane(&self, element: Challenge) -> [u32; 4] {
        let mut words = self.words(element);
        [0; 4].map(|_| words.next().expect("four coefficients have four words or more"))
    }

    /// The parameter by which a kernel multiplies by this element.
    pub(super) fn extension_factor(&self, element: Challenge) -> [u32; 4] {
        self.lane(self.scale(element, self.radix))
    }

    pub(super) fn factor(&self, scalar: u64) -> [u32; 4] {
        self.extension_factor([scalar, 0, 0, 0])
    }

    pub(super) fn values_of(&self, bytes: &[u8]) -> Vec<u64> {
        let value = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)) % self.modulus;
        bytes.chunks(self.value_bytes() as usize).map(value).collect()
    }

    pub(super) async fn read_values(&self, parts: &[(Buffer, u64)]) -> Result<Vec<u64>> {
        let mut bytes = vec![0; parts.iter().map(|(_, size)| *size as usize).sum()];
        self.gpu().read(parts, bytes.as_mut_slice()).await?;
        Ok(self.values_of(&bytes))
    }

    pub(super) async fn read_matrix(&self, matrix: &Matrix) -> Result<Vec<u64>> {
        self.read_values(&matrix.chunks().clone().into_parts()).await
    }

    /// Takes coefficients in turn.
    pub(super) fn challenges(&self, values: &[u64]) -> Vec<Challenge> {
        let padded = |element: &[u64]| std::array::from_fn(|place| element.get(place).copied().unwrap_or(0));
        values.chunks(self.degree as usize).map(padded).collect()
    }

    /// Fails unless each value is below the modulus.
    pub(super) fn check_canonical(&self, what: &str, values: &[u64]) -> Result<()> {
        let (most, modulus) = (values.iter().copied().max().unwrap_or(0), self.modulus);
        ensure!(most < modulus, InvalidInput, "{most} is among {what}; expected less than the modulus, {modulus}");
        Ok(())
    }

    /// Fails unless something of this size fits one binding.
    pub(super) fn check_fits(&self, what: &str, bytes: u64) -> Result<()> {
        let most = self.gpu().limits().binding_bytes();
        ensure!(
            bytes <= most,
            TooLarge,
            "{what} would take {bytes} bytes; expected at most {most}, the size of a storage binding"
        );
        Ok(())
    }

    pub(super) fn upload_table(&self, what: &str, words: &[u32]) -> Result<Buffer> {
        self.check_fits(what, 4 * words.len() as u64)?;
        self.gpu().upload_words(words)
    }

    /// Each buffer has a power of two of rows. So an aligned batch of rows lies in one buffer of every matrix, if it is no
    /// longer than any of theirs.
    pub(super) fn chunking(&self, rows: u32, columns: u32) -> Result<Chunking> {
        let (item_bytes, values) = (self.value_bytes(), u64::from(rows) * u64::from(columns));
        ensure!(
            values < MOST_MATRIX_VALUES,
            TooLarge,
            "the proof would commit to {rows} rows of {columns} values; expected fewer than 2^31 values in a matrix"
        );
        self.check_fits("one row", u64::from(columns) * item_bytes)?;
        let fitting_rows = self.gpu().limits().binding_bytes() / item_bytes / u64::from(columns);
        Ok(Chunking { length: values as u32, item_bytes, per_chunk: columns << fitting_rows.ilog2() })
    }

    /// A matrix for queued commands to fill.
    pub(super) fn allocate(&self, rows: u32, columns: u32) -> Result<Matrix> {
        Ok(Matrix::new(Chunks::new(self.gpu(), self.chunking(rows, columns)?)?, columns))
    }
}

#[test]
fn products_are_right_at_every_word_boundary() {
    let context = pollster::block_on(crate::Context::new(&crate::ContextOptions::new())).unwrap();
    for name in ["goldilocks", "babybear", "koalabear"] {
        let field = ProofField::new(context.field(name, &crate::FieldOptions::new()).unwrap()).unwrap();
        let near_powers = (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        let values: Vec<u64> = near_powers
            .filter(|&value| value < field.modulus)
            .flat_map(|value| [value, field.modulus - 1 - value])
            .collect();
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            assert_eq!(
                u128::from(field.mul(a, b)),
                u128::from(a) * u128::from(b) % u128::from(field.modulus),
                "{a}·{b}"
            );
        }
    }
}
