//! The machine of the guide to lookups, beside `p3-keccak-air`. That guide explains its tables.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{PrimeCharacteristicRing, PrimeField64};
use p3_lookup::{InteractionBuilder, LookupBus, PermutationCheckBus};
use p3_matrix::dense::RowMajorMatrix;

use crate::airs::BenchAir;

/// The program is a loop of four instructions.
const OPERANDS: [usize; 4] = [1, 7, 42, 200];
const STORES: [usize; 4] = [0, 1, 0, 1];
const CELLS: usize = 256;
/// So 2^20 steps go with 2^14 rows of Keccak.
const STEPS_FOR_A_KECCAK_ROW: usize = 64;

#[derive(Clone, Copy)]
pub enum Table {
    Steps,
    Memory,
    Bytes,
    Keccak,
}

pub const TABLES: [Table; 4] = [Table::Steps, Table::Memory, Table::Bytes, Table::Keccak];

/// A trace and public values for each table.
pub fn run<F: PrimeField64>(count: usize) -> (Vec<RowMajorMatrix<F>>, Vec<Vec<F>>) {
    // Each cell's first value, its present one, and when it was last used.
    let mut memory: Vec<[usize; 3]> =
        (0..CELLS).map(|address| address * address % 251).map(|value| [value, value, 0]).collect();
    let (mut uses, mut steps, mut pointer) = (vec![0; CELLS], Vec::with_capacity(9 * count), 0);
    memory.iter().for_each(|cell| uses[cell[0]] += 1);
    for time in 1..=count {
        let [first, value, last_time] = memory[pointer];
        let (total, gap) = (pointer + value + OPERANDS[(time - 1) % 4], time - 1 - last_time);
        let bytes @ [sum, ..] = [total % 256, total / 256, gap % 256, (gap >> 8) % 256, gap >> 16];
        let written = if STORES[(time - 1) % 4] == 1 { sum } else { value };
        steps.extend([time, pointer, value, written].into_iter().chain(bytes).map(F::from_usize));
        bytes.into_iter().for_each(|byte| uses[byte] += 1);
        (memory[pointer], pointer) = ([first, written, time], sum);
    }
    let matrix =
        |values: &[usize], columns| RowMajorMatrix::new(values.iter().copied().map(F::from_usize).collect(), columns);
    let keccak = BenchAir::Keccak.trace(count / STEPS_FOR_A_KECCAK_ROW).0;
    let traces = vec![RowMajorMatrix::new(steps, 9), matrix(memory.as_flattened(), 3), matrix(&uses, 1), keccak];
    (traces, vec![vec![F::from_usize(pointer)], Vec::new(), Vec::new(), Vec::new()])
}

impl<F: PrimeCharacteristicRing + Send + Sync> BaseAir<F> for Table {
    fn width(&self) -> usize {
        [9, 3, 1, BaseAir::<F>::width(&BenchAir::Keccak)][*self as usize]
    }

    fn num_public_values(&self) -> usize {
        matches!(self, Self::Steps).into()
    }

    fn num_periodic_columns(&self) -> usize {
        2 * usize::from(matches!(self, Self::Steps))
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        let columns = [OPERANDS, STORES].into_iter().take(BaseAir::<F>::num_periodic_columns(self));
        columns.map(|column| column.map(F::from_usize).into()).collect()
    }

    fn preprocessed_width(&self) -> usize {
        matches!(self, Self::Memory | Self::Bytes).into()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        (BaseAir::<F>::preprocessed_width(self) > 0)
            .then(|| RowMajorMatrix::new_col((0..CELLS).map(F::from_usize).collect()))
    }
}

impl<Builder: InteractionBuilder<F: Send>> Air<Builder> for Table {
    fn eval(&self, builder: &mut Builder) {
        let (bytes, memory, window) = (LookupBus::new("bytes"), PermutationCheckBus::new("memory"), builder.main());
        let (row, next, number) = (window.current_slice(), window.next_slice(), Builder::F::from_u32);
        match self {
            Self::Steps => {
                let [time, pointer, value, written, sum, carry, low, middle, high] =
                    std::array::from_fn(|column| row[column]);
                let [operand, is_store]: [Builder::Expr; 2] =
                    [0, 1].map(|column| builder.periodic_values()[column].into());
                let end = builder.public_values()[0];
                builder.when_first_row().assert_one(time);
                builder.when_first_row().assert_zero(pointer);
                builder.when_transition().assert_one(next[0] - time);
                builder.when_transition().assert_eq(next[1], sum);
                builder.when_last_row().assert_eq(sum, end);
                builder.assert_eq(pointer + value + operand, sum + carry * number(256));
                builder.assert_eq(written - value, is_store * (sum - value));
                [sum, carry, low, middle, high].into_iter().for_each(|byte| bytes.lookup_key(builder, [byte], 1));
                let last_time = time - number(1) - (low + middle * number(256) + high * number(65536));
                memory.receive(builder, [pointer.into(), value.into(), last_time], 1);
                memory.send(builder, [pointer, written, time], 1);
            }
            Self::Memory => {
                let address = builder.preprocessed().current_slice()[0];
                bytes.lookup_key(builder, [row[0]], 1);
                memory.send(builder, [address.into(), row[0].into(), Builder::Expr::ZERO], 1);
                memory.receive(builder, [address, row[1], row[2]], 1);
            }
            Self::Bytes => bytes.table_entry(builder, [builder.preprocessed().current_slice()[0]], row[0]),
            Self::Keccak => BenchAir::Keccak.eval(builder),
        }
    }
}
