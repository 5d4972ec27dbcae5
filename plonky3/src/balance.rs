//! Finds a tuple whose counts on its bus do not add up to zero.
//!
//! A map of every tuple could take gigabytes. So a first pass adds each count, times a hash of its tuple, to one of many
//! buckets. A second pass keeps a map of a few buckets that are not zero.

use std::collections::{HashMap, HashSet};

use p3_air::BaseAir;
use p3_lookup::Kind;
use primeshade::stark::scheme::Scheme;
use primeshade_host::{Error, Result, error};

use crate::GpuField;
use crate::air_file::{Lookup, Tuple};
use crate::expressions::evaluate;
use crate::instance::Table;
use crate::mask::MASK_BUS;
use crate::rows::Rows;
use crate::symbolic::Graph;

const LOG_BUCKETS: u32 = 16;
const MOST_BUCKETS_MAPPED: usize = 64;
/// The cells that are copied from a trace at a time.
const CELLS_AT_ONCE: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Bus<'a> {
    Named(&'a str),
    /// A table, and the place among its local lookups.
    Local(usize, usize),
}

/// A tuple with a count that is not zero.
struct Use<'a, F> {
    bus: Bus<'a>,
    values: &'a [F],
    count: F,
    is_provided: bool,
    table: usize,
    row: u32,
}

/// All the uses of one tuple.
struct Tally<F> {
    /// Its bus's description, which no other bus has, and that bus's name unless it is local.
    bus: String,
    name: Option<String>,
    count: F,
    is_provided: bool,
    /// The first table and row that use it. Those that provide it come last, since such a row often tells the values.
    place: (bool, usize, u32),
}

fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Bus<'_> {
    fn hash(self) -> u64 {
        match self {
            Self::Named(name) => name.bytes().map(u64::from).fold(1, mix),
            Self::Local(table, place) => mix(mix(2, table as u64), place as u64),
        }
    }

    fn description(self) -> String {
        match self {
            Self::Named(name) => format!("the bus {name:?}"),
            Self::Local(table, place) => format!("local lookup {place} of table {table}"),
        }
    }

    fn name(self) -> Option<String> {
        if let Self::Named(name) = self { Some(name.into()) } else { None }
    }
}

impl<F: GpuField> Use<'_, F> {
    /// Its bucket, and a weight that is not zero.
    fn fingerprint(&self) -> (usize, F) {
        let hash = mix(self.values.iter().map(F::as_canonical_u64).fold(self.bus.hash(), mix), 0);
        ((hash >> (64 - LOG_BUCKETS)) as usize, F::from_u32((hash >> 16) as u32 >> 2 | 1))
    }
}

