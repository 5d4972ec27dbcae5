//! How a transform is cut into passes, rounds and twiddle tables: a pure function of its size and
//! the device's limits. `shaders/ntt/stockham.wgsl` explains the terms.

use crate::field::Prime;
use crate::gpu::Limits;

/// The bytes that neighbouring lines should cover together: one sector of a GPU's memory.
const SECTOR_BYTES: u64 = 32;

/// A smaller binding cannot hold the twiddles of a radix-16 pass.
const LEAST_RADIX_16_BINDING_BYTES: u64 = 4096;

/// The butterfly kernel that runs the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Butterflies {
    /// For any field and any size.
    Radix2,
    /// For Goldilocks and primes below 2^31, from 16 rows.
    Radix16,
}

/// A butterfly kernel, fitted to a field and a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Engine {
    pub(crate) butterflies: Butterflies,
    pub(crate) threads: u32,
    /// A workgroup holds 2^log_tile elements.
    pub(super) log_tile: u32,
    pub(super) twiddle_bytes: u64,
    max_log_radix: u32,
    log_root_columns: u32,
}

impl Engine {
    pub(crate) fn new(prime: &Prime, log_rows: u32, limits: &Limits) -> Self {
        let fits_radix_16 =
            log_rows >= 4 && prime.two_adicity() >= 4 && limits.binding_bytes() >= LEAST_RADIX_16_BINDING_BYTES;
        if let Some(twiddle_bytes) = prime.representation.radix_16_twiddle_bytes().filter(|_| fits_radix_16) {
            let threads: u32 = limits.fitting_threads(17 * 4);
            let butterflies = Butterflies::Radix16;
            let log_tile = threads.ilog2() + 4;
            return Self { butterflies, threads, log_tile, twiddle_bytes, max_log_radix: 8, log_root_columns: 0 };
        }
        let threads: u32 = limits.fitting_threads(2 * prime.held_bytes());
        let log_tile = threads.ilog2() + 1;
        // A pass of radix r over n rows has at most 2.2·√(n·r) + 5·r twiddles. They fit a binding that holds
        // n elements if r ≤ n/16, or if r = 2 and n ≥ 10.
        let fitting_radix = (limits.binding_bytes() / prime.byte_length() / 16).max(2);
        let max_log_radix = (log_tile - (SECTOR_BYTES / prime.byte_length()).max(1).ilog2()).min(fitting_radix.ilog2());
        let (twiddle_bytes, log_root_columns) = (prime.byte_length(), prime.log_root_columns());
        Self { butterflies: Butterflies::Radix2, threads, log_tile, twiddle_bytes, max_log_radix, log_root_columns }
    }

    /// The fewest passes that make up 2^log_rows.
    fn log_radices(&self, log_rows: u32) -> Vec<u32> {
        let count = log_rows.div_ceil(self.max_log_radix).max(1);
        let mut left = log_rows;
        let next = |later: u32| {
            let log_radix = match self.butterflies {
                Butterflies::Radix2 => left.div_ceil(later + 1),
                // Full passes first: the first one transposes, and only long lines write whole sectors.
                Butterflies::Radix16 => self.max_log_radix.min(left - 4 * later),
            };
            left -= log_radix;
            log_radix
        };
        (0..count).rev().map(next).collect()
    }
}

/// What a plan depends on, apart from the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    /// Of the input.
    pub(super) log_rows: u32,
    pub(super) log_blowup: u32,
    pub(super) inverse: bool,
    /// Whether the shift differs from 1.
    pub(super) coset: bool,
    /// A round with more twiddles than this takes each as a product from two small tables.
    pub(super) log_direct_twiddles: u32,
}

/// A table of 2^log_rows × 2^log_columns twiddles, by its place in its pass's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub(super) start: u32,
    pub(super) log_rows: u32,
    pub(super) log_columns: u32,
}

