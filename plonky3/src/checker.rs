//! Plonky3's verifiers, behind checks of what a proof merely claims.

use std::sync::{Arc, OnceLock};

use p3_air::BaseAir;
use p3_batch_stark::CommonData;
use p3_batch_stark::common::{GlobalPreprocessed, PreprocessedInstanceMeta};
use p3_fri::FriParameters;
use p3_uni_stark::PreprocessedVerifierKey;
use primeshade_host::{Result, ensure, error};

use crate::any_proof::AnyProof;
use crate::config::fresh;
use crate::proof::Digest;
use crate::settings::{MOST_BITS, PREPROCESSED_SALT_SEED, Protocol};
use crate::size::{ProofSize, TableSize};
use crate::statement::Statement;
use crate::{GpuConfig, GpuField, StarkOptions, TableAir};

const MOST_PROOF_BYTES: u64 = 64 << 20;
/// For the extended preprocessed columns and their tree. Wasm has 4 GiB, and traps when that runs out.
const MOST_KEY_BYTES: u64 = 1 << 30;

/// The height that a proof's trace must have. A proof names its own height, and an AIR holds at any, so a prover could
/// otherwise pass off a shorter computation. A `usize` converts to `Exactly`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// This count of rows, before any hiding doubles it.
    Exactly(usize),
    /// For a statement that holds whatever the height is.
    Any,
}

impl From<usize> for Rows {
    fn from(rows: usize) -> Self {
        Self::Exactly(rows)
    }
}

/// A statement with its configuration.
pub(crate) struct Checker<SC: GpuConfig> {
    pub(crate) statement: Arc<Statement<SC::Val>>,
    pub(crate) config: SC,
    /// Of the preprocessed columns, if there are any. A prover has it from the GPU, and a verifier finds it when first needed.
    pub(crate) root: OnceLock<Option<Digest>>,
}

impl<SC: GpuConfig> Checker<SC> {
    pub(crate) fn new(
        protocol: Protocol,
        airs: Vec<TableAir<SC::Val>>,
        fri: &FriParameters<()>,
        options: StarkOptions,
    ) -> Result<Self> {
        let statement = Statement::new(protocol, airs, fri, options, (SC::SETTINGS, SC::LAY_OUT))?;
        let config = fresh(fri, statement.digest.as_ref().map_or(&[], |digest| digest))?;
        Ok(Self { statement: Arc::new(statement), config, root: OnceLock::new() })
    }

    /// Commits to any preprocessed columns on the CPU, unless that has been done.
    pub(crate) fn prepare(&self) -> Result<()> {
        let Statement { airs, fri, .. } = &*self.statement;
        if self.root.get().is_none() {
            self.statement.check_key_size()?;
            for (table, rows) in airs.iter().enumerate().filter_map(|(table, air)| Some((table, air.0.fixed_rows()?))) {
                self.statement.about(table, self.statement.check_least_rows(table, rows))?;
            }
            // This configuration has a public seed, so it must commit to nothing else.
            let commit =
                || SC::build(fri, &[], || Ok(PREPROCESSED_SALT_SEED))?.preprocessed_root(airs).map_err(refusal);
            let root = airs.iter().any(|air| air.preprocessed_width() > 0).then(commit).transpose()?;
            self.root.get_or_init(|| root);
        }
        Ok(())
    }

    /// Takes bytes that have passed [`Statement::may_have_length`], with the same `rows`.
    pub(crate) fn verify_bytes(&self, bytes: &[u8], public_values: &[Vec<SC::Val>], rows: &[Rows]) -> Result<bool> {
        let statement = &self.statement;
        let Some(proof) = AnyProof::from_bytes(statement.protocol, bytes) else { return Ok(false) };
        let is_allowed = |(table, &bits): (usize, &usize)| {
            statement
                .allowed_log_rows(table, rows[table])
                .any(|log_rows| log_rows + statement.settings.hiding() == bits)
        };
        let claims = proof.degree_bits();
        if claims.len() != rows.len() || public_values.len() != rows.len() || !claims.iter().enumerate().all(is_allowed)
        {
            return Ok(false);
        }
        self.prepare()?;
        Ok(self.verify(&proof, public_values).is_ok())
    }

    /// Takes a proof with a height for each table, once the root is known.
    pub(crate) fn verify(&self, proof: &AnyProof<SC>, public_values: &[Vec<SC::Val>]) -> Result<(), String> {
        let airs = &self.statement.airs;
        match proof {
            AnyProof::Uni(proof) => self.config.verify(&airs[0].0, proof, &public_values[0], self.key().as_ref()),
            AnyProof::Batch(proof) => {
                let rows: Vec<usize> =
                    proof.degree_bits.iter().map(|bits| 1 << (bits - SC::SETTINGS.hiding())).collect();
                self.config.verify_batch(airs, proof, public_values, &self.common_data(&rows))
            }
        }
    }

