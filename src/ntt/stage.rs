//! One forward or inverse transform on the GPU: its twiddle tables, and its passes.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use num_bigint::BigUint;
use primeshade_host::Result;

use super::plan::{Butterflies, Engine, Pass, Plan, Round, Shape, Table};
use super::radix2::with_radix_2_butterflies;
use super::radix16::{fixed_root, with_word_butterflies};
use super::{Order, self_test};
use crate::field::{Arithmetic, Field, Multiplier, Prime, Representation};
use crate::gpu::{Buffer, Family, Gpu, Kernel, Prelude, Program, Target, kernels, wgsl};

/// `NO_TABLE` in `stockham.wgsl`.
const NO_TABLE: u32 = u32::MAX;

/// One butterfly kernel in one field, and the kernel that makes its twiddles.
#[derive(PartialEq)]
pub(crate) struct Transforms {
    prime: Arc<Prime>,
    butterflies: Butterflies,
    threads: u32,
}

impl Family for Transforms {
    fn subject(&self) -> String {
        let radix = if self.butterflies == Butterflies::Radix2 { 2 } else { 16 };
        format!("radix-{radix} transforms in the field {}", self.prime.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![self.butterflies.kernel(), &kernels::ntt::POWERS]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let complete = |prelude: Prelude| match (self.butterflies, self.prime.representation) {
            (Butterflies::Radix2, _) => with_radix_2_butterflies(prelude, &self.prime),
            (Butterflies::Radix16, Representation::Word) => with_word_butterflies(prelude, &self.prime, target.profile),
            (Butterflies::Radix16, _) => prelude.line(wgsl!("ntt/spread")),
        };
        let preludes = Arithmetic::of_prime(&self.prime).preludes(Multiplier::ShortLoop, target).into_iter();
        preludes
            .map(|prelude| {
                complete(
                    prelude
                        .constant("TILE_THREADS", self.threads)
                        .constant("HAS_DOUBLED_ROOTS", self.prime.is_wide().into()),
                )
            })
            .collect()
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        self_test::transforms_known_series(Field::plain(gpu, &self.prime), self.butterflies).boxed()
    }
}

impl Butterflies {
    fn kernel(self) -> &'static Kernel {
        if self == Self::Radix2 { &kernels::ntt::RADIX2 } else { &kernels::ntt::RADIX16 }
    }
}

impl Engine {
    pub(crate) fn family(&self, prime: &Arc<Prime>) -> Transforms {
        Transforms { prime: prime.clone(), butterflies: self.butterflies, threads: self.threads }
    }

    pub(super) fn program(&self, field: &Field) -> Program {
        field.gpu.program(self.family(&field.prime))
    }
}

pub(super) struct Stage {
    pub(super) field: Field,
    pub(super) plan: Plan,
    /// Canonical, and not zero.
    pub(super) shift: BigUint,
    pub(super) input_order: Order,
    pub(super) output_order: Order,
}

/// The values that define a table: see `powers.wgsl`.
struct Series {
    scale: BigUint,
    row_base: BigUint,
    column_base: BigUint,
    cross_base: BigUint,
    is_doubled: bool,
}

impl Series {
    fn rows(row_base: BigUint) -> Self {
        Self { scale: 1u32.into(), row_base, column_base: 1u32.into(), cross_base: 1u32.into(), is_doubled: false }
    }
}

impl Stage {
    /// Names everything that the twiddles depend on.
    pub(super) fn twiddle_key(&self) -> String {
        let root = &self.field.roots[self.plan.log_output_rows() as usize];
        format!("{} {root:x} {:x} {:?}", self.field.prime.name, self.shift, self.plan.shape)
    }

