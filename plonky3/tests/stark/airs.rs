//! Small AIRs of every shape, with traces that satisfy them. They are one type, so that Plonky3 is compiled once.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;

#[derive(Clone, Copy, Debug)]
pub enum Sample {
    /// One column, and no constraint.
    Free,
    /// One column that counts, by a constraint of degree 1.
    Counter,
    /// y = x^degree, with no use of the next row, and perhaps a hint of a higher degree.
    Power { degree: u64, hint: Option<usize> },
    /// (x, y) → (x³ + y, x) from x = 1, whose last x is public.
    Chain,
    /// x → −x·a + b, for periodic a and b.
    Periodic,
    /// The same with two preprocessed columns added in, the second perhaps from the next row.
    Tables { rows: usize, reads_next: bool },
    /// One constraint on the sum of all the columns' squares, and then one for each column.
    Wide { columns: usize },
}

fn periodic<F: PrimeCharacteristicRing>() -> Vec<Vec<F>> {
    [&[3, 5][..], &[2, 7, 1, 8]].map(|column| column.iter().map(|&value| F::from_u8(value)).collect()).into()
}

fn preprocessed<F: PrimeCharacteristicRing>(row: usize) -> [F; 2] {
    [F::from_usize(row * row), -F::from_usize(row + 9)]
}

impl Sample {
    /// With its public values.
    pub fn trace<F: Field>(self, rows: usize) -> (RowMajorMatrix<F>, Vec<F>) {
        let (mut x, mut y, mut values) = (F::ONE, F::NEG_ONE, Vec::new());
        for row in 0..rows {
            let [a, b] = [0, 1].map(|column| periodic::<F>()[column][row % (2 << column)]);
            match self {
                Self::Free | Self::Counter => values.push(F::from_usize(row) - F::TWO),
                Self::Power { degree, .. } => {
                    values.extend([1, degree].map(|power| F::GENERATOR.exp_u64(power * row as u64)))
                }
                Self::Chain => {
                    values.extend([x, y]);
                    (x, y) = (x.cube() + y, x);
                }
                Self::Periodic => {
                    values.push(x);
                    x = -x * a + b;
                }
                Self::Tables { reads_next, .. } => {
                    values.push(x);
                    x = -x * a + b + preprocessed::<F>(row)[0] + preprocessed::<F>(row + usize::from(reads_next))[1];
                }
                Self::Wide { columns } => {
                    let cells = (1..columns).map(|column| F::from_bool((row + column) % 3 == 0));
                    values.push(cells.clone().sum());
                    values.extend(cells);
                }
            }
        }
        let public_values = if let Self::Chain = self { vec![values[values.len() - 2]] } else { Vec::new() };
        (RowMajorMatrix::new(values, BaseAir::<F>::width(&self)), public_values)
    }
}

impl<F: Field> BaseAir<F> for Sample {
    fn width(&self) -> usize {
        match *self {
            Self::Power { .. } | Self::Chain => 2,
            Self::Wide { columns } => columns,
            _ => 1,
        }
    }

    fn num_public_values(&self) -> usize {
        matches!(self, Self::Chain).into()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        if let Self::Power { .. } = self { Vec::new() } else { (0..BaseAir::<F>::width(self)).collect() }
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        if let Self::Power { hint, .. } = *self { hint } else { None }
    }

    fn num_periodic_columns(&self) -> usize {
        if let Self::Periodic | Self::Tables { .. } = self { 2 } else { 0 }
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        periodic()[..BaseAir::<F>::num_periodic_columns(self)].to_vec().into()
    }

    fn preprocessed_width(&self) -> usize {
        if let Self::Tables { .. } = self { 2 } else { 0 }
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        let Self::Tables { rows, .. } = *self else { return None };
        Some(RowMajorMatrix::new((0..rows).flat_map(preprocessed).collect(), 2))
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        if let Self::Tables { reads_next: true, .. } = self { vec![0, 1] } else { Vec::new() }
    }
}

impl<Builder: AirBuilder<F: Field>> Air<Builder> for Sample {
    fn eval(&self, builder: &mut Builder) {
        let window = builder.main();
        let [row, next] = [window.current_slice(), window.next_slice()]
            .map(|row| Vec::<Builder::Expr>::from_iter(row.iter().map(|&cell| cell.into())));
        let x = || row[0].clone();
        match *self {
            Self::Free => {}
            Self::Counter => builder.when_transition().assert_one(next[0].clone() - x()),
            Self::Power { degree, .. } => builder.assert_eq(x().exp_u64(degree), row[1].clone()),
            Self::Chain => {
                let end = builder.public_values()[0];
                builder.when_first_row().assert_one(x());
                builder.when_transition().assert_eq(next[0].clone(), x() * x() * x() + row[1].clone());
                builder.when_transition().assert_eq(next[1].clone(), x());
                builder.when_last_row().assert_eq(x(), end);
            }
            Self::Periodic | Self::Tables { .. } => {
                let [a, b]: [Builder::Expr; 2] = [0, 1].map(|column| builder.periodic_values()[column].into());
                let mut step = -x() * a + b;
                if let Self::Tables { reads_next, .. } = *self {
                    let table = builder.preprocessed();
                    step = step
                        + table.current_slice()[0]
                        + if reads_next { table.next_slice() } else { table.current_slice() }[1];
                }
                builder.when_transition().assert_eq(next[0].clone(), step);
            }
            Self::Wide { .. } => {
                builder.assert_eq(x(), row[1..].iter().map(|cell| cell.square()).sum::<Builder::Expr>());
                row[1..].iter().for_each(|cell| builder.assert_bool(cell.clone()));
            }
        }
    }
}