    /// For a uni-STARK, once the root is known.
    pub(crate) fn key(&self) -> Option<PreprocessedVerifierKey<SC>> {
        let GlobalPreprocessed { commitment, mut instances, .. } = self.preprocessed()?;
        instances.remove(0).map(|own| PreprocessedVerifierKey {
            width: own.width,
            degree_bits: own.degree_bits,
            commitment,
        })
    }

    /// For a batch with these heights, once the root is known.
    pub(crate) fn common_data(&self, rows: &[usize]) -> CommonData<SC> {
        let lookups = |(table, &rows): (usize, &usize)| match self.statement.airs[table].0.file.lookups() {
            [] => Default::default(),
            _ => self.statement.layout(table, rows).lookups.clone(),
        };
        SC::common_data(self.preprocessed(), rows.iter().enumerate().map(lookups).collect())
    }

    fn preprocessed(&self) -> Option<GlobalPreprocessed<SC>> {
        let commitment = SC::commitment((*self.root.get()?)?);
        let mut matrix_to_instance = Vec::new();
        let describe = |(table, TableAir(air)): (usize, &TableAir<SC::Val>)| {
            let degree_bits = air.fixed_rows()?.ilog2() as usize + SC::SETTINGS.hiding();
            matrix_to_instance.push(table);
            Some(PreprocessedInstanceMeta {
                matrix_index: matrix_to_instance.len() - 1,
                width: air.preprocessed_width(),
                degree_bits,
            })
        };
        let instances = self.statement.airs.iter().enumerate().map(describe).collect();
        Some(GlobalPreprocessed { commitment, instances, matrix_to_instance })
    }
}

fn refusal(cause: String) -> primeshade_host::Error {
    error!(InvalidInput, "Plonky3 cannot commit to the preprocessed columns: {cause}")
}

impl<F: GpuField> Statement<F> {
    /// Whether a proof can be so many bytes long. Decoding can take 30 times as much memory as it reads, so this comes first.
    pub(crate) fn may_have_length(&self, rows: &[Rows], bytes: u64) -> Result<bool> {
        let (given, expected, hiding) = (rows.len(), self.airs.len(), self.settings.hiding());
        ensure!(given == expected, InvalidInput, "rows has {given} entries; expected {expected}, one for each AIR");
        ensure!(bytes <= MOST_PROOF_BYTES, TooLarge, "the proof has {bytes} bytes; expected at most 64 MiB");
        self.check_key_size()?;
        let largest = |(table, TableAir(air)): (usize, &TableAir<F>)| {
            // The quotient has a chunk for each degree but the first, rounded up to a power of two, and twice that with hiding.
            let chunks = (air.degree_bound + hiding).next_power_of_two() << hiding;
            Some(TableSize {
                log_rows: self.allowed_log_rows(table, rows[table]).last()?,
                chunks,
                lookups: air.file.lookups().len(),
            })
        };
        let sizes: Option<Vec<TableSize>> = self.airs.iter().enumerate().map(largest).collect();
        Ok(sizes.is_some_and(|sizes| bytes <= ProofSize::new(self, &sizes).most_bytes))
    }

    /// The logarithm of each count of rows that a proof may claim for a table.
    fn allowed_log_rows(&self, table: usize, rows: Rows) -> impl Iterator<Item = usize> {
        let fits = |log_rows: &usize| self.log_height(*log_rows) <= F::TWO_ADICITY.min(MOST_BITS);
        let fixed = self.airs[table].0.fixed_rows();
        let is_allowed = move |count: usize| {
            [Rows::Any, Rows::Exactly(count)].contains(&rows) && fixed.is_none_or(|fixed| fixed == count)
        };
        (0..).take_while(fits).filter(move |log_rows| is_allowed(1 << log_rows))
    }

    fn check_key_size(&self) -> Result<()> {
        // A row also has a salt, and a leaf and a parent of 32 bytes each.
        let row_bytes =
            |air: &TableAir<F>| ((air.preprocessed_width() + self.settings.salt) * size_of::<F::Word>() + 64) as u64;
        let bytes: u64 = self.airs.iter().map(|air| air.0.fixed_rows().unwrap_or(0) as u64 * row_bytes(air)).sum();
        let bytes = bytes.saturating_mul(1 << self.log_height(0));
        ensure!(
            bytes <= MOST_KEY_BYTES,
            TooLarge,
            "the extended preprocessed columns and their tree take {bytes} bytes; expected at most 1 GiB, so keep their key \
             in Rust, for Plonky3's own verifier"
        );
        Ok(())
    }
}
