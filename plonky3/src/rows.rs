//! Rows of a table on the host, for finding what is wrong with them.

use std::ops::Range;

use p3_air::BaseAir;
use primeshade::stark::scheme::{HostMatrix, Scheme};
use primeshade_host::Result;

use crate::GpuField;
use crate::expressions::Frame;
use crate::field::elements;
use crate::instance::Table;

/// Some adjacent rows, and the one that follows them.
pub(crate) struct Rows<'a, F> {
    first: u32,
    count: usize,
    /// The values of the trace, of the preprocessed columns and of the periodic ones. Each is row-major.
    matrices: [Vec<F>; 3],
    public_values: &'a [F],
}

impl<'a, F: GpuField> Rows<'a, F> {
    pub(crate) fn read(scheme: &Scheme, table: &Table<'a, F>, rows: Range<u32>) -> Result<Self> {
        let next = rows.end % (1 << table.log_rows);
        let read = |matrix: Option<&HostMatrix<'_>>| {
            let Some(matrix) = matrix else { return Ok(Vec::new()) };
            Result::Ok(elements(
                &[scheme.read_rows(matrix, rows.clone())?, scheme.read_rows(matrix, next..next + 1)?].concat(),
            ))
        };
        let periodic = (rows.start..=rows.end).flat_map(|row| table.air.periodic_values(row as usize)).collect();
        let matrices = [read(Some(table.trace))?, read(table.air.preprocessed_matrix().as_ref())?, periodic];
        Ok(Self { first: rows.start, count: rows.len() + 1, matrices, public_values: table.public_values })
    }

    /// Its selectors are zeros.
    pub(crate) fn frame(&self, row: u32) -> Frame<'_, F, F, F, F> {
        let [trace, preprocessed, periodic] = self.matrices.each_ref().map(|values| {
            let columns = values.len() / self.count;
            [0, 1].map(|offset| &values[((row - self.first) as usize + offset) * columns..][..columns])
        });
        Frame { trace, preprocessed, periodic: periodic[0], public_values: self.public_values, selectors: [F::ZERO; 3] }
    }
}
