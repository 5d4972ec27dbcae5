//! A whole call to `ntt`, `intt` or `lde`: its checks, its memory, and its groups of columns.

use num_bigint::BigUint;
use primeshade_host::bytes::ByteSource;
use primeshade_host::{Result, ensure};

use super::plan::{Engine, Plan, Shape};
use super::stage::Stage;
use super::{NttOptions, Order};
use crate::field::{ColumnGroup, Field, Vector, count_rows};
use crate::gpu::{Buffer, Chunking, Chunks, Program};

/// A round's twiddles may always take this much in one table, or a sixteenth of the data.
const DIRECT_TWIDDLE_BYTES: u64 = 1 << 20;

/// Some columns of a matrix.
type Columns<'a> = (&'a Chunks, ColumnGroup);

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Forward,
    Inverse,
    Extend { log_blowup: u32 },
}

/// A transform whose arguments have been checked.
///
/// Its roots are in the prime field, so each coefficient of an extension's elements is a column of its own.
pub(crate) struct Transform {
    /// A prime field.
    field: Field,
    /// A low-degree extension is an inverse transform and then a longer forward one.
    stages: Vec<Stage>,
    columns: u32,
    /// The columns that are transformed at a time: all, unless the result is split across buffers.
    group_columns: u32,
    column_bytes: u64,
    input: Chunking,
    output: Chunking,
}

impl Transform {
    /// Takes a shift that is in the prime field.
    pub(crate) fn new(field: &Field, length: u64, kind: Kind, options: &NttOptions) -> Result<Self> {
        let NttOptions { columns, input_order, output_order, .. } = *options;
        let (prime, limits) = (&field.prime, field.gpu.limits());
        let rows = count_rows(length, columns)?;
        let shift = field.element("shift", &options.shift)?.remove(0);
        ensure!(shift != BigUint::ZERO, InvalidInput, "shift is zero in this field; expected a non-zero value");

        let log_rows = rows.ilog2();
        let log_blowup = if let Kind::Extend { log_blowup } = kind { log_blowup } else { 0 };
        ensure!(log_blowup < 32, TooLarge, "logBlowup is {log_blowup}; expected a result of less than 4 GiB");
        field.chunking(length)?;
        let (length, columns, field) =
            (length * u64::from(field.degree), columns * u64::from(field.degree), &field.base());
        let input = field.chunking(length)?;
        let output = field.chunking(length << log_blowup)?;
        let (log_output_rows, log_order) = (log_rows + log_blowup, field.roots.len() as u32 - 1);
        ensure!(
            log_output_rows <= log_order,
            InvalidInput,
            "the transform has 2^{log_output_rows} rows; expected at most 2^{log_order}, the order of the root of \
             unity of {field:?}"
        );
        let column_bytes = prime.byte_length() << log_output_rows;
        ensure!(
            column_bytes <= limits.binding_bytes(),
            TooLarge,
            "one column of the transform takes {column_bytes} bytes; expected at most {}, the size of a storage binding",
            limits.binding_bytes()
        );

        // Half the columns at most, so that two scratch matrices are no larger than the data.
        let columns = columns as u32;
        let fitting = output.per_chunk >> log_output_rows;
        let group_columns = if columns <= fitting { columns } else { fitting.min(columns / 2) };

        let engine = Engine::new(prime, log_rows, limits);
        let allowance = limits.binding_bytes().min(field.gpu.memory().budget()) / 16;
        let direct_bytes = DIRECT_TWIDDLE_BYTES.max(output.bytes() / 16).min(allowance);
        let log_direct_twiddles = (direct_bytes / engine.twiddle_bytes).max(1).ilog2();
        let stage = |inverse, log_blowup, shift: BigUint, input_order, output_order| {
            let shape = Shape { log_rows, log_blowup, inverse, coset: shift.bits() > 1, log_direct_twiddles };
            Stage { field: field.clone(), plan: Plan::new(engine, shape), shift, input_order, output_order }
        };
        let stages = match kind {
            Kind::Forward => vec![stage(false, 0, shift, input_order, output_order)],
            Kind::Inverse => vec![stage(true, 0, shift, input_order, output_order)],
            Kind::Extend { .. } => vec![
                stage(true, 0, 1u32.into(), input_order, Order::Natural),
                stage(false, log_blowup, shift, Order::Natural, output_order),
            ],
        };
        Ok(Self { field: field.clone(), stages, columns, group_columns, column_bytes, input, output })
    }

    /// Uploads data and transforms it, unless any part of that would be refused.
    pub(crate) fn of_source(
        field: &Field,
        source: &(impl ByteSource + ?Sized),
        kind: Kind,
        options: &NttOptions,
    ) -> Result<Vector> {
        if options.shift_outside_base(field)?.is_some() {
            return field.upload_from(source)?.transformed(kind, options);
        }
        let transform = Self::new(field, field.count_elements(source.byte_length())?, kind, options)?;
        let in_place = transform.input == transform.output;
        field.gpu.queue().check_room(&[transform.input.sizes(), transform.sizes(in_place)].concat())?;
        let mut vector = field.upload_from(source)?;
        vector.chunks = transform.run(&vector.chunks, in_place)?;
        Ok(vector)
    }

    /// Takes an eighth of the columns at a time, which costs two more trips through memory and shrinks
    /// the scratch to a quarter of the result.
    pub(crate) fn with_small_scratch(self) -> Self {
        let group_columns =
            if self.columns > 2 { self.group_columns.min(self.columns / 8).max(1) } else { self.group_columns };
        Self { group_columns, ..self }
    }

    /// Splits the result between its rows. Takes a row that fits a binding.
    pub(crate) fn in_whole_rows(self) -> Self {
        Self { output: self.output.in_whole_rows(self.columns), ..self }
    }

