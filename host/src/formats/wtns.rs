//! circom's `.wtns` file. Its values stay where they are, to go straight to the GPU.

use super::container::{Container, Fields, malformed};
use super::curve::is_modulus;
use super::key::Circuit;
use super::stream::{Cursor, without_waiting};
use super::{PairingCurve, SCALAR_BYTES};
use crate::bytes::{ByteSource, Excerpt};
use crate::error::Result;

const HEADER: u32 = 1;
const VALUES: u32 = 2;
const MOST_HEADER_BYTES: u64 = 512;

/// Plain, little-endian values.
pub struct Witness<'a> {
    pub values: Excerpt<'a>,
    pub public_bytes: Vec<u8>,
}

impl<'a> Witness<'a> {
    pub fn parse(file: &'a dyn ByteSource, circuit: &Circuit) -> Result<Self> {
        let values = without_waiting(find_values(file, circuit))?;
        let mut public_bytes = vec![0; (u64::from(circuit.public_signals) * SCALAR_BYTES) as usize];
        values.copy_to(SCALAR_BYTES, &mut public_bytes)?;
        Ok(Self { values, public_bytes })
    }
}

async fn find_values<'a>(file: &'a dyn ByteSource, circuit: &Circuit) -> Result<Excerpt<'a>> {
    let mut stream = Cursor::whole(file);
    let (mut container, mut values) = (Container::open("wtns", &mut stream).await?, 0..0);
    while let Some(section) = container.next_section(HEADER..=VALUES).await? {
        match section {
            HEADER => check_header(&container.bytes(container.left().min(MOST_HEADER_BYTES)).await?, circuit)?,
            _ => values = container.position()..container.position() + container.left(),
        }
    }
    container.check_found(HEADER..=VALUES)?;
    container.check_items(VALUES, values.end - values.start, circuit.signals, SCALAR_BYTES)?;
    Ok(Excerpt::new(file, values))
}

fn check_header(bytes: &[u8], circuit: &Circuit) -> Result<()> {
    let mut header = Fields::new("wtns", HEADER, bytes);
    let (field, count) = (header.modulus()?, header.u32()?);
    let curve = PairingCurve::ALL.into_iter().find(|curve| is_modulus(&field, curve.scalar_modulus()));
    if curve != Some(circuit.curve) {
        let (actual, expected) = (curve.map_or("unknown", PairingCurve::name), circuit.curve.name());
        return Err(malformed("wtns", format_args!("is for another curve ({actual}); expected the key's, {expected}")));
    }
    if count != circuit.signals {
        let cause = format!("has {count} values, so it is for another circuit; expected {}", circuit.signals);
        return Err(malformed("wtns", cause));
    }
    Ok(())
}
