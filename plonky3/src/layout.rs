//! How many columns a table's lookups take, and how many chunks its quotient. Plonky3 decides both from its degrees.

use p3_air::symbolic::{AirLayout, SymbolicExpressionExt};
use p3_batch_stark::symbolic::get_log_num_quotient_chunks;
use p3_field::Algebra;
use p3_lookup::{LogUpGadget, Lookups};

use crate::settings::Protocol;
use crate::{GpuField, TableAir};

pub struct Layout<F: GpuField> {
    /// One for each column of fractions. Lookups on one bus share a column as far as the quotient has room for its degree.
    pub(crate) lookups: Lookups<F>,
    /// The logarithm of the quotient's count of chunks, before hiding doubles that.
    pub(crate) log_chunks: usize,
}

/// [`Layout::new`], whose bound only a concrete field can meet.
pub type LayOut<F> = fn(&TableAir<F>, Protocol, usize, usize) -> Layout<F>;

impl<F: GpuField> Layout<F> {
    /// `hiding` is 0 or 1. The count of rows matters only if the AIR has periodic columns.
    pub(crate) fn new(air: &TableAir<F>, protocol: Protocol, rows: usize, hiding: usize) -> Self
    where
        SymbolicExpressionExt<F, F::Extension>: Algebra<F::Extension>,
    {
        let (columns, gadget) = (AirLayout::from_air(air), LogUpGadget::new());
        let lookups = match air.0.file.lookups() {
            [] => Lookups::default(),
            _ => Lookups::from_air::<F::Extension, _>(air),
        };
        let log_chunks = match protocol {
            Protocol::Uni => p3_uni_stark::get_log_num_quotient_chunks::<F, _>(&air.0, columns, rows, hiding),
            Protocol::Batch => {
                get_log_num_quotient_chunks::<F, F::Extension, _, _>(air, columns, rows, &lookups, hiding, &gadget)
            }
        };
        Self { lookups: lookups.pack_same_bus(&gadget, (1 << log_chunks) + 1 - hiding), log_chunks }
    }
}
