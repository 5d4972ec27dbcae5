//! The AIRs of a proof with its parameters, checked. A prover and a verifier both start from this.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use p3_air::BaseAir;
use p3_fri::FriParameters;
use primeshade_host::{Error, Result, ensure};

use crate::digest::digest_of_tables;
use crate::field::degree;
use crate::layout::{LayOut, Layout};
use crate::mask::{mask_columns, masked, ring};
use crate::proof::Digest;
use crate::settings::{Protocol, Settings, check_fri, with_trees};
use crate::{GpuField, StarkOptions, TableAir};

pub(crate) const MOST_TABLES: usize = 256;

/// A table, with its height if that can change what follows from its AIR. It can only with periodic columns.
pub(crate) type LayoutKey = (usize, Option<usize>);

pub(crate) struct Statement<F: GpuField> {
    pub(crate) protocol: Protocol,
    /// As Plonky3 verifies them, so with any masks. A uni-STARK has one.
    pub(crate) airs: Vec<TableAir<F>>,
    /// The tables that have masks.
    pub(crate) ring: Vec<usize>,
    /// What the challenger observes first.
    pub(crate) digest: Option<Digest>,
    pub(crate) fri: FriParameters<()>,
    pub(crate) settings: Settings,
    lay_out: LayOut<F>,
    /// Plonky3 finds a layout from the symbolic constraints, which takes milliseconds.
    layouts: Mutex<HashMap<LayoutKey, Arc<Layout<F>>>>,
}

impl<F: GpuField> Statement<F> {
    pub(crate) fn new(
        protocol: Protocol,
        mut airs: Vec<TableAir<F>>,
        fri: &FriParameters<()>,
        options: StarkOptions,
        (settings, lay_out): (Settings, LayOut<F>),
    ) -> Result<Self> {
        check_fri(fri)?;
        ensure!(!airs.is_empty(), InvalidInput, "there are no AIRs; expected at least one");
        ensure!(airs.len() <= MOST_TABLES, TooLarge, "there are {} AIRs; expected at most {MOST_TABLES}", airs.len());
        if protocol == Protocol::Uni {
            airs[0].0.check_stands_alone("a list of AIRs, even if it has only this one")?;
        }
        check_bus_widths(&airs)?;
        let digest = options.bind_air.then(|| match protocol {
            Protocol::Uni => airs[0].0.digest(),
            Protocol::Batch => digest_of_tables(&airs),
        });
        let ring = ring(&airs, settings.hiding() > 0)?;
        for &table in &ring {
            airs[table] = masked(&airs[table])?;
        }
        Ok(Self {
            protocol,
            airs,
            ring,
            digest,
            fri: with_trees(fri, ()),
            settings,
            lay_out,
            layouts: Mutex::default(),
        })
    }

    pub(crate) fn key(&self, table: usize, rows: usize) -> LayoutKey {
        (table, (self.airs[table].num_periodic_columns() > 0).then_some(rows))
    }

    pub(crate) fn layout(&self, table: usize, rows: usize) -> Arc<Layout<F>> {
        let mut known = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || Arc::new((self.lay_out)(&self.airs[table], self.protocol, rows, self.settings.hiding()));
        known.entry(self.key(table, rows)).or_insert_with(find).clone()
    }

    /// The columns of the trace that its caller gives, which has no masks.
    pub(crate) fn given_columns(&self, table: usize) -> usize {
        self.airs[table].width() - if self.ring.contains(&table) { mask_columns::<F>() } else { 0 }
    }

    /// The logarithm of the count of rows of a trace once it is masked and extended.
    pub(crate) fn log_height(&self, log_rows: usize) -> usize {
        log_rows + self.settings.hiding() + self.fri.log_blowup
    }

    /// Fails if a table of so many rows is too short for its AIR or the parameters.
    pub(crate) fn check_least_rows(&self, table: usize, rows: usize) -> Result<()> {
        let (air, fri, hiding) = (&self.airs[table].0, &self.fri, self.settings.hiding());
        // Hiding adds a random value for each cell. Plonky3 requires a proof to reveal fewer values of a column than that.
        let reads_next =
            [air.main_next_row_columns(), air.preprocessed_next_row_columns()].iter().any(|list| !list.is_empty());
        let points = 1 + usize::from(reads_next || !air.file.lookups().is_empty());
        let least_rows = [
            (air.file.longest_period(), "the longest period of a periodic column"),
            (hiding * 2 * (degree::<F>() * points + fri.num_queries), "to hide it from this many queries"),
            (
                if fri.log_final_poly_len > 0 { (2 << fri.log_final_poly_len) >> hiding } else { 0 },
                "for this logFinalPolyLen",
            ),
        ];
        for (least, reason) in least_rows {
            let least = least.next_power_of_two();
            ensure!(rows >= least, InvalidInput, "the trace has {rows} rows; expected at least {least}, {reason}");
        }
        Ok(())
    }

    /// Makes an error say which table it is about, if there is a list of them.
    pub(crate) fn about<T>(&self, table: usize, outcome: Result<T>) -> Result<T> {
        about_table(self.protocol, table, outcome)
    }
}

impl<F: GpuField> fmt::Display for Statement<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.protocol {
            Protocol::Uni => write!(formatter, "an AIR with {} columns in {}", self.given_columns(0), F::NAME),
            Protocol::Batch => write!(formatter, "{} AIRs in {}", self.airs.len(), F::NAME),
        }
    }
}

/// See [`Statement::about`].
pub(crate) fn about_table<T>(protocol: Protocol, table: usize, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| match protocol {
        Protocol::Uni => error,
        Protocol::Batch => Error::new(error.code(), format!("in table {table}, {error}")),
    })
}

/// A tuple is combined by Horner's rule, so a shorter one would equal a longer one that starts with zeros.
fn check_bus_widths<F>(airs: &[TableAir<F>]) -> Result<()> {
    let mut first_uses = HashMap::new();
    for (table, TableAir(air)) in airs.iter().enumerate() {
        for lookup in air.file.lookups() {
            let (Some(bus), width) = (&lookup.bus, lookup.tuples[0].values.len()) else { continue };
            let &mut (first_table, expected) = first_uses.entry(bus).or_insert((table, width));
            ensure!(
                width == expected,
                InvalidInput,
                "table {table} puts {width} values on the bus {bus:?}; expected {expected}, as table {first_table} does"
            );
        }
    }
    Ok(())
}
