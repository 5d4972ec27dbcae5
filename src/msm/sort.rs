//! Sorts scalars' signed digits into buckets. These kernels serve every curve.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use num_bigint::{BigInt, BigUint};
use primeshade_host::Result;

use super::plan::{COUNTS_PER_THREAD, Plan, Shape};
use super::scratch::Scratch;
use crate::curve::SCALAR_BYTES;
use crate::field::modulus_named;
use crate::gpu::{Buffer, Chunking, Chunks, Family, Gpu, Kernel, Prelude, Target, kernels};

#[derive(PartialEq)]
pub(crate) struct Sorting;

impl Family for Sorting {
    fn subject(&self) -> String {
        "the sorting of digits".into()
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::msm::SCALARS, &kernels::msm::SORT, &kernels::msm::SCAN]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![Prelude::new(target.limits.workgroup_size())]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async move { Ok(try_join(sorts_known_digits(&gpu), scans_known_counts(&gpu)).await? == (true, true)) }.boxed()
    }
}

/// A counting sort of some digits of some scalars, which lie in a row-major matrix.
#[derive(Clone, Copy)]
pub(super) struct Sort<'a> {
    pub(super) scalars: &'a Chunks,
    pub(super) matrix_columns: u32,
    pub(super) first_row: u32,
    pub(super) first_column: u32,
    pub(super) first_window: u32,
    /// How far each column's bases lie after those of the one before: zero if all have the same.
    pub(super) column_stride: u32,
    /// Cut down to this sort's own rows and columns.
    pub(super) plan: Plan,
}

/// A buffer of bases with the place of the first, and the bytes in one.
type BasesToSkip<'a> = ((&'a Buffer, u32), u64);

impl<'a> Sort<'a> {
    /// Of a whole matrix, from its first window.
    pub(super) fn whole(scalars: &'a Chunks, plan: Plan) -> Self {
        let matrix_columns = plan.shape.columns;
        Self { scalars, matrix_columns, first_row: 0, first_column: 0, first_window: 0, column_stride: 0, plan }
    }

    /// If this sort is the other with more rows in front, their count.
    pub(super) fn rows_before(&self, other: &Self) -> Option<u32> {
        let skipped = other.first_row.checked_sub(self.first_row)?;
        let widened = Plan { shape: Shape { rows: other.plan.shape.rows + skipped, ..other.plan.shape }, ..other.plan };
        let place =
            |sort: &Self| (std::ptr::from_ref(sort.scalars), sort.first_column, sort.first_window, sort.column_stride);
        // A sort of only some windows is followed by one that reuses its magnitudes, so it cannot be left out.
        (place(self) == place(other) && self.plan == widened && widened.windows == widened.all_windows())
            .then_some(skipped)
    }

    /// Leaves each cursor at its bucket's end. It makes no entries for those of the bases that are infinity.
    pub(super) fn queue(&self, gpu: &Gpu, order: &BigUint, bases: Option<BasesToSkip<'_>>, scratch: &Scratch<Buffer>) {
        let (Plan { shape, piece_bits, window_bits, windows, rounds, .. }, program) = (self.plan, gpu.program(Sorting));
        let pass = |is_placing: bool| {
            let arguments = kernels::msm::Sort {
                rows: shape.rows,
                columns: shape.columns,
                copies: shape.copies,
                column_stride: self.column_stride,
                piece_bits,
                window_bits,
                first_window: self.first_window,
                windows,
                is_placing: is_placing.into(),
                magnitudes: &scratch.magnitudes,
                cursors: &scratch.cursors,
                entries: &scratch.entries,
            };
            gpu.dispatch(&program, arguments).threads(self.plan.entries() as u32, 300);
        };
        gpu.queue().clear(&scratch.cursors, 4 * u64::from(self.plan.buckets()));
        if rounds > 0 {
            gpu.queue().clear(&scratch.entries, 4 * self.plan.points_after(0));
        }
        // Later windows of the same scalars find their magnitudes still there.
        if self.first_window == 0 {
            self.make_magnitudes(gpu, order, bases, &scratch.magnitudes);
        }
        pass(false);
        let alignment = 1 << self.plan.aligned_rounds();
        prefix_sum(gpu, [&scratch.cursors, &scratch.tile_totals], self.plan.buckets(), COUNTS_PER_THREAD, alignment);
        pass(true);
    }

    fn make_magnitudes(&self, gpu: &Gpu, order: &BigUint, bases: Option<BasesToSkip<'_>>, magnitudes: &Buffer) {
        let (Shape { rows, columns, copies }, program) = (self.plan.shape, gpu.program(Sorting));
        let row_of = |index: u32| (index / self.matrix_columns).saturating_sub(self.first_row).min(rows - 1);
        let wanted = self.first_row * self.matrix_columns..(self.first_row + rows) * self.matrix_columns;
        let (first_base, base_size) =
            bases.map_or((0, 0), |((_, first), point_bytes)| (first, (point_bytes / 16) as u32));
        let chunks = self.scalars.buffers.iter().zip(self.scalars.chunking.spans());
        for (chunk, (start, length)) in
            chunks.filter(|(_, (start, length))| *start < wanted.end && start + length > wanted.start)
        {
            let count = (row_of(start + length - 1) + 1 - row_of(start)) * columns;
            let arguments = kernels::msm::Scalars {
                rows,
                columns,
                matrix_columns: self.matrix_columns,
                first_scalar: wanted.start + self.first_column,
                chunk_start: start,
                chunk_length: length,
                first_row: row_of(start),
                count,
                order: &order.to_u32_digits(),
                first_base: first_base * base_size,
                base_stride: copies * base_size,
                base_size,
                scalars: chunk,
                magnitudes,
                bases: bases.map(|((buffer, _), _)| buffer),
            };
            gpu.dispatch(&program, arguments).threads(count, 1000);
        }
    }
}

