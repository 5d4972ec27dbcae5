//! Field elements on the GPU, and their way there and back.

use std::fmt;

use primeshade_host::bytes::ByteSource;
use primeshade_host::{Result, ensure};

use super::elementwise::check_equal_lengths;
use super::{Endian, Field};
use crate::gpu::{Buffer, ByteSink, Chunking, Chunks, Conversion, Piece};
use crate::runner::Stage;
use crate::task::TaskOptions;

/// `u8`, `u32` or `u64`: what data may be held in. Only its bytes matter.
pub trait Word: bytemuck::Pod + Send + Sync + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u32 {}
    impl Sealed for u64 {}
}

impl Word for u8 {}
impl Word for u32 {}
impl Word for u64 {}

pub(crate) fn to_words<W: Word>(bytes: &[u8]) -> Vec<W> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// Field elements that stay on the GPU. Dropping a vector frees its memory.
///
/// Operations queue their work, change the vector in place and return at once. They fail only for
/// bad input, and then change nothing. A fault on the GPU fails the read that depends on it.
pub struct Vector {
    pub(crate) field: Field,
    /// Little-endian, whatever the field's byte order.
    pub(crate) chunks: Chunks,
}

impl Field {
    /// Copies elements in this field's encoding to the GPU.
    pub fn upload<W: Word>(&self, data: &[W]) -> Result<Vector> {
        self.upload_from(bytemuck::cast_slice::<W, u8>(data))
    }

    pub(crate) fn upload_from(&self, source: &(impl ByteSource + ?Sized)) -> Result<Vector> {
        let chunking = self.chunking(self.count_elements(source.byte_length())?)?;
        Ok(self.uploaded(Chunks { chunking, buffers: self.gpu.upload(source, &chunking.sizes())? }))
    }

    /// The time, programs and memory that [`Field::upload_borrowed`] needs.
    pub(crate) fn upload_stage(&self, source: &dyn ByteSource) -> Result<Stage> {
        let sizes = self.chunking(self.count_elements(source.byte_length())?)?.sizes();
        Ok(Stage::upload(source.byte_length()).dispatching(self.byte_order_program()).with_results(&sizes))
    }

    /// The `upload` stage of a long call, which borrows its input.
    pub(crate) async fn upload_borrowed(&self, source: &dyn ByteSource, task: &TaskOptions) -> Result<Vector> {
        let chunking = self.chunking(self.count_elements(source.byte_length())?)?;
        task.report("upload", 0.0);
        let report = &mut |piece: Piece<'_>| task.report("upload", piece.fraction);
        Ok(self
            .uploaded(Chunks { chunking, buffers: self.gpu.upload_borrowed(source, &chunking.sizes(), report).await? }))
    }

    /// Takes elements in this field's byte order.
    fn uploaded(&self, chunks: Chunks) -> Vector {
        if self.endian == Endian::Big {
            chunks.iter().for_each(|(buffer, count)| self.swap_bytes(buffer, count));
        }
        Vector { field: self.clone(), chunks }
    }

    /// A vector for queued commands to fill.
    pub(crate) fn allocate(&self, length: u64) -> Result<Vector> {
        Ok(Vector { field: self.clone(), chunks: Chunks::new(&self.gpu, self.chunking(length)?)? })
    }

    pub(crate) fn chunking(&self, length: u64) -> Result<Chunking> {
        Chunking::new(length, self.element_bytes(), self.gpu.limits())
    }

    pub(crate) fn count_elements(&self, bytes: u64) -> Result<u64> {
        let size = self.element_bytes();
        ensure!(
            bytes.is_multiple_of(size),
            InvalidInput,
            "the data has {bytes} bytes, which cuts an element; expected a multiple of {size}"
        );
        Ok(bytes / size)
    }
}

impl Vector {
    /// The count of elements.
    pub fn len(&self) -> usize {
        self.chunks.chunking.length as usize
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fails unless the operand has this length, and is in this field or its base field.
    pub(crate) fn check_operand(&self, operand: &Self) -> Result<()> {
        Field { degree: operand.field.degree.min(self.field.degree), ..self.field.clone() }
            .check_same(&operand.field)?;
        check_equal_lengths(self.len() as u64, operand.len() as u64)
    }

    /// A copy that changes independently.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { field: self.field.clone(), chunks: self.chunks.duplicate(&self.field.gpu)? })
    }

    /// The present contents, in the same buffers until either vector changes.
    pub(crate) fn share(&self) -> Self {
        Self { field: self.field.clone(), chunks: self.chunks.clone() }
    }

    /// Waits for the queued work, and gives the elements in the field's encoding.
    pub async fn read<W: Word>(&self) -> Result<Vec<W>> {
        let mut data = vec![W::zeroed(); self.chunks.chunking.bytes() as usize / size_of::<W>()];
        self.read_into(&mut data).await?;
        Ok(data)
    }

    /// Like [`Vector::read`], into a slice of exactly the vector's size.
    pub async fn read_into<W: Word>(&self, into: &mut [W]) -> Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(into);
        self.snapshot(bytes.len() as u64)?.drain(bytes).await
    }

    /// The present contents, for a reader with room for `bytes`.
    pub(crate) fn snapshot(&self, bytes: u64) -> Result<Self> {
        let expected = self.chunks.chunking.bytes();
        ensure!(bytes == expected, InvalidInput, "into has {bytes} bytes; expected {expected}, the vector's size");
        Ok(self.share())
    }

    /// Gives the sink the elements in the field's byte order.
    pub(crate) async fn drain(self, sink: &mut (impl ByteSink + ?Sized)) -> Result<()> {
        let Self { field, chunks } = self;
        let apply = |buffer: &Buffer, count| field.swap_bytes(buffer, count);
        let swap = Conversion { item_bytes: chunks.chunking.item_bytes, apply: &apply };
        field.gpu.read_converted(&chunks.into_parts(), (field.endian == Endian::Big).then_some(swap), sink).await
    }
}

impl fmt::Debug for Vector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Vector of {} elements of {:?}", self.len(), self.field)
    }
}
