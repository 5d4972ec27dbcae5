//! snarkjs's Groth16 `.zkey` file, and the other forms that have its sections. Its small sections come to the host, and
//! its bulk is left to the caller.

use super::PairingCurve;
use super::container::{Container, Fields, malformed};
use super::curve::is_modulus;
use super::key::{
    BASES, BySection, COEFFICIENT_BYTES, COEFFICIENTS, Circuit, Form, Key, MOST_PUBLIC_SIGNALS, VERIFIER_POINTS,
};
use super::stream::ByteStream;
use crate::bytes::Excerpt;
use crate::error::{Error, Result};

pub(super) const MAGIC: [u8; 4] = *b"zkey";
/// The size of a point in BLS12-381's G1, which is the larger.
const MOST_G1_BYTES: u64 = 96;
const MOST_HEADER_BYTES: u64 = 2048;

pub(super) const PROTOCOL: u32 = 1;
pub(super) const HEADER: u32 = 2;
/// The bases of B in G1. Only snarkjs's way of blinding needs them, so the reader passes over them, and only a `.zkey`
/// must have them.
const UNUSED_BASES: u32 = 6;
/// What the section [`PROTOCOL`] holds.
pub(super) const GROTH16: u32 = 1;

/// Reads a key's sections in the order that they come, and checks each as soon as the header allows.
pub struct KeyReader<'a> {
    pub form: Form,
    file: Container<'a>,
    is_groth16: bool,
    header: Option<Vec<u8>>,
    circuit: Option<Circuit>,
    fixed_points: Vec<u8>,
    verifier_points: Vec<u8>,
    /// The bytes of items in each of sections 3 to 9 so far.
    lengths: BySection<u64>,
}

impl<'a> KeyReader<'a> {
    /// Takes a stream whose magic has been read.
    pub(super) async fn open(form: Form, magic: [u8; 4], stream: &'a mut dyn ByteStream) -> Result<Self> {
        let (header, circuit, fixed_points, verifier_points, lengths) = Default::default();
        let file = Container::after_magic("zkey", magic, stream).await?;
        Ok(Self { form, file, is_groth16: false, header, circuit, fixed_points, verifier_points, lengths })
    }

    /// Reads on to the next section of bulk, which is the coefficients or a list of bases. Gives its number, and its
    /// length, which is a multiple of 4. The caller then reads its bytes.
    pub async fn next_bulk(&mut self) -> Result<Option<(u32, u64)>> {
        while let Some(section) = self.file.next_section(PROTOCOL..=9).await? {
            match section {
                PROTOCOL => self.read_protocol().await?,
                HEADER => self.header = Some(self.file.bytes(self.file.left().min(MOST_HEADER_BYTES)).await?),
                _ => match self.start_items(section).await {
                    Ok(length) if section == VERIFIER_POINTS => self.verifier_points = self.file.bytes(length).await?,
                    Ok(_) if section == UNUSED_BASES => {}
                    Ok(length) => return Ok(Some((section, length))),
                    Err(error) => return Err(self.likeliest_cause(error).await),
                },
            }
            // Another protocol's header has another form.
            if let Some(header) = self.header.take_if(|_| self.is_groth16) {
                self.parse_header(&header)?;
                (VERIFIER_POINTS..=9).try_for_each(|section| self.check_length(section))?;
            }
        }
        Ok(None)
    }

