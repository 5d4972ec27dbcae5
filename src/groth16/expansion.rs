//! A key from the GPU, in [the expanded form](primeshade_host::formats::expanded) that a cache keeps.

use primeshade_host::Result;
use primeshade_host::bytes::PIECE_BYTES;
use primeshade_host::formats::expanded::{file_start, section_start};
use primeshade_host::formats::key::{BASES, COEFFICIENTS};

use super::Prover;
use crate::gpu::{Chunking, Chunks, Gpu};
use crate::{Field, Vector};

type Write<'a> = &'a mut dyn FnMut(&[u8]);

impl Prover {
    /// Gives the file's bytes to `write`, a little at a time. Proofs may go on meanwhile.
    pub(crate) async fn write_expanded(&self, write: Write<'_>) -> Result<()> {
        let gpu = &self.field.gpu;
        write(&file_start(&self.key));
        write(&section_start(&self.key, COEFFICIENTS));
        write_array(gpu, &self.constraints.coefficients, None, write).await?;
        for (section, bases) in BASES.into_iter().zip(&self.bases) {
            // The next visit will need this kernel, and compiling it now leaves it in the browser's cache of shaders.
            bases.curve.import_program().start();
            write(&section_start(&self.key, section));
            write_array(gpu, &bases.chunks, Some(&bases.curve.base), write).await?;
        }
        Ok(())
    }
}

/// If the array holds coordinates, they go from the multiplier's Montgomery form to the encoding of their field.
async fn write_array(gpu: &Gpu, array: &Chunks, coordinates: Option<&Field>, write: Write<'_>) -> Result<()> {
    let Chunking { length, item_bytes, .. } = array.chunking;
    let mut start = 0;
    while start < length {
        // Under a budget, a proof counts on all the memory that was spare as it began.
        let _turn = gpu.memory().take_turn().await;
        let ((buffer, first), left_in_buffer) = array.locate(start);
        let count = left_in_buffer.min((PIECE_BYTES / item_bytes) as u32);
        let copy = Chunks::new(gpu, Chunking { length: count, ..array.chunking })?;
        let offset = u64::from(first) * item_bytes;
        gpu.queue().copy_range(buffer, offset..offset + copy.chunking.bytes(), &copy.buffers[0], 0);
        write(&match coordinates {
            None => copy.into_words::<u8>(gpu).await?,
            Some(field) => {
                let mut values = Vector { field: field.clone(), chunks: copy.with_item_bytes(field.element_bytes()) };
                let ratio = field.prime.mul(&field.encoding_factor()[0], &field.prime.kernel_radix[1]);
                values.scale(&ratio)?.read().await?
            }
        });
        start += count;
    }
    Ok(())
}
