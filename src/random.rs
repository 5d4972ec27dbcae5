//! The platform's secure random generator.

use crate::error::{Error, ErrorCode, Result};

pub(crate) fn random_bytes(length: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    let missing = |cause| Error::new(ErrorCode::Unsupported, format!("there is no secure random generator: {cause}"));
    getrandom::fill(&mut bytes).map_err(missing)?;
    Ok(bytes)
}
