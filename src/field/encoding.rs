//! Conversions between plain values, stored ones and a kernel's.
//!
//! Data keeps the user's encoding, x·E with E = 1 or R. A kernel's `mul` divides by its own radix ρ, so its products
//! are right for x·ρ. One product with a factor from here takes a value from either form to the other.

use std::borrow::Cow;

use num_bigint::BigUint;
use primeshade_host::Result;

use super::{Endian, Field, Word};

impl Field {
    /// The residues of these plain values, in this field's encoding. In an extension they are the coefficients of each element
    /// in turn.
    pub fn encode(&self, values: &[BigUint]) -> Vec<u8> {
        let [factor, _] = self.encoding_factor();
        let size = self.prime.byte_length() as usize;
        let mut bytes = vec![0; values.len() * size];
        for (value, element) in values.iter().zip(bytes.chunks_mut(size)) {
            let stored = self.times(Cow::Borrowed(value), &factor);
            for (place, word) in element.as_chunks_mut().0.iter_mut().zip(stored.iter_u32_digits()) {
                *place = word.to_le_bytes();
            }
            if self.endian == Endian::Big {
                element.reverse();
            }
        }
        bytes
    }

    /// The plain, canonical values of data in this field's encoding. In an extension they are the coefficients of each
    /// element in turn.
    pub fn decode<W: Word>(&self, data: &[W]) -> Result<Vec<BigUint>> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        self.count_elements(bytes.len() as u64)?;
        let [_, inverse] = self.encoding_factor();
        let parse = if self.endian == Endian::Big { BigUint::from_bytes_be } else { BigUint::from_bytes_le };
        Ok(bytes
            .chunks(self.prime.byte_length() as usize)
            .map(|element| self.times(Cow::Owned(parse(element)), &inverse).into_owned())
            .collect())
    }

    /// A value times E or its inverse, modulo p. A plain value is usually reduced already, and then needs no work.
    fn times<'a>(&self, value: Cow<'a, BigUint>, factor: &BigUint) -> Cow<'a, BigUint> {
        if self.montgomery || *value >= self.prime.modulus { Cow::Owned(self.prime.mul(&value, factor)) } else { value }
    }

    /// The words of an element as it lies on the GPU.
    pub(crate) fn stored_words(&self, element: &[BigUint]) -> Vec<u32> {
        let arithmetic = self.arithmetic();
        arithmetic.words_of(&arithmetic.scale(element, &self.encoding_factor()[0]))
    }

    /// E and its inverse.
    pub(crate) fn encoding_factor(&self) -> [BigUint; 2] {
        if self.montgomery { self.prime.stored_radix.clone() } else { [1u32, 1].map(BigUint::from) }
    }

    /// ρ²/E, which takes a stored value to a kernel's form. It also turns the `mul` of two stored values into a stored one.
    pub(crate) fn load_factor(&self) -> Vec<u32> {
        self.prime.kernel_factor(&self.load_ratio())
    }

    /// E, which takes a value in a kernel's form to a stored one.
    pub(crate) fn store_factor(&self) -> Vec<u32> {
        self.encoding_factor()[0].to_u32_digits()
    }

    /// ρ/E, the ratio of a kernel's form to the stored one.
    pub(crate) fn load_ratio(&self) -> BigUint {
        self.prime.mul(&self.prime.kernel_radix[0], &self.encoding_factor()[1])
    }
}
