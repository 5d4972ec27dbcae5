//! A long, narrow AIR and a short, wide one.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{PrimeCharacteristicRing, PrimeField64};
use p3_keccak_air::{KeccakAir, NUM_ROUNDS, generate_trace_rows};
use p3_matrix::dense::RowMajorMatrix;

const LANES: usize = 16;

#[derive(Clone, Copy)]
pub enum BenchAir {
    /// 16 chains of (x, y) → (x³ + y, x), each from an x that is its own number. The first one's last x is public.
    Lanes,
    /// As many Keccak permutations as fit.
    Keccak,
}

impl BenchAir {
    /// With its public values. Keccak's has at least 32 rows.
    pub fn trace<F: PrimeField64>(self, rows: usize) -> (RowMajorMatrix<F>, Vec<F>) {
        if let Self::Keccak = self {
            let input = |index: usize| {
                std::array::from_fn(|lane| ((25 * index + lane) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
            };
            return (generate_trace_rows((0..(rows / NUM_ROUNDS).max(1)).map(input).collect(), 0), Vec::new());
        }
        let first: [[F; 2]; LANES] = std::array::from_fn(|lane| [F::from_usize(lane), F::ONE]);
        let steps = std::iter::successors(Some(first), |row| Some(row.map(|[x, y]| [x.cube() + y, x])));
        let values: Vec<F> = steps.take(rows).flatten().flatten().collect();
        let end = values[values.len() - 2 * LANES];
        (RowMajorMatrix::new(values, 2 * LANES), vec![end])
    }
}

impl<F> BaseAir<F> for BenchAir {
    fn width(&self) -> usize {
        if let Self::Lanes = self { 2 * LANES } else { BaseAir::<F>::width(&KeccakAir {}) }
    }

    fn num_public_values(&self) -> usize {
        matches!(self, Self::Lanes).into()
    }
}

impl<Builder: AirBuilder> Air<Builder> for BenchAir {
    fn eval(&self, builder: &mut Builder) {
        if let Self::Keccak = self {
            return KeccakAir {}.eval(builder);
        }
        let (window, end) = (builder.main(), builder.public_values()[0]);
        let (row, next) = (window.current_slice(), window.next_slice());
        for (lane, (&[x, y], &[next_x, next_y])) in row.as_chunks().0.iter().zip(next.as_chunks().0).enumerate() {
            builder.when_first_row().assert_eq(x, Builder::F::from_usize(lane));
            builder.when_transition().assert_eq(next_x, x * x * x + y);
            builder.when_transition().assert_eq(next_y, x);
        }
        builder.when_last_row().assert_eq(row[0], end);
    }
}