    /// The next bytes of that section. Takes a length of at most `PIECE_BYTES`.
    pub async fn read(&mut self, length: u64) -> Result<Excerpt<'_>> {
        self.file.read(length).await
    }

    pub fn finish(self) -> Result<Key> {
        let Self { form, file, fixed_points, verifier_points, .. } = self;
        file.check_found((PROTOCOL..=9).filter(|&section| section != UNUSED_BASES || form == Form::Zkey))?;
        let circuit = self.circuit.expect("the protocol and the header were found");
        let coefficient_count = (self.lengths[COEFFICIENTS as usize].unwrap_or(0) / COEFFICIENT_BYTES) as u32;
        Ok(Key { form, circuit, coefficient_count, fixed_points, verifier_points })
    }

    /// Known once the header has come, which is usually first.
    pub fn circuit(&self) -> Option<Circuit> {
        self.circuit
    }

    pub fn position(&self) -> u64 {
        self.file.position()
    }

    /// How much of the file is known to exist: all of a file in memory, and of a stream what has been read.
    pub fn seen_bytes(&self) -> u64 {
        self.file.known_length().unwrap_or(self.position())
    }

    /// The sizes of the sections of bases that have yet to begin.
    pub fn bases_to_come(&self) -> Vec<u64> {
        BASES.into_iter().filter_map(|section| self.bytes_to_come(section)).collect()
    }

    /// The size of a section of points, if that is known and the section has yet to begin.
    fn bytes_to_come(&self, section: u32) -> Option<u64> {
        Some(self.circuit?.point_section_bytes(section)).filter(|_| self.lengths[section as usize].is_none())
    }

    /// Roughly the file's length, for progress reports. A download's own headers cannot be trusted to give it.
    pub fn expected_length(&self) -> Option<u64> {
        self.file.known_length().or_else(|| {
            let usual_coefficients = 4 * u64::from(self.circuit?.rows) * COEFFICIENT_BYTES;
            let coefficients = if self.lengths[COEFFICIENTS as usize].is_some() { 0 } else { usual_coefficients };
            let unused = self.bytes_to_come(UNUSED_BASES).filter(|_| self.form != Form::Expanded);
            let bases = self.bases_to_come().into_iter().chain(unused).sum::<u64>();
            Some(self.position() + self.file.left() + coefficients + bases)
        })
    }

    async fn read_protocol(&mut self) -> Result<()> {
        let protocol = match self.file.u32().await? {
            GROTH16 => {
                self.is_groth16 = true;
                return Ok(());
            }
            2 => "PLONK".into(),
            10 => "FFLONK".into(),
            number => format!("protocol {number}"),
        };
        Err(malformed("zkey", format_args!("is a key for {protocol}; expected one for Groth16")))
    }

    fn parse_header(&mut self, bytes: &[u8]) -> Result<()> {
        let mut header = Fields::new("zkey", HEADER, bytes);
        let (base, scalar) = (header.modulus()?, header.modulus()?);
        let is_named = |curve: &PairingCurve| {
            is_modulus(&base, curve.base_modulus()) && is_modulus(&scalar, curve.scalar_modulus())
        };
        let curve = PairingCurve::ALL.into_iter().find(is_named);
        let curve = curve.ok_or_else(|| malformed("zkey", "is for an unknown curve; expected BN254 or BLS12-381"))?;
        let (circuit, fixed_points) = Circuit::read(self.form, curve, &mut header)?;
        (self.circuit, self.fixed_points) = (Some(circuit), fixed_points);
        Ok(())
    }

    /// Gives the bytes of the section's items.
    async fn start_items(&mut self, section: u32) -> Result<u64> {
        if section == COEFFICIENTS {
            let count = self.file.u32().await?;
            self.file.check_items(section, self.file.left(), count, COEFFICIENT_BYTES)?;
        }
        let length = self.file.left();
        self.lengths[section as usize] = Some(length);
        self.check_length(section)?;
        if !length.is_multiple_of(4) {
            return Err(malformed("zkey", format_args!("has {length} bytes in section {section}, which cuts a point")));
        }
        let most = u64::from(MOST_PUBLIC_SIGNALS + 1) * MOST_G1_BYTES;
        if section == VERIFIER_POINTS && length > most {
            return Err(malformed("zkey", format_args!("has {length} bytes in section 3; expected at most {most}")));
        }
        Ok(length)
    }

    /// The better error for a section that makes no sense. A PLONK key names its protocol only after such sections, so
    /// this reads on to see whether the key is for another protocol.
    async fn likeliest_cause(&mut self, error: Error) -> Error {
        if self.is_groth16 || !matches!(self.file.next_section(PROTOCOL..=PROTOCOL).await, Ok(Some(_))) {
            return error;
        }
        self.read_protocol().await.err().unwrap_or(error)
    }

    fn check_length(&self, section: u32) -> Result<()> {
        let known = self.circuit.zip(self.lengths[section as usize]).filter(|_| section != COEFFICIENTS);
        let Some((circuit, length)) = known else { return Ok(()) };
        self.file.check_items(section, length, circuit.point_count(section), circuit.item_bytes(section))?;
        if section == VERIFIER_POINTS { circuit.check_public_signals() } else { Ok(()) }
    }
}
