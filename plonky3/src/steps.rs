//! The steps that both protocols take between their challenges, on the GPU's commitment scheme.

use futures_util::future::{try_join, try_join_all};
use p3_air::BaseAir;
use p3_batch_stark::proof::OpenedValuesWithLookups;
use p3_field::PrimeCharacteristicRing;
use p3_uni_stark::{OpenedValues, PreprocessedOpenedValues};
use primeshade::stark::scheme::{Commitment, GpuMatrix, HostMatrix, Job, Source, Values};
use primeshade_host::Result;

use crate::GpuField;
use crate::challenger::Challenger;
use crate::field::{element, matrix_of, plain};
use crate::instance::{Instance, Table};
use crate::lowering::{LookupValues, Lowered};
use crate::mask::{fresh_masks, mask_columns};
use crate::openings::{Opener, Request};
use crate::program::combined_weights;
use crate::proof::{Contents, TableContents};

/// One proof in the making.
pub(crate) struct Proving<'a, F: GpuField> {
    pub(crate) job: Job<'a>,
    pub(crate) challenger: Challenger<F>,
    pub(crate) instance: &'a Instance<F>,
    pub(crate) tables: &'a [Table<'a, F>],
    /// For each table, its lookups' challenges and the sum of its fractions. They are empty and `None` if it has no lookups.
    pub(crate) challenges: Vec<Vec<F::Extension>>,
    pub(crate) totals: Vec<Option<F::Extension>>,
}

/// All that a proof commits to before it opens anything, but the preprocessed columns.
pub(crate) struct Commitments {
    pub(crate) traces: Commitment,
    pub(crate) lookups: Option<Commitment>,
    pub(crate) quotients: Commitment,
    pub(crate) random: Option<Commitment>,
}