pub(crate) fn first_imbalance<F: GpuField>(scheme: &Scheme, tables: &[Table<'_, F>]) -> Result<Option<Error>> {
    let mut buckets = F::zero_vec(1 << LOG_BUCKETS);
    let bad_flags = for_each_use(scheme, tables, &mut |own| {
        let (bucket, weight) = own.fingerprint();
        buckets[bucket] += own.count * weight;
    })?;
    if bad_flags.is_some() || buckets.iter().all(F::is_zero) {
        return Ok(bad_flags);
    }

    let (mut chosen, mut tallies) = (HashSet::new(), HashMap::new());
    for_each_use(scheme, tables, &mut |own| {
        let (bucket, _) = own.fingerprint();
        if !buckets[bucket].is_zero() && (chosen.len() < MOST_BUCKETS_MAPPED || chosen.contains(&bucket)) {
            chosen.insert(bucket);
            let place = (own.is_provided, own.table, own.row);
            let first = || Tally {
                bus: own.bus.description(),
                name: own.bus.name(),
                count: F::ZERO,
                is_provided: false,
                place,
            };
            let tally = tallies.entry((own.bus.hash(), own.values.to_vec())).or_insert_with(first);
            tally.count += own.count;
            tally.is_provided |= own.is_provided;
            tally.place = tally.place.min(place);
        }
    })?;
    Ok(describe(tables, &Vec::from_iter(tallies.into_values().filter(|tally| !tally.count.is_zero()))))
}

/// One wrong value unbalances two tuples: its own, and the one that it stands in place of. If the bus has a table that
/// provides, the wrong one is that which nothing provides. On any other bus it could be either, so both are named.
fn describe<F: GpuField>(tables: &[Table<'_, F>], unbalanced: &[Tally<F>]) -> Option<Error> {
    let lookups_on = |tally: &Tally<F>| {
        let lookups = tables.iter().flat_map(|table| table.air.file.lookups());
        Vec::from_iter(lookups.filter(|lookup| lookup.bus.is_some() && lookup.bus == tally.name))
    };
    let has_provider = |tally| lookups_on(tally).iter().any(|lookup| lookup.bound == 0);
    let first =
        unbalanced.iter().min_by_key(|&tally| (tally.is_provided, !has_provider(tally), tally.place, &tally.bus))?;

    let is_negative = |tally: &Tally<F>| tally.count.as_canonical_u64() > F::ORDER_U64 / 2;
    let others = unbalanced.iter().filter(|tally| tally.bus == first.bus && is_negative(tally) != is_negative(first));
    let remark = match others.map(|tally| tally.place).min() {
        _ if lookups_on(first).len() == 1 => ". Nothing else uses a bus of exactly that name".into(),
        Some((_, table, row)) if !has_provider(first) => {
            format!(". Nor do those at row {row} of table {table} balance")
        }
        _ => String::new(),
    };
    let (bus, (_, table, row)) = (&first.bus, first.place);
    Some(error!(
        InvalidProof,
        "{bus} does not balance: the values at row {row} of table {table}, each counted from 0, are not provided or \
         received as often as they are looked up or sent{remark}"
    ))
}

/// Visits the rows in order. It stops at any row whose exclusive flags are wrong, and gives that error.
fn for_each_use<F: GpuField>(
    scheme: &Scheme,
    tables: &[Table<'_, F>],
    visit: &mut dyn FnMut(Use<'_, F>),
) -> Result<Option<Error>> {
    for (index, table) in tables.iter().enumerate().filter(|(_, table)| table.lookups() > 0) {
        let (mut graph, mask) = (Graph::default(), Kind::Global(MASK_BUS.into()));
        let lookups = graph.add_lookups(table.program.layout.lookups.iter().filter(|lookup| lookup.kind != mask));
        let (count, mut tuple) = (1u32 << table.log_rows, Vec::new());
        let at_once = (CELLS_AT_ONCE / table.air.width()).max(1);
        for first in (0..count).step_by(at_once) {
            let range = first..count.min(first + at_once as u32);
            let rows = Rows::read(scheme, table, range.clone())?;
            for row in range {
                let frame = rows.frame(row);
                let nodes: Vec<F> = evaluate(&graph.nodes, |node| frame.leaf::<F>(node));
                // Local lookups come first, so a place among all is a place among them.
                for (place, Lookup { bus, tuples, flags, bound }) in lookups.iter().enumerate() {
                    let flag = |branch: usize| flags.as_ref().map_or(F::ONE, |flags| nodes[flags[branch] as usize]);
                    let mut raised = (0..tuples.len()).map(flag).filter(|flag| !flag.is_zero());
                    if flags.is_some()
                        && !matches!((raised.next().is_none_or(|flag| flag.is_one()), raised.next()), (true, None))
                    {
                        return Ok(Some(error!(
                            InvalidProof,
                            "row {row} of table {index}, each counted from 0, has wrong flags for an exclusive lookup on the \
                             bus {:?}; expected at most one 1, and otherwise zeros",
                            bus.as_deref().unwrap_or_default()
                        )));
                    }
                    let bus = bus.as_deref().map_or(Bus::Local(index, place), Bus::Named);
                    for (branch, Tuple { values, count }) in tuples.iter().enumerate() {
                        let count = nodes[*count as usize] * flag(branch);
                        if !count.is_zero() {
                            tuple.clear();
                            tuple.extend(values.iter().map(|&node| nodes[node as usize]));
                            visit(Use { bus, values: &tuple, count, is_provided: *bound == 0, table: index, row });
                        }
                    }
                }
            }
        }
    }
    Ok(None)
}
