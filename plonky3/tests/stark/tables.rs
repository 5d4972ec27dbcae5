//! Small tables with every kind of lookup, and traces that satisfy them. They are one type, as Plonky3 wants for a batch.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, ExtensionBuilder, WindowAccess};
use p3_field::{BasedVectorSpace, Field, PrimeCharacteristicRing};
use p3_lookup::{Count, InteractionBuilder, LookupBus, PermutationCheckBus};
use p3_matrix::dense::RowMajorMatrix;

use crate::airs::Sample;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// It has no lookups.
    Plain(Sample),
    /// Provides the first `width` powers of each row's number. They are preprocessed, and its column counts their uses.
    Powers { width: usize },
    /// Looks up so many tuples of powers, the first only where its last column is 1. The hint lets them share columns.
    Reader { width: usize, tuples: usize, hint: Option<usize> },
    /// Looks up one of two tuples of powers, or neither, in an exclusive lookup.
    Chooser { width: usize },
    /// A local lookup: its second column is a permutation of its first in the next row, plus a public value.
    Shuffle,
    /// Sends each row's square, with a preprocessed column from the next row.
    Sender,
    /// Receives what a sender of its height sends, backwards.
    Receiver,
    /// Has constraints in the extension, between others in the prime field.
    Extension,
}

#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub kind: Kind,
    pub rows: usize,
    /// The columns of the manual's mask bus, or zero.
    pub mask_columns: usize,
}

impl Kind {
    pub fn of(self, rows: usize) -> Table {
        Table { kind: self, rows, mask_columns: 0 }
    }

    pub fn uses_a_bus(self) -> bool {
        !matches!(self, Self::Plain(_) | Self::Shuffle | Self::Extension)
    }
}

fn powers<F: Field>(base: usize, width: usize) -> impl Iterator<Item = F> {
    F::from_usize(base).powers().skip(1).take(width)
}

/// Each table's trace and public values. Readers use the first table of powers with their width.
pub fn traces<F: Field>(tables: &[Table]) -> (Vec<RowMajorMatrix<F>>, Vec<Vec<F>>) {
    let mut uses: Vec<Vec<F>> = tables.iter().map(|table| F::zero_vec(table.rows)).collect();
    let mut look_up = |width: usize, seed: usize, is_on: bool| {
        let is_provider = |table: &Table| matches!(table.kind, Kind::Powers { width: own } if own == width);
        let provider = tables.iter().position(is_provider).expect("a reader has a table");
        let row = seed * seed % tables[provider].rows;
        uses[provider][row] += F::from_bool(is_on);
        // What is not looked up is not in the table.
        powers::<F>(row, width).map(move |power| power - F::from_bool(!is_on))
    };
    let (mut traces, mut public_values) = (Vec::new(), Vec::new());
    for table @ &Table { kind, rows, .. } in tables {
        let (mut values, mut own) = (Vec::new(), Vec::new());
        for row in 0..rows {
            match kind {
                Kind::Plain(_) | Kind::Powers { .. } => {}
                Kind::Reader { width, tuples, .. } => {
                    (0..tuples).for_each(|tuple| values.extend(look_up(width, row + tuple, tuple > 0 || row % 3 > 0)));
                    values.push(F::from_bool(row % 3 > 0));
                }
                Kind::Chooser { width } => {
                    (0..2).for_each(|branch| values.extend(look_up(width, row + 7 * branch, row % 3 == branch)));
                    values.extend([0, 1].map(|branch| F::from_bool(row % 3 == branch)));
                }
                Kind::Shuffle => values.extend([row * row, (rows - 1 - row).pow(2) + 9].map(F::from_usize)),
                Kind::Sender => values.push(F::from_usize(row * row)),
                Kind::Receiver => values.extend([(rows - 1 - row).pow(2), (rows - row) % rows].map(F::from_usize)),
                Kind::Extension => {
                    values.extend([row + 2, 3 * row, (row + 2) * 3 * row, (row + 2).pow(2)].map(F::from_usize))
                }
            }
        }
        match kind {
            Kind::Plain(sample) => (RowMajorMatrix { values, .. }, own) = sample.trace(rows),
            Kind::Shuffle => own.push(F::from_u8(9)),
            _ => {}
        }
        traces.push(RowMajorMatrix::new(values, BaseAir::<F>::width(table)));
        public_values.push(own);
    }
    for ((table, trace), uses) in tables.iter().zip(&mut traces).zip(uses) {
        if let Kind::Powers { .. } = table.kind {
            trace.values = uses;
        }
    }
    (traces, public_values)
}

impl<F: Field> BaseAir<F> for Table {
    fn width(&self) -> usize {
        self.mask_columns
            + match self.kind {
                Kind::Plain(sample) => BaseAir::<F>::width(&sample),
                Kind::Powers { .. } | Kind::Sender => 1,
                Kind::Reader { width, tuples, .. } => width * tuples + 1,
                Kind::Chooser { width } => 2 * width + 2,
                Kind::Shuffle | Kind::Receiver => 2,
                Kind::Extension => 4,
            }
    }

