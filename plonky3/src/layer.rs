//! FRI's codewords, and the *layers* that commit to them.
//!
//! Each round halves the codeword at least, and waits for a root. Once a codeword is short, that wait and the GPU's chain
//! of hashes take longer than the host does for the whole round. So the last rounds run here, on Plonky3's hashes.

use futures_util::future::try_join;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::util::reverse_matrix_index_bits;
use primeshade::stark::scheme::{Answer, Codeword, Commitment, Job};
use primeshade_host::Result;
use primeshade_host::random::random_seed;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::GpuField;
use crate::challenger::Challenger;
use crate::field::{element, plain};
use crate::proof::Digest;

/// The longest codeword that the host commits to.
const MOST_HOST_VALUES: usize = 128;

/// Bit-reversed values on a subgroup.
pub(crate) enum Values<F: GpuField> {
    OnGpu(Codeword),
    OnHost(Vec<F::Extension>),
}

pub(crate) enum Layer {
    OnGpu(Commitment),
    OnHost(HostTree),
}

pub(crate) struct HostTree {
    /// Each leaf's plain values, and then so many of salt.
    rows: Vec<Vec<u64>>,
    salt: usize,
    /// Node i has children 2·i and 2·i + 1. The root is node 1, and the leaves are the second half.
    nodes: Vec<Digest>,
}

impl<F: GpuField> Values<F> {
    /// Commits to leaves of 2^log_arity values and so many elements of salt, and moves a short codeword to the host.
    pub(crate) async fn commit(
        &mut self,
        job: &mut Job<'_>,
        challenger: &Challenger<F>,
        log_arity: usize,
        salt: usize,
    ) -> Result<Layer> {
        let length = if let Self::OnGpu(codeword) = self { codeword.length() as usize } else { 0 };
        match self {
            Self::OnGpu(codeword) if length > 2 * MOST_HOST_VALUES => {
                job.commit_codeword(codeword).await.map(Layer::OnGpu)
            }
            // The GPU's last layer. Its values come back with its root, and the host folds them.
            Self::OnGpu(codeword) if length > MOST_HOST_VALUES => {
                let reading = job.read_codeword(codeword, length);
                let (commitment, values) = try_join(job.commit_codeword(codeword), reading).await?;
                *self = Self::OnHost(values.iter().map(element::<F>).collect());
                Ok(Layer::OnGpu(commitment))
            }
            _ => HostTree::new(self.on_host(job, usize::MAX).await?, challenger, log_arity, salt).map(Layer::OnHost),
        }
    }

    /// A fold of any arity is binary ones, by β, β², β⁴ and so on. The last argument is the next fold's, if there is one.
    pub(crate) fn fold(
        mut self,
        job: &Job<'_>,
        beta: F::Extension,
        log_arity: usize,
        next: Option<u32>,
    ) -> Result<Self> {
        for fold in 0..log_arity {
            let (beta, next) = (beta.exp_power_of_2(fold), next.filter(|_| fold + 1 == log_arity));
            self = match self {
                Self::OnGpu(codeword) => Self::OnGpu(job.fold(&codeword, plain::<F>(beta), next)?),
                Self::OnHost(values) => Self::OnHost(halved::<F>(&values, beta)),
            };
        }
        Ok(self)
    }

    /// Has `add` add something to the codeword on the GPU. For one on the host, it adds to zeros that then come back.
    pub(crate) async fn add(&mut self, job: &Job<'_>, add: impl FnOnce(&mut Codeword) -> Result<()>) -> Result<()> {
        match self {
            Self::OnGpu(codeword) => add(codeword),
            Self::OnHost(values) => {
                let mut summands = job.codeword(values.len().ilog2(), None)?;
                add(&mut summands)?;
                let summands = job.read_codeword(&summands, values.len()).await?;
                values.iter_mut().zip(&summands).for_each(|(value, summand)| *value += element::<F>(summand));
                Ok(())
            }
        }
    }

    /// The first values, up to so many.
    pub(crate) async fn on_host(&mut self, job: &Job<'_>, most: usize) -> Result<&[F::Extension]> {
        if let Self::OnGpu(codeword) = self {
            *self = Self::OnHost(job.read_codeword(codeword, most).await?.iter().map(element::<F>).collect());
        }
        let Self::OnHost(values) = self else { unreachable!("they were just read") };
        Ok(&values[..most.min(values.len())])
    }
}

/// Neighbours are f(x) and f(−x), and give (f(x) + f(−x))/2 + β·(f(x) − f(−x))/(2·x).
fn halved<F: GpuField>(values: &[F::Extension], beta: F::Extension) -> Vec<F::Extension> {
    let inverse_root = F::two_adic_generator(values.len().ilog2() as usize).inverse();
    let mut inverses = RowMajorMatrix::new_col(inverse_root.powers().take(values.len() / 2).collect());
    reverse_matrix_index_bits(&mut inverses);
    let fold =
        |(pair, inverse_x): (&[F::Extension], F)| (pair[0] + pair[1] + beta * (pair[0] - pair[1]) * inverse_x).halve();
    values.chunks(2).zip(inverses.values).map(fold).collect()
}

impl Layer {
    pub(crate) fn root(&self) -> Digest {
        match self {
            Self::OnGpu(commitment) => commitment.root(),
            Self::OnHost(tree) => tree.nodes[1],
        }
    }
}

impl HostTree {
    fn new<F: GpuField>(
        values: &[F::Extension],
        challenger: &Challenger<F>,
        log_arity: usize,
        salt: usize,
    ) -> Result<Self> {
        let mut generator = (salt > 0).then(random_seed).transpose()?.map(StdRng::from_seed);
        let leaf = |values: &[F::Extension]| {
            let mut row = F::Extension::flatten_to_base(values.into());
            if let Some(generator) = &mut generator {
                row.extend((0..salt).map(|_| F::from_u64(generator.random_range(..F::ORDER_U64))));
            }
            row
        };
        let leaves: Vec<Vec<F>> = values.chunks(1 << log_arity).map(leaf).collect();
        let rows = leaves.iter().map(|row| row.iter().map(F::as_canonical_u64).collect()).collect();
        Ok(Self { rows, salt, nodes: challenger.tree(&leaves) })
    }

    pub(crate) fn answer(&self, index: usize) -> Answer {
        let (leaves, row) = (self.rows.len(), &self.rows[index]);
        let (values, salt) = row.split_at(row.len() - self.salt);
        let siblings = (0..leaves.ilog2()).map(|level| self.nodes[((leaves + index) >> level) ^ 1]).collect();
        Answer { rows: vec![values.into()], salts: vec![salt.into()], siblings }
    }
}