impl Table {
    pub(super) fn len(&self) -> u32 {
        1 << (self.log_rows + self.log_columns)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Round {
    pub(super) log_radix: u32,
    pub(super) log_done: u32,
    /// None if every twiddle is 1; else one for the low bits of K, and maybe one for the rest.
    pub(super) factors: Vec<Table>,
}

#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub(super) log_radix: u32,
    pub(super) log_done: u32,
    pub(super) rounds: Vec<Round>,
    /// For radix-2 butterflies of several levels: the first half of the powers of the radix's root of unity.
    pub(super) roots: Option<Table>,
    /// For the last pass of an inverse transform on a coset: the part of s^−row that no twiddle can carry.
    pub(super) result_factors: Option<Table>,
    twiddle_count: u32,
}

impl Pass {
    fn table(&mut self, log_rows: u32, log_columns: u32) -> Table {
        let table = Table { start: self.twiddle_count, log_rows, log_columns };
        self.twiddle_count += table.len();
        table
    }
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) engine: Engine,
    pub(super) shape: Shape,
    pub(super) passes: Vec<Pass>,
}

impl Plan {
    pub(super) fn new(engine: Engine, shape: Shape) -> Self {
        let mut plan = Self { engine, shape, passes: Vec::new() };
        let mut log_done = shape.log_blowup;
        for log_radix in engine.log_radices(shape.log_rows) {
            let mut pass =
                Pass { log_radix, log_done, rounds: Vec::new(), roots: None, result_factors: None, twiddle_count: 0 };
            match engine.butterflies {
                Butterflies::Radix2 => {
                    plan.add_round(&mut pass, log_radix, log_done);
                    pass.roots = (log_radix > 1).then(|| pass.table(log_radix - 1, engine.log_root_columns));
                }
                Butterflies::Radix16 => {
                    plan.add_round(&mut pass, log_radix - 4, log_done);
                    plan.add_round(&mut pass, 4, log_done + log_radix - 4);
                }
            }
            let last_round = pass.rounds.last().filter(|round| shape.inverse && shape.coset && plan.is_last(round));
            pass.result_factors = last_round.map(|round| round.log_radix).map(|log_radix| pass.table(log_radix, 0));
            plan.passes.push(pass);
            log_done += log_radix;
        }
        plan
    }

    pub(super) fn log_output_rows(&self) -> u32 {
        self.shape.log_rows + self.shape.log_blowup
    }

    pub(super) fn is_last(&self, round: &Round) -> bool {
        round.log_done + round.log_radix == self.log_output_rows()
    }

    /// The size of each pass's buffer of twiddles.
    pub(super) fn twiddle_sizes(&self) -> impl Iterator<Item = u64> {
        self.passes.iter().map(|pass| u64::from(pass.twiddle_count.max(1)) * self.engine.twiddle_bytes)
    }

