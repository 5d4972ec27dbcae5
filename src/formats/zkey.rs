//! snarkjs's Groth16 `.zkey` file. Its bulk stays where it is, to go straight to the GPU.

use super::PairingCurve;
use super::container::{Container, malformed};
use crate::error::{Result, ensure};
use crate::gpu::{ByteSource, Part};

pub(crate) const COEFFICIENT_BYTES: u64 = 44;
/// Their values come back as numbers on the host, where wasm has little memory.
const MOST_PUBLIC_SIGNALS: u32 = 1 << 20;
/// Verification multiplies this many public signals by their points on the host, which takes about as
/// long as one more MSM would. Any others go to the GPU.
pub(crate) const HOST_PUBLIC_SIGNALS: u32 = 16;

#[derive(Clone, Copy)]
pub(crate) struct Circuit {
    pub(crate) curve: PairingCurve,
    /// The witness's length: the constant 1, the public signals, and then the private ones.
    pub(crate) signals: u32,
    pub(crate) public_signals: u32,
    pub(crate) rows: u32,
}

/// Points are affine, little-endian and in Montgomery form.
pub(crate) struct Key<'a> {
    pub(crate) circuit: Circuit,
    /// α, β in G1, β in G2, γ in G2, δ in G1 and δ in G2; then the first of the verifier's points.
    pub(crate) fixed_points: Vec<u8>,
    /// Section 3: a point for the constant 1, and one for each public signal.
    pub(crate) verifier_points: Part<'a>,
    pub(crate) coefficients: Part<'a>,
    /// A, B in G1, B in G2, C and H: sections 5 to 9.
    pub(crate) bases: Vec<Part<'a>>,
}

impl<'a> Key<'a> {
    pub(crate) fn parse(file: &'a dyn ByteSource) -> Result<Self> {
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
        let curve =
            PairingCurve::ALL.into_iter().find(|curve| curve.has_field("fp", &base) && curve.has_field("fr", &scalar));
        let curve = curve.ok_or_else(|| malformed("zkey", "is for an unknown curve; expected BN254 or BLS12-381"))?;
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
            circuit: Circuit { curve, signals, public_signals, rows },
            fixed_points,
            verifier_points,
            coefficients: coefficients.items(count, COEFFICIENT_BYTES)?,
            bases: bases.collect::<Result<_>>()?,
        })
    }
}
