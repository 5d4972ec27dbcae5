//! circom's `.wtns` file. Its values stay where they are, to go straight to the GPU.

use super::PairingCurve;
use super::container::{Container, malformed};
use super::zkey::Circuit;
use crate::error::Result;
use crate::gpu::{ByteSource, Part};

const SCALAR_BYTES: u64 = 32;

/// Plain, little-endian values.
pub(crate) struct Witness<'a> {
    pub(crate) values: Part<'a>,
    pub(crate) public_bytes: Vec<u8>,
}

impl<'a> Witness<'a> {
    pub(crate) fn parse(file: &'a dyn ByteSource, circuit: &Circuit) -> Result<Self> {
        let container = Container::open("wtns", file)?;
        let mut header = container.section(1)?;
        let (field, count) = (header.modulus()?, header.u32()?);
        if !circuit.curve.has_field("fr", &field) {
            let actual = PairingCurve::ALL
                .into_iter()
                .find(|curve| curve.has_field("fr", &field))
                .map_or("unknown", PairingCurve::name);
            let cause = format!("is for another curve ({actual}); expected the key's, {}", circuit.curve.name());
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