impl<F: GpuField> Proving<'_, F> {
    /// A table's constraints, with the challenges and the sum that are known so far.
    pub(crate) fn lowered(&self, index: usize) -> Lowered<F> {
        let (table, total) = (&self.tables[index], self.totals[index].unwrap_or(F::Extension::ZERO));
        table.program.lower(table.air, LookupValues { challenges: &self.challenges[index], total })
    }

    /// Uploads a small matrix, if there is one.
    pub(crate) async fn upload(&mut self, matrix: Option<&HostMatrix<'_>>) -> Result<Option<GpuMatrix>> {
        Ok(self.job.upload(matrix.as_slice()).await?.pop())
    }

    /// Also gives each trace on the GPU, if its lookups will need it.
    pub(crate) async fn commit_traces(&mut self) -> Result<(Commitment, Vec<Option<GpuMatrix>>)> {
        let mut traces = self.job.upload(&Vec::from_iter(self.tables.iter().map(|table| table.trace))).await?;
        let ring = &self.instance.statement.ring;
        for (&index, masks) in ring.iter().zip(fresh_masks::<F>(ring.len())?) {
            let masks = self.job.upload(&[&matrix_of(&masks, mask_columns::<F>())]).await?;
            traces[index] = self.job.join(&traces[index], &masks[0])?;
        }
        let (mut groups, mut kept) = (Vec::new(), Vec::new());
        for (table, trace) in self.tables.iter().zip(traces) {
            groups.push(self.job.interpolate(&trace)?);
            kept.push((table.lookups() > 0).then_some(trace));
        }
        Ok((self.job.commit(groups).await?, kept))
    }

    /// Makes each table's columns of fractions, and finds their sums. It needs the lookups' challenges.
    pub(crate) async fn commit_lookups(&mut self, traces: Vec<Option<GpuMatrix>>) -> Result<Option<Commitment>> {
        let (mut groups, mut owners, mut totals) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (table, trace)) in self.tables.iter().zip(traces).enumerate() {
            let Some(fractions) = &table.program.fractions else { continue };
            let preprocessed = self.upload(table.air.preprocessed_matrix().as_ref()).await?;
            let (periodic, lowered) = (self.upload(table.periodic.as_ref()).await?, self.lowered(index));
            let weights: Vec<_> =
                lowered.fractions.iter().flatten().flatten().map(|term| plain::<F>(term.weight)).collect();
            let values =
                Values { constants: &table.program.constants(table.public_values, &lowered), weights: &weights };
            let matrices = [&trace, &preprocessed, &periodic].map(Option::as_ref);
            let (columns, total) = self.job.running_sum(fractions, &matrices, values)?;
            groups.push(self.job.interpolate(&columns)?);
            owners.push(index);
            totals.push(total);
        }
        if groups.is_empty() {
            return Ok(None);
        }
        let (commitment, totals) = try_join(self.job.commit(groups), try_join_all(totals)).await?;
        owners.into_iter().zip(&totals).for_each(|(index, total)| self.totals[index] = Some(element::<F>(total)));
        Ok(Some(commitment))
    }

    /// Combines each table's constraints by powers of α. With hiding, it also commits to a random polynomial for each.
    pub(crate) async fn commit_quotients(
        &mut self,
        traces: Commitment,
        lookups: Option<Commitment>,
        alpha: F::Extension,
    ) -> Result<Commitments> {
        let mut groups = Vec::new();
        let sources =
            |commitment| Vec::from_iter(Option::into_iter(commitment).flat_map(Commitment::groups)).into_iter();
        let [mut own, mut known, mut fractions] =
            [Some(&traces), self.instance.preprocessed.as_ref(), lookups.as_ref()].map(sources);
        for (index, table) in self.tables.iter().enumerate() {
            let (periodic, lowered) = (self.upload(table.periodic.as_ref()).await?, self.lowered(index));
            let sources = [
                own.next().map(Source::Committed),
                table.air.fixed_rows().and_then(|_| known.next()).map(Source::Committed),
                periodic.as_ref().map(Source::Periodic),
                self.totals[index].and_then(|_| fractions.next()).map(Source::Committed),
            ];
            let constants = table.program.constants(table.public_values, &lowered);
            let values = Values { constants: &constants, weights: &combined_weights(&lowered.constraints, alpha) };
            let shape = [table.log_rows as u32, table.log_chunks as u32];
            groups.push(self.job.quotient(&table.program.constraints, &sources, values, shape)?);
        }
        let quotients = self.job.commit(groups).await?;

        let groups = self.tables.iter().map(|table| self.job.random(table.log_rows as u32));
        let random = match groups.collect::<Result<Option<Vec<_>>>>()? {
            Some(groups) => Some(self.job.commit(groups).await?),
            None => None,
        };
        Ok(Commitments { traces, lookups, quotients, random })
    }

    /// Opens everything at ζ, in the order that both protocols have.
    pub(crate) async fn open(
        &mut self,
        commitments: Commitments,
        zeta: F::Extension,
    ) -> Result<Contents<F, F::Extension>> {
        let Commitments { traces, lookups, quotients, random } = commitments;
        let (trace_root, quotient_root) = (traces.root(), quotients.root());
        let [lookup_root, random_root] =
            [&lookups, &random].map(|commitment| commitment.as_ref().map(Commitment::root));
        let (statement, tables) = (&self.instance.statement, self.tables);
        let masked = statement.settings.random_columns();
        // The function says whether a table is opened at the next point too, if it has a group in the commitment.
        let request =
            |commitment: Option<Commitment>, random_columns, opens_next: fn(&Table<'_, F>) -> Option<bool>| {
                Some(Request {
                    commitment: commitment?,
                    opens_next: tables.iter().filter_map(opens_next).collect(),
                    random_columns,
                })
            };
        let requests = [
            request(random, masked, |_| Some(false)),
            request(Some(traces), masked, |table| Some(!table.air.file.next_row_columns.is_empty())),
            request(Some(quotients), masked, |_| Some(false)),
            request(self.instance.preprocessed.clone(), 0, |table| {
                table.air.fixed_rows().map(|_| !table.air.preprocessed_next_row_columns().is_empty())
            }),
            request(lookups, masked, |table| (table.lookups() > 0).then_some(true)),
        ];
        let is_present = requests.each_ref().map(Option::is_some);
        let (fri, salt) = (&statement.fri, statement.settings.salt);
        let opener = Opener { job: &mut self.job, challenger: &self.challenger, fri, salt };
        let (values, opening) = opener.open(requests.into_iter().flatten().collect(), zeta).await?;

        // For each commitment, its matrices' rows at ζ and perhaps at the next point.
        let mut values = values.into_iter();
        let [mut random, mut traces, mut chunks, mut known, mut fractions] = is_present.map(|is_present| {
            let matrices = is_present.then(|| values.next()).flatten().unwrap_or_default();
            matrices.into_iter().map(|mut rows| (rows.remove(0), rows.pop()))
        });
        let contents = |(table, &total): (&Table<'_, F>, &Option<F::Extension>)| {
            let (trace_local, trace_next) = traces.next().unwrap_or_default();
            let preprocessed = table.air.fixed_rows().and_then(|_| known.next());
            let base_opened_values = OpenedValues {
                trace_local,
                trace_next,
                preprocessed: preprocessed.map(|(local, next)| PreprocessedOpenedValues { local, next }),
                quotient_chunks: chunks.by_ref().take(1 << table.log_chunks).map(|rows| rows.0).collect(),
                random: random.next().map(|rows| rows.0),
            };
            let (permutation_local, next) = total.and_then(|_| fractions.next()).unwrap_or_default();
            let values = OpenedValuesWithLookups {
                base_opened_values,
                permutation_local,
                permutation_next: next.unwrap_or_default(),
            };
            TableContents { values, total, degree_bits: table.log_rows + statement.settings.hiding() }
        };
        let tables = tables.iter().zip(&self.totals).map(contents).collect();
        Ok(Contents { trace_root, lookup_root, quotient_root, random_root, tables, opening })
    }
}
