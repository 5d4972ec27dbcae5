//! Why a proof failed. No message has a value of a trace, since those may be secret.

use p3_air::BaseAir;
use p3_field::Field;
use primeshade::stark::scheme::Values;
use primeshade_host::{Error, Result, error};

use crate::GpuField;
use crate::air_file::{AirFile, Element, Node};
use crate::balance::first_imbalance;
use crate::expressions::{Frame, evaluate};
use crate::field::degree;
use crate::program::{combined_weights, value_of};
use crate::rows::Rows;
use crate::settings::Protocol;
use crate::steps::Proving;

impl<F: GpuField> Proving<'_, F> {
    /// The first row and constraint that a trace breaks, or else a bus that does not balance, or else `cause`. This uploads
    /// the traces again.
    pub(crate) async fn explain(&mut self, alpha: F::Extension, cause: &str) -> Result<Error> {
        for index in 0..self.tables.len() {
            let Some((row, constraint)) = self.first_broken(index, alpha).await? else { continue };
            let place = match self.instance.statement.protocol {
                Protocol::Uni => "the trace".into(),
                Protocol::Batch => format!("table {index}"),
            };
            let purpose = bus_of_flag(&self.tables[index].air.file, constraint)
                .map_or_else(String::new, |bus| format!("; expected a flag of 0 or 1 for the bus {bus:?}"));
            return Ok(error!(
                InvalidProof,
                "row {row} of {place} breaks constraint {constraint}, each counted from 0{purpose}"
            ));
        }
        Ok(first_imbalance(&self.instance.scheme, self.tables)?.unwrap_or_else(|| {
            error!(
                InvalidProof,
                "the proof does not verify, though the trace breaks no constraint: {cause}. A constraint may have several \
                 factors of isTransition, for which Plonky3's quotient can be too short"
            )
        }))
    }

    /// The GPU finds the first row where the constraints, combined by a random α, are not zero. The host finds which it is.
    async fn first_broken(&mut self, index: usize, alpha: F::Extension) -> Result<Option<(u32, usize)>> {
        let (table, scheme, lowered) = (&self.tables[index], &self.instance.scheme, self.lowered(index));
        let (air, own) = (table.air, &lowered.constraints[..table.air.file.constraints.len()]);
        let mut matrices = Vec::new();
        for matrix in [Some(table.trace), air.preprocessed_matrix().as_ref(), table.periodic.as_ref()] {
            matrices.push(self.upload(matrix).await?);
        }
        let sum = table.program.own_constraints(scheme, air, &lowered)?;
        let (constants, weights) =
            (table.program.constants(table.public_values, &lowered), combined_weights(own, alpha));
        let (matrices, values) =
            (Vec::from_iter(matrices.iter().map(Option::as_ref)), Values { constants: &constants, weights: &weights });
        let Some(row) = self.job.first_nonzero_row(&sum, &matrices, values).await? else { return Ok(None) };

        let rows = Rows::read(scheme, table, row..row + 1)?;
        let Frame { trace, preprocessed, periodic, .. } = rows.frame(row);
        // The masks' columns and the lookups' follow, and none of these constraints reads them.
        let columns = air.width() + (table.lookups() + 1) * degree::<F>();
        let trace = trace.map(|row| [row, &F::zero_vec(columns - row.len())].concat());
        // The selectors are not normalised, so they are not 1 where they are not 0.
        let (count, root) = (1u32 << table.log_rows, F::two_adic_generator(table.log_rows));
        let only_at = |place: u32, value: F| if row == place { value * F::from_u32(count) } else { F::ZERO };
        let frame = Frame {
            trace: trace.each_ref().map(Vec::as_slice),
            preprocessed,
            periodic,
            public_values: &[table.public_values, &lowered.parameters].concat(),
            selectors: [only_at(0, F::ONE), only_at(count - 1, root), root.exp_u64(row.into()) - root.inverse()],
        };
        let values: Vec<F> = evaluate(&table.program.nodes, |node| frame.leaf::<F>(node));
        let values: Vec<F::Extension> = values.into_iter().map(Into::into).collect();
        Ok(own
            .iter()
            .position(|constraint| !value_of::<F>(constraint, &values).is_zero())
            .map(|constraint| (row, constraint)))
    }
}

/// The bus whose flag this constraint keeps to 0 or 1, if it has the form that `defineAir` gives such a constraint.
fn bus_of_flag(file: &AirFile, constraint: usize) -> Option<&str> {
    let node = |index: u32| file.nodes[index as usize];
    let Node::Mul(flag, difference) = node(file.constraints[constraint]) else { return None };
    let is_flag_check =
        matches!(node(difference), Node::Sub(left, one) if left == flag && node(one) == Node::Constant(Element(1)));
    let is_counted = |count: u32| count == flag || node(count) == Node::Neg(flag);
    let lookup = file.lookups().iter().find(|lookup| is_flag_check && is_counted(lookup.tuples[0].count))?;
    lookup.bus.as_deref()
}