/// Queues the exclusive prefix sum of the first words of `values`, each rounded up to a multiple of `alignment`.
/// `tile_totals` has a word for each workgroup.
fn prefix_sum(gpu: &Gpu, [values, tile_totals]: [&Buffer; 2], count: u32, per_thread: u32, alignment: u32) {
    let (program, workgroup_size) = (gpu.program(Sorting), gpu.limits().workgroup_size());
    for is_scanning in [false, true] {
        let arguments =
            kernels::msm::Scan { count, per_thread, is_scanning: is_scanning.into(), alignment, values, tile_totals };
        gpu.dispatch(&program, arguments)
            .groups(count.div_ceil(workgroup_size * per_thread), 1000 * u64::from(workgroup_size));
    }
}

/// A base's entries, each weighted by its copy, window and bucket, must add up to its scalar. The scalars are the
/// second and third columns of a matrix in two chunks. Everything fits 512 bytes.
async fn sorts_known_digits(gpu: &Gpu) -> Result<bool> {
    const POINT_BYTES: usize = 64;
    const SHAPE: Shape = Shape { rows: 3, columns: 2, copies: 2 };
    const PLAN: Plan = Plan {
        shape: SHAPE,
        piece_bits: 127,
        window_bits: 2,
        windows: 8,
        rounds: 1,
        filling_threads: 1,
        most_slices: 1,
    };
    let order = modulus_named("bn254.fr")?;
    // Two that share buckets, one that is negated, one that is far from reduced, and two for a base at infinity.
    let full = BigUint::from(3u32).pow(159);
    let scalars = [full.clone(), &order - (&full >> 9), full.clone(), BigUint::from(7u32).pow(91), full.clone(), full];
    let padded = |scalar: &BigUint| scalar.to_bytes_le().into_iter().chain([0; 32]).take(SCALAR_BYTES as usize);
    let matrix: Vec<u8> = scalars.chunks(2).flat_map(|row| [&order, &row[0], &row[1]]).flat_map(padded).collect();
    let chunking = Chunking { length: 9, item_bytes: SCALAR_BYTES, per_chunk: 5 };
    let matrix = Chunks { chunking, buffers: gpu.upload(matrix.as_slice(), &chunking.sizes())? };
    let mut bases = [0u8; 6 * POINT_BYTES];
    (bases[1], bases[3 * POINT_BYTES - 1]) = (1, 1);
    let bases = gpu.upload(bases.as_slice(), &[bases.len() as u64])?;
    let scratch = Scratch::from_array([512; 7]).allocate(gpu)?;

    let mut parts = Vec::new();
    for first_window in (0..PLAN.all_windows()).step_by(PLAN.windows as usize) {
        let sort = Sort { matrix_columns: 3, first_column: 1, first_window, ..Sort::whole(&matrix, PLAN) };
        sort.queue(gpu, &order, Some(((&bases[0], 0), POINT_BYTES as u64)), &scratch);
        for (source, copy) in [&scratch.cursors, &scratch.entries].into_iter().zip(gpu.allocate(&[512; 2])?) {
            gpu.queue().copy(source, &copy);
            parts.push((copy, 512));
        }
    }
    let mut steps = vec![[[0u32; 128]; 2]; parts.len() / 2];
    gpu.read(&parts, bytemuck::cast_slice_mut::<_, u8>(&mut steps)).await?;

    let mut sums = vec![BigInt::ZERO; scalars.len()];
    for (step, [ends, entries]) in (0..).zip(&steps) {
        for (bucket, (&start, &end)) in (0..PLAN.buckets()).zip([0].iter().chain(ends).zip(ends)) {
            let (set, digit) = (bucket / 2, i64::from(2 - bucket % 2));
            let (column, window) = (set / PLAN.windows, step * PLAN.windows + set % PLAN.windows);
            for entry in entries.get(start.next_multiple_of(2) as usize..end as usize).unwrap_or_default() {
                let number = (entry / 2).wrapping_sub(1);
                let Some(sum) = sums.get_mut((number / 2 * 2).saturating_add(column) as usize) else {
                    return Ok(false);
                };
                *sum += BigInt::from(if entry % 2 == 1 { -digit } else { digit })
                    << (number % 2 * PLAN.piece_bits + window * PLAN.window_bits);
            }
        }
    }
    let order = BigInt::from(order);
    let is_right = |(sum, scalar): (&BigInt, &BigUint)| (sum - BigInt::from(scalar.clone())) % &order == BigInt::ZERO;
    Ok(sums.iter().zip(&scalars[..4]).all(is_right) && sums[4..] == [BigInt::ZERO; 2])
}

/// A prefix sum over more tiles than a workgroup has threads, as the buckets of a large MSM take.
async fn scans_known_counts(gpu: &Gpu) -> Result<bool> {
    const PER_THREAD: u32 = 2;
    let threads = gpu.limits().workgroup_size();
    // That passes a self-test's small binding, so the bound here is the context's own.
    let count = (PER_THREAD * threads * (threads + 2) - 1).min((gpu.info().limits.binding_bytes() / 4) as u32);
    let counts: Vec<u32> = (0..count).map(|index| index % 251).collect();
    let (values, tile_totals) =
        (gpu.upload_words(&counts)?, gpu.allocate(&[4 * u64::from(threads + 2).min(count.into())])?);
    prefix_sum(gpu, [&values, &tile_totals[0]], count, PER_THREAD, 1);
    let expected = counts.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)));
    Ok(expected.eq(gpu.read_words(&values, count as usize).await?))
}