    /// Queues the making of every table of the plan, in one buffer for each pass.
    pub(super) fn make_twiddles(&self, buffers: &[Buffer]) {
        let Self { field, plan, .. } = self;
        let prime = &field.prime;
        let program = plan.engine.program(field);
        let fill = |twiddles: &Buffer, table: Table, series: Series| {
            let count = table.len() >> u32::from(series.is_doubled);
            let arguments = kernels::ntt::Powers {
                count,
                start: table.start,
                log_columns: table.log_columns - u32::from(series.is_doubled),
                is_doubled: series.is_doubled.into(),
                scale: &prime.kernel_factor(&series.scale),
                row_base: &prime.kernel_factor(&series.row_base),
                column_base: &prime.kernel_factor(&series.column_base),
                cross_base: &prime.kernel_factor(&series.cross_base),
                twiddles,
            };
            field.gpu.dispatch(&program, arguments).threads(count, 100 * prime.multiplication_work());
        };

        // The inverse transform is the forward one with 1/ω and no shift, times s^−row / n.
        let (log_rows, inverse) = (plan.log_output_rows(), plan.shape.inverse);
        let one = BigUint::from(1u32);
        let root = |log_order: u32| {
            prime.pow(&field.roots[log_order as usize], if inverse { (1u32 << log_order) - 1 } else { 1 })
        };
        let (shift, unshift) =
            if inverse { (one.clone(), prime.inverse(&self.shift)) } else { (self.shift.clone(), one) };

        for (pass, twiddles) in plan.passes.iter().zip(buffers) {
            for round in &pass.rounds {
                let log_order = round.log_done + round.log_radix;
                let mut series = Series::rows(prime.pow(&shift, 1u32 << (log_rows - log_order)));
                series.cross_base = root(log_order);
                if inverse && plan.is_last(round) {
                    series.scale = prime.inverse(&(1u32 << log_rows).into());
                    series.column_base = unshift.clone();
                }
                for &table in &round.factors {
                    // The next table goes on from where this one's columns end.
                    let onward = |base| prime.pow(base, 1u32 << table.log_columns);
                    let (column_base, cross_base) = (onward(&series.column_base), onward(&series.cross_base));
                    fill(twiddles, table, series);
                    series = Series { column_base, cross_base, ..Series::rows(1u32.into()) };
                }
            }
            if let Some(table) = pass.roots {
                let (column_base, is_doubled) = (prime.root_entry_ratio(), prime.is_wide());
                fill(twiddles, table, Series { column_base, is_doubled, ..Series::rows(root(pass.log_radix)) });
            }
            if let Some(table) = pass.result_factors {
                fill(twiddles, table, Series::rows(prime.pow(&unshift, 1u32 << (log_rows - table.log_rows))));
            }
        }
    }

    /// Queues one pass over a compact matrix.
    pub(super) fn run_pass(&self, pass: &Pass, columns: u32, twiddles: &Buffer, input: &Buffer, output: &Buffer) {
        let Self { field, plan, .. } = self;
        let Shape { log_blowup, .. } = plan.shape;
        let log_rows = plan.log_output_rows();
        let (is_first, is_last) = (pass.log_done == log_blowup, pass.log_done + pass.log_radix == log_rows);
        let lines = columns << (log_rows - pass.log_radix);
        let roots = match plan.engine.butterflies {
            Butterflies::Radix2 => pass.roots.map_or(NO_TABLE, |table| table.start),
            Butterflies::Radix16 => self.power_of_fixed_root(),
        };
        let multiplications = u64::from(pass.log_radix / 2 + 3) << plan.engine.log_tile;
        let stockham = kernels::ntt::Stockham {
            lines,
            columns,
            log_rows,
            log_radix: pass.log_radix,
            log_done: pass.log_done,
            log_repeat: if is_first { log_blowup } else { 0 },
            input_reversed: (is_first && self.input_order == Order::BitReversed).into(),
            output_reversed: (is_last && self.output_order == Order::BitReversed).into(),
            roots,
            result_factors: pass.result_factors.map_or(NO_TABLE, |table| table.start),
            first_round: &round_words(pass.rounds.first()),
            second_round: &round_words(pass.rounds.get(1)),
            input,
            output,
            twiddles,
        };
        let arguments: kernels::Arguments<'_> = match plan.engine.butterflies {
            Butterflies::Radix2 => kernels::ntt::Radix2 { stockham }.into(),
            Butterflies::Radix16 => kernels::ntt::Radix16 { stockham }.into(),
        };
        field.gpu.dispatch(&plan.engine.program(field), arguments).groups(
            lines.div_ceil(1 << (plan.engine.log_tile - pass.log_radix.max(1))),
            multiplications * field.prime.multiplication_work(),
        );
    }

    /// The power of this transform's 16th root of unity that equals the fixed one.
    fn power_of_fixed_root(&self) -> u32 {
        let (prime, root) = (&self.field.prime, &self.field.roots[4]);
        let mut powers = std::iter::successors(Some(root.clone()), |power| Some(prime.mul(power, root)));
        let fixed = fixed_root(prime);
        let power = powers.position(|power| power == fixed).expect("both roots have order 16") as u32 + 1;
        if self.plan.shape.inverse { 16 - power } else { power }
    }
}

/// A round as `factor` in `stockham.wgsl` takes it.
fn round_words(round: Option<&Round>) -> [u32; 4] {
    match round.map(|round| round.factors.as_slice()) {
        Some([only]) => [1, only.log_columns, only.start, 0],
        Some([low, high]) => [2, low.log_columns, low.start, high.start],
        _ => [0; 4],
    }
}
