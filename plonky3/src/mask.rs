//! The bus that hides each table's sum over its lookups.
//!
//! A batch proof publishes, for each table, the sum of count/(α − tuple) over all its rows and lookups. Plonky3's hiding
//! leaves those sums as they are, and α is public. So anyone could test a guess of what a table puts on its buses.
//!
//! With hiding, the tables that use a bus therefore stand in a ring, and each sends one fresh random tuple to the next. A
//! tuple has as many values as the extension has coefficients, so it adds a nearly uniform term to its sender's sum, and
//! takes it from its receiver's. The sums are then random, but for their total of zero. This needs no constraint: its bus
//! has a challenge of its own, so nothing on it can cancel what is on another.

use primeshade_host::random::random_seed;
use primeshade_host::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::air_file::{Lookup, Node, Tuple};
use crate::field::degree;
use crate::{DataAir, GpuField, TableAir};

pub(crate) const MASK_BUS: &str = "primeshade/mask";

/// The columns that a table in the ring gains after its own: a tuple, and its count.
pub(crate) fn mask_columns<F: GpuField>() -> usize {
    degree::<F>() + 1
}

/// The tables that need masks. A table's sum over its local lookups is zero, and so is that of the only table on any bus.
pub(crate) fn ring<F: GpuField>(airs: &[TableAir<F>], is_hiding: bool) -> Result<Vec<usize>> {
    let buses = |table: usize| airs[table].0.file.lookups().iter().filter_map(|lookup| lookup.bus.as_deref());
    ensure!(
        (0..airs.len()).flat_map(buses).all(|bus| bus != MASK_BUS),
        InvalidInput,
        "a bus is named {MASK_BUS}, which hiding adds by itself; expected another name"
    );
    let ring: Vec<usize> = (0..airs.len()).filter(|&table| buses(table).next().is_some()).collect();
    Ok(if is_hiding && ring.len() > 1 { ring } else { Vec::new() })
}

pub(crate) fn masked<F: GpuField>(TableAir(air): &TableAir<F>) -> Result<TableAir<F>> {
    let mut file = air.file.clone();
    let mut values = Vec::from_iter((file.nodes.len() as u32..).take(mask_columns::<F>()));
    file.nodes.extend((file.columns as u32..).take(values.len()).map(Node::Row));
    file.columns += values.len();
    let count = values.remove(degree::<F>());
    file.add_lookups(vec![Lookup {
        bus: Some(MASK_BUS.into()),
        tuples: vec![Tuple { values, count }],
        flags: None,
        bound: 0,
    }]);
    DataAir::of_description(file).map(TableAir)
}

/// The first two rows of the masks' columns, for each table in a ring of this length. The other rows are zeros.
pub(crate) fn fresh_masks<F: GpuField>(length: usize) -> Result<Vec<Vec<F>>> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let mut generator = StdRng::from_seed(random_seed()?);
    let tuples: Vec<Vec<F>> =
        (0..length).map(|_| (0..degree::<F>()).map(|_| F::draw(&mut generator)).collect()).collect();
    let rows =
        |place: usize| [&tuples[place][..], &[F::ONE], &tuples[(place + length - 1) % length], &[F::NEG_ONE]].concat();
    Ok((0..length).map(rows).collect())
}
