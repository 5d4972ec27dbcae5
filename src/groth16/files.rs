//! snarkjs's Groth16 `.zkey` and `.wtns` files. Their bulk stays where it is, to go straight to the GPU.

use num_bigint::BigUint;

use super::container::{Container, malformed};
use super::pairing::{FAMILIES, Family};
use crate::error::{Result, ensure};
use crate::field::modulus_named;
use crate::gpu::{ByteSource, Part};

pub(super) const COEFFICIENT_BYTES: u64 = 44;
const SCALAR_BYTES: u64 = 32;
/// Their values come back as numbers on the host, where wasm has little memory.
const MOST_PUBLIC_SIGNALS: u32 = 1 << 20;
/// Verification multiplies this many public signals by their points on the host, which takes about as
/// long as one more MSM would. Any others go to the GPU.
pub(super) const HOST_PUBLIC_SIGNALS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Circuit {
    pub(super) family: &'static Family,
    /// The witness's length: the constant 1, the public signals, and then the private ones.
    pub(super) signals: u32,
    pub(super) public_signals: u32,
    pub(super) rows: u32,
}

/// Points are affine, little-endian and in Montgomery form.
pub(super) struct Key<'a> {
    pub(super) circuit: Circuit,
    /// α, β in G1, β in G2, γ in G2, δ in G1 and δ in G2; then the first of the verifier's points.
    pub(super) fixed_points: Vec<u8>,
    /// Section 3: a point for the constant 1, and one for each public signal.
    pub(super) verifier_points: Part<'a>,
    pub(super) coefficients: Part<'a>,
    /// A, B in G1, B in G2, C and H: sections 5 to 9.
    pub(super) bases: Vec<Part<'a>>,
}

impl<'a> Key<'a> {
    pub(super) fn parse(file: &'a dyn ByteSource) -> Result<Self> {
        let container = Container::open("zkey", file)?;
        let other_protocol = match container.section(1)?.u32()? {
            1 => None,
            2 => Some("PLONK".into()),
            10 => Some("FFLONK".into()),
            number => Some(format!("protocol {number}")),
        };
        if let Some(protocol) = other_protocol {
            return Err(malformed("zkey", format_args!("is a key for {protocol}; expected one for Groth16")));
        }

        let mut header = container.section(2)?;
        let (base, scalar) = (header.modulus()?, header.modulus()?);
        let family = FAMILIES.iter().find(|family| is_field(&base, family, "fp") && is_field(&scalar, family, "fr"));
        let family = family.ok_or_else(|| malformed("zkey", "is for an unknown curve; expected BN254 or BLS12-381"))?;
        let (signals, public_signals, rows) = (header.u32()?, header.u32()?, header.u32()?);
        if public_signals >= signals || !rows.is_power_of_two() {
            let claim = format!("{public_signals} public signals of {signals}, and {rows} rows");
            return Err(malformed("zkey", format_args!("claims {claim}; expected fewer than all, and a power of two")));
        }

        let (g1, g2) = (2 * base.0, 4 * base.0);
        let mut fixed_points = header.bytes(3 * (g1 + g2))?;
        let verifier_points = container.section(3)?.items(public_signals + 1, g1)?;
        ensure!(
            public_signals <= MOST_PUBLIC_SIGNALS,
            TooLarge,
            "zkey has {public_signals} public signals; expected at most {MOST_PUBLIC_SIGNALS}"
        );
        let start = fixed_points.len();
        fixed_points.resize(start + g1 as usize * (1 + public_signals.min(HOST_PUBLIC_SIGNALS) as usize), 0);
        verifier_points.copy_to(0, &mut fixed_points[start..])?;

        let mut coefficients = container.section(4)?;
        let count = coefficients.u32()?;
        let shapes = [(signals, g1), (signals, g1), (signals, g2), (signals - public_signals - 1, g1), (rows, g1)];
        let bases = (5..).zip(shapes).map(|(number, (count, size))| container.section(number)?.items(count, size));
        Ok(Self {
            circuit: Circuit { family, signals, public_signals, rows },
            fixed_points,
            verifier_points,
            coefficients: coefficients.items(count, COEFFICIENT_BYTES)?,
            bases: bases.collect::<Result<_>>()?,
        })
    }
}

/// Plain, little-endian values.
pub(super) struct Witness<'a> {
    pub(super) values: Part<'a>,
    pub(super) public_bytes: Vec<u8>,
}

impl<'a> Witness<'a> {
    pub(super) fn parse(file: &'a dyn ByteSource, circuit: &Circuit) -> Result<Self> {
        let container = Container::open("wtns", file)?;
        let mut header = container.section(1)?;
        let (field, count) = (header.modulus()?, header.u32()?);
        if !is_field(&field, circuit.family, "fr") {
            let actual = FAMILIES.iter().find(|family| is_field(&field, family, "fr")).map_or("unknown", |it| it.name);
            let cause = format!("is for another curve ({actual}); expected the key's, {}", circuit.family.name);
            return Err(malformed("wtns", cause));
        }
        if count != circuit.signals {
            let cause = format!("has {count} values, so it is for another circuit; expected {}", circuit.signals);
            return Err(malformed("wtns", cause));
        }
        let values = container.section(2)?.items(count, SCALAR_BYTES)?;
        let mut public_bytes = vec![0; (u64::from(circuit.public_signals) * SCALAR_BYTES) as usize];
        values.copy_to(SCALAR_BYTES, &mut public_bytes)?;
        Ok(Self { values, public_bytes })
    }
}

fn is_field((bytes, modulus): &(u64, BigUint), family: &Family, suffix: &str) -> bool {
    modulus_named(&format!("{}.{suffix}", family.name)).as_ref() == Ok(modulus) && *bytes == modulus.bits().div_ceil(8)
}
