//! Prime fields and extensions, vectors of their elements on the GPU, and element-wise operations.

mod arithmetic;
mod elementwise;
mod encoding;
mod extension;
mod kernels;
mod layout;
mod one_call;
mod prelude;
mod prime;
mod rearrange;
mod self_test;
mod square_root;
mod value;
mod vector;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;
use primeshade_host::{Result, ensure};

use crate::gpu::{Gpu, Program};
pub use primeshade_host::bytes::Endian;

pub(crate) use self::arithmetic::{Arithmetic, LIMB_BITS, Representation};
pub(crate) use self::elementwise::Binary;
#[cfg(test)]
pub(crate) use self::kernels::Elementwise;
pub(crate) use self::kernels::Operations;
pub(crate) use self::layout::ColumnGroup;
#[cfg(test)]
pub(crate) use self::layout::{Layout, Movement};
pub(crate) use self::prelude::{Multiplier, field_preludes, storage_prelude, with_balanced_limbs};
pub(crate) use self::prime::{Prime, digits_of, low_word, modulus_named};
#[cfg(test)]
pub(crate) use self::rearrange::{Pattern, Rearrangement};
pub(crate) use self::rearrange::{bit_reversed, count_rows};
pub(crate) use self::self_test::sample_values;
pub(crate) use self::square_root::{NonSquare, SquareRoots};
pub use self::value::Value;
pub(crate) use self::value::{Element, Plain, is_scalar};
pub(crate) use self::vector::to_words;
pub use self::vector::{Vector, Word};

/// How a field's elements are encoded, and which roots of unity its transforms use.
#[derive(Clone, Debug, Default)]
pub struct FieldOptions {
    endian: Endian,
    montgomery: bool,
    root: Option<BigUint>,
}

impl FieldOptions {
    /// Little-endian plain values, and the field's default root.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the order of an element's bytes.
    pub fn endian(self, endian: Endian) -> Self {
        Self { endian, ..self }
    }

    /// Sets whether the bytes hold x·R mod p in place of x, where R = 2^(8·byte length).
    pub fn montgomery(self, montgomery: bool) -> Self {
        Self { montgomery, ..self }
    }

    /// Sets the root of unity: a plain value of order 2^m. A transform of n rows uses root^(2^m / n).
    pub fn root(self, root: impl Into<BigUint>) -> Self {
        Self { root: Some(root.into()), ..self }
    }
}

/// A prime field or an [extension](Field::extension), with one encoding, on one context. Clones are cheap.
///
/// Every bit pattern is a valid input and stands for its residue. Every result is below the
/// modulus, except those of `neg_lazy`.
#[derive(Clone)]
pub struct Field {
    pub(crate) gpu: Gpu,
    pub(crate) prime: Arc<Prime>,
    /// The coefficients in an element.
    pub(crate) degree: u32,
    pub(crate) endian: Endian,
    pub(crate) montgomery: bool,
    /// The root of unity of order 2^i, for each i that the field's root allows.
    pub(crate) roots: Arc<[BigUint]>,
}

impl Field {
    pub(crate) fn new(gpu: Gpu, prime: Arc<Prime>, options: &FieldOptions) -> Result<Self> {
        let root = options.root.as_ref().unwrap_or(&prime.root);
        let one = BigUint::from(1u32);
        let squares = std::iter::successors(Some(root % &prime.modulus), |power| {
            (*power != one).then(|| prime.mul(power, power))
        });
        let mut roots: Vec<BigUint> = squares.take(prime.modulus.bits() as usize).collect();
        roots.reverse();
        ensure!(
            roots[0] == one,
            InvalidInput,
            "root is {root}, whose order is not a power of two; expected a root of unity such as {}",
            prime.root
        );
        Ok(Self { gpu, prime, degree: 1, endian: options.endian, montgomery: options.montgomery, roots: roots.into() })
    }

    /// With plain, little-endian values and the default root, as self-tests take it.
    pub(crate) fn plain(gpu: Gpu, prime: &Arc<Prime>) -> Self {
        Self::new(gpu, prime.clone(), &FieldOptions::new()).expect("the default root's order is a power of two")
    }

    /// The same for any arithmetic.
    pub(crate) fn for_self_test(gpu: Gpu, arithmetic: &Arithmetic) -> Self {
        Self { degree: arithmetic.degree, ..Self::plain(gpu, &arithmetic.prime) }
    }

    /// This field with plain, little-endian values.
    pub(crate) fn plain_twin(&self) -> Self {
        Self { endian: Endian::Little, montgomery: false, ..self.clone() }
    }

    pub(crate) fn arithmetic(&self) -> Arithmetic {
        Arithmetic { prime: self.prime.clone(), degree: self.degree }
    }

    /// The prime p.
    pub fn modulus(&self) -> &BigUint {
        &self.prime.modulus
    }

    /// The bytes of one element: the modulus's size, rounded up to whole 32-bit words, for each coefficient.
    pub fn byte_length(&self) -> usize {
        self.element_bytes() as usize
    }

    pub(crate) fn element_bytes(&self) -> u64 {
        u64::from(self.degree) * self.prime.byte_length()
    }

    /// The programs of the element-wise and data-moving kernels.
    pub(crate) fn vector_programs(&self) -> Vec<Program> {
        let mut programs: Vec<_> = Operations::of(self.degree).map(|operations| self.elementwise(operations)).collect();
        programs.extend((self.degree > 1).then(|| self.base().elementwise(Operations::Product)));
        programs.push(self.column_program());
        programs.extend(self.byte_order_program());
        programs
    }

    pub(crate) fn check_same(&self, other: &Self) -> Result<()> {
        ensure!(self.gpu == other.gpu, InvalidInput, "the operand belongs to another context; expected this one");
        let key = |field: &Self| (field.degree, field.endian, field.montgomery, field.roots.len());
        let is_same =
            self.modulus() == other.modulus() && key(self) == key(other) && self.roots.last() == other.roots.last();
        ensure!(is_same, InvalidInput, "the operand is in the field {other:?}; expected {self:?}");
        Ok(())
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endian = if self.endian == Endian::Big { "big" } else { "little" };
        let form = if self.montgomery { "Montgomery" } else { "plain" };
        write!(formatter, "{} ({endian}-endian, {form}", self.arithmetic().name())?;
        match self.roots.last().filter(|&root| *root != self.prime.root) {
            Some(root) => write!(formatter, ", root {root})"),
            None => write!(formatter, ")"),
        }
    }
}