    fn add_round(&self, pass: &mut Pass, log_radix: u32, log_done: u32) {
        let mut round = Round { log_radix, log_done, factors: Vec::new() };
        let Shape { inverse, coset, log_direct_twiddles, .. } = self.shape;
        // An inverse transform's last twiddles also carry 1/n.
        let is_needed = log_radix > 0 && (log_done > 0 || if inverse { self.is_last(&round) } else { coset });
        if is_needed && (log_radix + log_done <= log_direct_twiddles || log_done < 2) {
            round.factors = vec![pass.table(log_radix, log_done)];
        } else if is_needed {
            round.factors = vec![pass.table(log_radix, log_done.div_ceil(2)), pass.table(log_radix, log_done / 2)];
        }
        pass.rounds.push(round);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::modulus_named;

    fn plans(name: &str, limits: Limits, log_sizes: std::ops::RangeInclusive<u32>) -> Vec<Plan> {
        let prime = Prime::new(modulus_named(name).unwrap()).unwrap();
        let variants = [(false, false, 0), (false, true, 0), (true, false, 0), (true, true, 0), (false, true, 3)];
        let plan = |log_size: u32, (inverse, coset, log_blowup): (bool, bool, u32)| {
            let log_rows = log_size.checked_sub(log_blowup)?;
            let shape = Shape { log_rows, log_blowup, inverse, coset, log_direct_twiddles: 15 };
            Some(Plan::new(Engine::new(&prime, log_rows, &limits), shape))
        };
        log_sizes.flat_map(|log_size| variants.map(|variant| plan(log_size, variant))).flatten().collect()
    }

    fn smallest_limits() -> Limits {
        let mut limits = Limits::baseline();
        limits.entries().into_iter().for_each(|(_, limit, least)| *limit = least);
        limits
    }

    #[test]
    fn rounds_cover_every_size_and_tables_tile_their_buffer() {
        for limits in [Limits::baseline(), smallest_limits()] {
            for plan in ["babybear", "goldilocks", "bn254.fr", "bls12_381.fp"]
                .iter()
                .flat_map(|name| plans(name, limits, 0..=28))
            {
                let mut log_done = plan.shape.log_blowup;
                for pass in &plan.passes {
                    let mut tables = Vec::new();
                    assert!(pass.log_done == log_done && pass.log_radix <= plan.engine.log_tile, "{plan:?}");
                    for round in &pass.rounds {
                        assert_eq!(round.log_done, log_done, "{plan:?}");
                        let covered: u32 = round.factors.iter().map(|table| table.log_columns).sum();
                        assert!(round.factors.is_empty() || covered == log_done, "{plan:?}");
                        log_done += round.log_radix;
                        tables.extend(&round.factors);
                    }
                    tables.extend(pass.roots.iter().chain(&pass.result_factors));
                    let end = tables.iter().fold(0, |start, table: &&Table| {
                        assert_eq!(table.start, start, "{plan:?}");
                        start + table.len()
                    });
                    assert_eq!(end, pass.twiddle_count);
                }
                assert_eq!(log_done, plan.log_output_rows(), "{plan:?}");
            }
        }
    }

    #[test]
    fn a_binding_of_data_takes_three_passes_and_a_sixteenth_in_twiddles() {
        for (name, log_sizes, element_bytes) in
            [("babybear", 23..=24, 4), ("goldilocks", 22..=24, 8u64), ("bn254.fr", 22..=22, 32)]
        {
            for plan in plans(name, Limits::baseline(), log_sizes) {
                assert!(plan.passes.len() <= 3, "{plan:?}");
                assert!(
                    plan.twiddle_sizes().sum::<u64>() <= (element_bytes << plan.log_output_rows()) / 16,
                    "{plan:?}"
                );
            }
        }
    }

    #[test]
    fn twiddles_fit_any_binding_that_their_column_fits() {
        let named = ["goldilocks", "bn254.fr", "bls12_381.fp"].map(|name| modulus_named(name).unwrap());
        let others = [0x7800_0001u128, 0xc000_0001, (1 << 89) - 1].map(Into::into);
        for prime in named.into_iter().chain(others).map(|modulus| Prime::new(modulus).unwrap()) {
            for binding in (512..9000).step_by(16).chain((14..=20).map(|log| 1 << log)) {
                let limits = Limits { max_storage_buffer_binding_size: binding, ..Limits::baseline() };
                let log_most = (binding / prime.byte_length()).ilog2();
                let shapes = (0..=log_most).flat_map(|log_rows| [(log_rows, 0), (log_rows, log_most - log_rows)]);
                for (log_rows, log_blowup) in shapes {
                    let engine = Engine::new(&prime, log_rows, &limits);
                    let log_direct_twiddles = (binding / 16 / engine.twiddle_bytes).max(1).ilog2();
                    let shape =
                        Shape { log_rows, log_blowup, inverse: log_blowup == 0, coset: true, log_direct_twiddles };
                    let plan = Plan::new(engine, shape);
                    assert!(plan.twiddle_sizes().all(|size| size <= binding), "{binding}: {plan:?}");
                }
            }
        }
    }

    #[test]
    fn workgroups_fit_the_smallest_limits() {
        let limits = smallest_limits();
        let wide = plans("bls12_381.fp", limits, 10..=10)[0].engine;
        assert!(wide.threads <= 16 && (18 * 4) << wide.log_tile <= limits.max_compute_workgroup_storage_size);
        assert_eq!(plans("goldilocks", limits, 10..=10)[0].engine.threads, 16);
    }
}
