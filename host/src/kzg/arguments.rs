//! Checks on the bytes that callers give, and their values on the host. All are big-endian.

use std::fmt::{self, Display};

use ark_bls12_381::Fr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInt, BigInteger, PrimeField};
use num_bigint::BigUint;

use super::{BLOB_BYTES, CELL_BYTES, CELLS, ELEMENT_BYTES, G1_NAME, POINT_BYTES};
use crate::curve::configs::bls12_381::{G1Affine, G2Affine};
use crate::curve::membership::Membership;
use crate::curve::points::reduced_element;
use crate::curve::record::Record;
use crate::curve::refusal::Refusal;
use crate::error::{Result, ensure};

/// An item of a list, for messages.
pub struct Item(pub &'static str, pub usize);

impl Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]", self.0, self.1)
    }
}

pub fn check_length(name: &dyn Display, bytes: &[u8], expected: usize) -> Result<()> {
    ensure!(bytes.len() == expected, InvalidInput, "{name} has {} bytes; expected {expected}", bytes.len());
    Ok(())
}

/// Fails unless some lists are equally long. Takes each one's name and length.
pub fn check_equal_counts(lists: &[(&str, usize)]) -> Result<()> {
    let (first, expected) = lists[0];
    for &(name, count) in lists {
        ensure!(count == expected, InvalidInput, "there are {expected} {first} and {count} {name}; expected as many");
    }
    Ok(())
}

pub fn check_elements(name: &dyn Display, bytes: &[u8], length: usize) -> Result<()> {
    check_length(name, bytes, length)?;
    let order = Fr::MODULUS.to_bytes_be();
    // The first byte nearly always decides, and spares the call that compares two slices.
    let is_unreduced = |element: &[u8]| element[0] >= order[0] && *element >= *order;
    let unreduced = bytes.chunks(ELEMENT_BYTES).position(is_unreduced).map(|index| match length {
        ELEMENT_BYTES => name.to_string(),
        _ => format!("element {index} of {name}"),
    });
    let expected = "a big-endian value below r, the order of BLS12-381";
    ensure!(unreduced.is_none(), InvalidInput, "{} is r or more; expected {expected}", unreduced.unwrap_or_default());
    Ok(())
}

pub fn check_blob(name: &dyn Display, blob: &[u8]) -> Result<()> {
    check_elements(name, blob, BLOB_BYTES)
}

pub fn check_cells(indices: &[u64], cells: &[&[u8]]) -> Result<()> {
    check_equal_counts(&[("cell indices", indices.len()), ("cells", cells.len())])?;
    for (place, (&index, cell)) in indices.iter().zip(cells).enumerate() {
        ensure!(index < CELLS as u64, InvalidInput, "cellIndices[{place}] is {index}; expected less than {CELLS}");
        check_elements(&Item("cells", place), cell, CELL_BYTES)?;
    }
    Ok(())
}

pub fn element(name: &str, bytes: &[u8]) -> Result<BigUint> {
    check_elements(&name, bytes, ELEMENT_BYTES).map(|()| BigUint::from_bytes_be(bytes))
}

/// The words of an element, lowest first.
pub fn words_of(element: &[u8]) -> BigInt<4> {
    BigInt([24, 16, 8, 0].map(|start| u64::from_be(bytemuck::pod_read_unaligned(&element[start..][..8]))))
}

pub fn g1_point(name: &dyn Display, bytes: &[u8]) -> Result<G1Affine> {
    check_length(name, bytes, POINT_BYTES)?;
    point(name, G1_NAME, bytes)
}

/// Takes the right count of bytes.
pub fn g2_point(name: &dyn Display, bytes: &[u8]) -> Result<G2Affine> {
    point(name, "bls12_381.g2", bytes)
}

/// A point of the subgroup, from Zcash's compressed form. Takes the right count of bytes.
fn point<C: Membership>(name: &dyn Display, curve: &str, bytes: &[u8]) -> Result<Affine<C>> {
    let record = Record::named(curve)?;
    decompressed(bytes).map_err(|refusal| refusal.of(&name.to_string(), record))
}

fn decompressed<C: Membership>(bytes: &[u8]) -> Result<Affine<C>, Refusal> {
    let mut x = bytes.to_vec();
    x[0] &= 0x1f;
    let has_larger_y = match bytes[0] >> 5 {
        0b110 if x.iter().all(|&byte| byte == 0) => return Ok(Affine::identity()),
        0b100 => false,
        0b101 => true,
        _ => return Err(Refusal::ImpossibleFlags),
    };
    let parts: Vec<BigUint> = x.rchunks(POINT_BYTES).map(BigUint::from_bytes_be).collect();
    let x = reduced_element(&parts).ok_or(Refusal::UnreducedX)?;
    let point = Affine::<C>::get_point_from_x_unchecked(x, has_larger_y).ok_or(Refusal::XWithoutPoint)?;
    if C::is_in_subgroup(point) { Ok(point) } else { Err(Refusal::OutsideSubgroup) }
}
