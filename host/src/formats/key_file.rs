//! A proving key's file, in any of its forms.

use super::container::{read_magic, section_of_file};
use super::key::{Form, Key};
use super::packed::{self, PackedReader};
use super::stream::{ByteStream, Cursor, without_waiting};
use super::zkey::KeyReader;
use super::{expanded, zkey};
use crate::bytes::ByteSource;
use crate::error::Result;

/// The reader that a file's first bytes call for.
pub enum KeyFile<'a> {
    Sections(KeyReader<'a>),
    Packed(PackedReader<'a>),
}

fn form_of(magic: &[u8; 4]) -> Option<Form> {
    match *magic {
        zkey::MAGIC => Some(Form::Zkey),
        packed::pieces::MAGIC => Some(Form::Packed),
        expanded::MAGIC => Some(Form::Expanded),
        _ => section_of_file(magic).map(|_| Form::SectionFiles),
    }
}

impl<'a> KeyFile<'a> {
    pub async fn open(stream: &'a mut dyn ByteStream) -> Result<Self> {
        let magic = read_magic("zkey", stream, |magic| form_of(magic).is_some()).await?;
        Ok(match form_of(&magic).expect("the magic was accepted") {
            Form::Packed => Self::Packed(PackedReader::open(stream).await?),
            form => Self::Sections(KeyReader::open(form, magic, stream).await?),
        })
    }

    /// Checks the form of the rest of the file, and passes over its bulk.
    pub async fn skim(self) -> Result<Key> {
        match self {
            Self::Sections(mut reader) => {
                while reader.next_bulk().await?.is_some() {}
                reader.finish()
            }
            Self::Packed(mut reader) => {
                reader.read_verifier_points().await?;
                reader.finish().await
            }
        }
    }

    /// Does that for a whole file in memory.
    pub fn parse(file: &dyn ByteSource) -> Result<Key> {
        without_waiting(async { KeyFile::open(&mut Cursor::whole(file)).await?.skim().await })
    }
}