    /// Takes an extension's input as coefficients, and so skips its inverse transform.
    pub(crate) fn of_coefficients(mut self) -> Self {
        self.stages[0].input_order = self.stages.remove(0).input_order;
        self
    }

    /// Queues the transform of groups of a matrix's columns, into groups of another's. None is wider than this transform,
    /// whose result fits one binding.
    pub(crate) fn run_between(
        &self,
        input: &Chunks,
        groups: impl Iterator<Item = (ColumnGroup, ColumnGroup)>,
        output: &Chunks,
    ) -> Result<()> {
        let (twiddles, scratch) = self.allocate(false)?;
        Buffer::share_fate(&scratch, [&input.buffers, &output.buffers, &twiddles].into_iter().flatten());
        groups.for_each(|(from, to)| self.run_group((input, from), (output, to), &twiddles, &scratch));
        Ok(())
    }

    /// All that [`Transform::run`] dispatches.
    pub(crate) fn programs(&self) -> Vec<Program> {
        let columns = (self.group_columns < self.columns).then(|| self.field.column_program());
        [self.stages[0].plan.engine.program(&self.field)].into_iter().chain(columns).collect()
    }

    /// All the buffers that [`Transform::run`] may need.
    pub(crate) fn sizes(&self, overwrite: bool) -> Vec<u64> {
        self.stages.iter().flat_map(|stage| stage.plan.twiddle_sizes()).chain(self.buffer_sizes(overwrite)).collect()
    }

    /// Transforms a vector's data where it lies, unless a read still needs it.
    pub(super) fn in_place(&self, chunks: &mut Chunks) -> Result<()> {
        *chunks = self.run(chunks, chunks.shared_sizes().is_empty())?;
        Ok(())
    }

    /// Queues the transform. With `overwrite`, the input's buffers serve as scratch or as the result.
    pub(crate) fn run(&self, input: &Chunks, overwrite: bool) -> Result<Chunks> {
        let coefficients = input.clone().with_item_bytes(self.input.item_bytes);
        Ok(self.run_on_coefficients(&coefficients, overwrite)?.with_item_bytes(input.chunking.item_bytes))
    }

    fn run_on_coefficients(&self, input: &Chunks, overwrite: bool) -> Result<Chunks> {
        let (twiddles, mut buffers) = self.allocate(overwrite)?;
        let mut chunking = self.output;
        if overwrite {
            buffers.extend(input.buffers.iter().cloned());
            chunking = input.chunking;
        }
        if self.group_columns == self.columns {
            let result = self.run_passes(self.columns, &twiddles, &input.buffers[0], &buffers);
            return Ok(Chunks { chunking, buffers: vec![result.clone()] });
        }
        let output = Chunks { chunking, buffers: buffers.split_off(2) };
        for first in (0..self.columns).step_by(self.group_columns as usize) {
            let count = self.group_columns.min(self.columns - first);
            let group = ColumnGroup { matrix_columns: self.columns, first, count };
            self.run_group((input, group), (&output, group), &twiddles, &buffers);
        }
        Ok(output)
    }

    /// Each pass's twiddles, whose making is queued unless they are cached, and the buffers for data.
    fn allocate(&self, overwrite: bool) -> Result<(Vec<Buffer>, Vec<Buffer>)> {
        let gpu = &self.field.gpu;
        let keys: Vec<String> = self.stages.iter().map(Stage::twiddle_key).collect();
        let cached: Vec<Option<Vec<Buffer>>> = keys.iter().map(|key| gpu.memory().tables.get(key)).collect();
        let missing = self.stages.iter().zip(&cached).filter(|(_, table)| table.is_none());
        let sizes = missing.flat_map(|(stage, _)| stage.plan.twiddle_sizes()).chain(self.buffer_sizes(overwrite));
        let mut buffers = gpu.allocate(&sizes.collect::<Vec<_>>())?;

        let mut twiddles = Vec::new();
        for ((stage, key), table) in self.stages.iter().zip(keys).zip(cached) {
            twiddles.extend(table.unwrap_or_else(|| {
                let table: Vec<Buffer> = buffers.drain(..stage.plan.passes.len()).collect();
                stage.make_twiddles(&table);
                gpu.memory().tables.insert(key, table.clone());
                table
            }));
        }
        Ok((twiddles, buffers))
    }

    fn run_group(&self, input: Columns<'_>, output: Columns<'_>, twiddles: &[Buffer], scratch: &[Buffer]) {
        self.field.gather_columns(input.0, input.1, &scratch[1]);
        self.field.scatter_columns(self.run_passes(input.1.count, twiddles, &scratch[1], scratch), output.1, output.0);
    }

    /// The new buffers that [`Transform::run`] needs for data: scratch first, then the result's.
    fn buffer_sizes(&self, overwrite: bool) -> Vec<u64> {
        let scratch_count = if self.group_columns == self.columns { 1 } else { 2 };
        let mut sizes = vec![u64::from(self.group_columns) * self.column_bytes; scratch_count];
        if !overwrite {
            sizes.extend(self.output.sizes());
        }
        sizes
    }

    /// Queues every pass, which write to the two buffers of `pair` by turns. Gives the last one written.
    fn run_passes<'a>(&self, columns: u32, twiddles: &[Buffer], input: &'a Buffer, pair: &'a [Buffer]) -> &'a Buffer {
        let mut current = input;
        let passes = self.stages.iter().flat_map(|stage| stage.plan.passes.iter().map(move |pass| (stage, pass)));
        for (((stage, pass), twiddles), output) in passes.zip(twiddles).zip(pair[..2].iter().cycle()) {
            stage.run_pass(pass, columns, twiddles, current, output);
            current = output;
        }
        current
    }
}
