//! What a Groth16 proving key holds, in whichever form its file is. Its parts go by the numbers of a `.zkey`'s sections.
//!
//! Points are affine, little-endian and in Montgomery form. Infinity is all zero bytes.

use std::fmt::Display;

use super::container::{Fields, malformed};
use super::{PairingCurve, SCALAR_BYTES};
use crate::error::{Error, Limit, Result};

/// The size of one coefficient of the constraints: its matrix, its row and its signal as a word each, and then its
/// value.
pub const COEFFICIENT_BYTES: u64 = 12 + SCALAR_BYTES;
/// A proof's public signals are numbers on the host, where wasm has little memory.
pub(super) const MOST_PUBLIC_SIGNALS: u32 = 1 << 20;

pub const VERIFIER_POINTS: u32 = 3;
pub const COEFFICIENTS: u32 = 4;
/// The sections that hold the bases of a proof's four MSMs: A, B in G2, C and H.
pub const BASES: [u32; 4] = [5, 7, 8, 9];
pub const BASES_IN_G2: u32 = 7;

/// A value for each section, indexed by the section's number.
pub type BySection<T> = [Option<T>; 10];

/// The forms that a key's file can have. Each is known by its first four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// snarkjs's own, and the only one that it reads.
    Zkey,
    /// The same sections in a file each, one after another. ZK Email's fork of snarkjs writes these.
    SectionFiles,
    /// See [`packed`](super::packed).
    Packed,
    /// See [`expanded`](super::expanded).
    Expanded,
}

/// A key's curve and sizes.
#[derive(Clone, Copy, PartialEq)]
pub struct Circuit {
    pub curve: PairingCurve,
    /// The witness's length: the constant 1, the public signals, and then the private ones.
    pub signals: u32,
    pub public_signals: u32,
    pub rows: u32,
}

/// All of a key that the host needs.
#[derive(PartialEq)]
pub struct Key {
    pub form: Form,
    pub circuit: Circuit,
    pub coefficient_count: u32,
    /// α, β in G1, β in G2, γ in G2, δ in G1 and δ in G2.
    pub fixed_points: Vec<u8>,
    /// A point for the constant 1, and one for each public signal.
    pub verifier_points: Vec<u8>,
}

impl Form {
    /// What messages call the file.
    pub(super) fn ending(self) -> &'static str {
        if self == Self::Packed { "pkey" } else { "zkey" }
    }

    /// The error for a key whose form is right, and whose contents are not.
    pub fn damaged(self, cause: impl Display) -> Error {
        malformed(self.ending(), format_args!("is damaged: {cause}"))
    }

    pub fn damaged_in(self, section: u32, cause: impl Display) -> Error {
        malformed(self.ending(), format_args!("is damaged in section {section}: {cause}"))
    }

    pub fn coefficient_outside(self, index: u32) -> Error {
        self.damaged(format_args!("coefficient {index} lies outside the circuit"))
    }
}

impl Circuit {
    /// Reads the counts of signals, public signals and rows, and then the fixed points.
    pub(super) fn read(form: Form, curve: PairingCurve, header: &mut Fields<'_>) -> Result<(Self, Vec<u8>)> {
        let (signals, public_signals, rows) = (header.u32()?, header.u32()?, header.u32()?);
        if public_signals >= signals || !rows.is_power_of_two() {
            let claim = format!("{public_signals} public signals of {signals}, and {rows} rows");
            let cause = format_args!("claims {claim}; expected fewer than all, and a power of two");
            return Err(malformed(form.ending(), cause));
        }
        // A proof evaluates the rows on a coset, whose shift is a root of unity of twice their count.
        if rows.ilog2() >= curve.two_adicity() {
            return Err(malformed(form.ending(), format_args!("has {rows} rows, more than its field allows")));
        }
        Ok((Self { curve, signals, public_signals, rows }, header.take(9 * curve.g1_bytes())?.to_vec()))
    }

    pub(super) fn check_public_signals(&self) -> Result<()> {
        let count = self.public_signals;
        if count <= MOST_PUBLIC_SIGNALS {
            return Ok(());
        }
        let message = format!("zkey has {count} public signals; expected at most {MOST_PUBLIC_SIGNALS}");
        Err(Error::too_large(Some(Limit::File), message))
    }

    pub fn item_bytes(&self, section: u32) -> u64 {
        match section {
            COEFFICIENTS => COEFFICIENT_BYTES,
            BASES_IN_G2 => 2 * self.curve.g1_bytes(),
            _ => self.curve.g1_bytes(),
        }
    }

    pub(super) fn point_count(&self, section: u32) -> u32 {
        match section {
            VERIFIER_POINTS => self.public_signals + 1,
            8 => self.signals - self.public_signals - 1,
            9 => self.rows,
            _ => self.signals,
        }
    }

    pub(super) fn point_section_bytes(&self, section: u32) -> u64 {
        u64::from(self.point_count(section)) * self.item_bytes(section)
    }
}

impl Key {
    /// The count of a section's points or coefficients.
    pub fn item_count(&self, section: u32) -> u32 {
        if section == COEFFICIENTS { self.coefficient_count } else { self.circuit.point_count(section) }
    }

    /// The size of those items in a `.zkey`, which is also their size on the GPU.
    pub fn section_bytes(&self, section: u32) -> u64 {
        u64::from(self.item_count(section)) * self.circuit.item_bytes(section)
    }

    /// What [`Circuit::read`] reads.
    pub fn header_fields(&self) -> Vec<u8> {
        let Circuit { signals, public_signals, rows, .. } = self.circuit;
        [[signals, public_signals, rows].map(u32::to_le_bytes).as_flattened(), &self.fixed_points].concat()
    }
}