    fn num_public_values(&self) -> usize {
        match self.kind {
            Kind::Plain(sample) => BaseAir::<F>::num_public_values(&sample),
            kind => matches!(kind, Kind::Shuffle).into(),
        }
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        match self.kind {
            Kind::Plain(sample) => BaseAir::<F>::main_next_row_columns(&sample),
            Kind::Shuffle => vec![0],
            _ => Vec::new(),
        }
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        if let Kind::Reader { hint, .. } = self.kind { hint } else { None }
    }

    fn num_periodic_columns(&self) -> usize {
        BaseAir::<F>::periodic_columns(self).len()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        if let Kind::Plain(sample) = &self.kind { sample.periodic_columns() } else { Cow::Borrowed(&[]) }
    }

    fn preprocessed_width(&self) -> usize {
        BaseAir::<F>::preprocessed_trace(self).map_or(0, |matrix| matrix.width)
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        let of_powers = |width| RowMajorMatrix::new((0..self.rows).flat_map(|row| powers(row, width)).collect(), width);
        match self.kind {
            Kind::Plain(sample) => sample.preprocessed_trace(),
            Kind::Powers { width } => Some(of_powers(width)),
            Kind::Sender => Some(of_powers(1)),
            _ => None,
        }
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        match self.kind {
            Kind::Plain(sample) => BaseAir::<F>::preprocessed_next_row_columns(&sample),
            Kind::Sender => vec![0],
            _ => Vec::new(),
        }
    }
}

impl<Builder: InteractionBuilder<F: Field> + ExtensionBuilder> Air<Builder> for Table {
    fn eval(&self, builder: &mut Builder) {
        let window = builder.main();
        let cells: Vec<Builder::Expr> = window.current_slice().iter().map(|&cell| cell.into()).collect();
        let (row, masks) = cells.split_at(cells.len() - self.mask_columns);
        let at = |column: usize| row[column].clone();
        let (name, pairs) = (|width: usize| format!("powers {width}"), PermutationCheckBus::new("pairs"));
        match self.kind {
            Kind::Plain(sample) => sample.eval(builder),
            Kind::Powers { width } => {
                let known = builder.preprocessed().current_slice().to_vec();
                LookupBus::new(&name(width)).table_entry(builder, known, at(0));
            }
            Kind::Reader { width, tuples, .. } => {
                let flag = at(width * tuples);
                builder.assert_zero(flag.clone() * (flag.clone() - Builder::F::ONE));
                for (place, tuple) in row.chunks(width).take(tuples).enumerate() {
                    let count = if place == 0 { Count::bounded(flag.clone(), 1) } else { 1.into() };
                    LookupBus::new(&name(width)).lookup_key(builder, tuple.to_vec(), count);
                }
            }
            Kind::Chooser { width } => {
                let branches = [0, 1].map(|branch| (at(2 * width + branch), row[branch * width..][..width].to_vec()));
                LookupBus::new(&name(width)).lookup_key_exclusive(builder, branches);
            }
            Kind::Shuffle => {
                let shifted = window.next_slice()[0] + builder.public_values()[0].into();
                builder.push_local_interaction([(vec![shifted], 1.into()), (vec![at(1)], (-1).into())]);
            }
            Kind::Sender => {
                let known = builder.preprocessed().next_slice()[0];
                pairs.send(builder, [at(0), known.into()], 1);
            }
            Kind::Receiver => pairs.receive(builder, row.to_vec(), 1),
            Kind::Extension => {
                // With (a, b, c, d) = (x, y, x·y, x²), and a constant k that has every coefficient.
                let constant = Builder::EF::from_basis_coefficients_fn(|place| Builder::F::from_usize(place + 2));
                let [a, b, c, d] = [0, 1, 2, 3].map(|column| Builder::ExprEF::from(at(column)));
                let [k_a, k_b] = [a.clone() + constant, b.clone() * constant];
                builder.when_first_row().assert_eq(at(0), Builder::F::TWO);
                builder.assert_zero_ext(k_a.clone() * k_b - c * constant - b * constant.square());
                builder.assert_zero(at(1) - (at(0) - Builder::F::TWO) * Builder::F::from_u8(3));
                builder.assert_zero_ext(-k_a.square() + d + a * constant.double() + constant.square());
            }
        }
        if let Some((count, tuple)) = masks.split_last() {
            builder.push_interaction("primeshade/mask", tuple.to_vec(), Count::provided(count.clone()));
        }
    }
}

/// Every kind of table, at so many rows and at a few multiples of that.
pub fn every_kind(rows: usize) -> Vec<Table> {
    vec![
        Kind::Reader { width: 2, tuples: 4, hint: Some(3) }.of(4 * rows),
        Kind::Plain(Sample::Tables { rows, reads_next: true }).of(rows),
        Kind::Powers { width: 2 }.of(rows),
        Kind::Shuffle.of(2 * rows),
        Kind::Chooser { width: 2 }.of(rows),
        Kind::Sender.of(2 * rows),
        Kind::Extension.of(4 * rows),
        Kind::Receiver.of(2 * rows),
        Kind::Plain(Sample::Chain).of(rows),
    ]
}
