//! FRI's codewords, and the *layers* that commit to them.
//!
//! Each round halves the codeword at least, and waits for a root. Once a codeword is short, that wait and the GPU's chain
//! of hashes take longer than the host does for the whole round. So the last rounds run here, on Plonky3's hashes.

use futures_util::future::try_join;
use p3_field::ExtensionField;
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::util::reverse_matrix_index_bits;
use primeshade::stark::prover::{Codeword, Commitment, Job, MatrixBatch};
use primeshade_host::Result;
use primeshade_host::random::random_seed;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::GpuField;
use crate::challenger::Sponge;
use crate::field::{element, plain};
use crate::proof::{Answers, Digest};

/// The longest codeword that the host commits to.
const MOST_HOST_VALUES: usize = 128;

/// Bit-reversed values on a subgroup.
pub(crate) enum Values<EF> {
    OnGpu(Codeword),
    OnHost(Vec<EF>),
}

pub(crate) enum Layer {
    OnGpu(Commitment),
    OnHost(HostTree),
}

pub(crate) struct HostTree {
    batch: MatrixBatch,
    /// Each leaf's plain values, and then its salt.
    rows: Vec<Vec<u64>>,
    /// Node i has children 2·i and 2·i + 1. The root is node 1, and the leaves are the second half.
    nodes: Vec<Digest>,
}

impl<EF: Copy> Values<EF> {
    /// Commits to leaves of 2^log_arity values and so many elements of salt, and moves a short codeword to the host.
    pub(crate) async fn commit<F: GpuField>(
        &mut self,
        job: &mut Job<'_>,
        sponge: &impl Sponge<F>,
        log_arity: usize,
        salt: usize,
    ) -> Result<Layer>
    where
        EF: ExtensionField<F>,
    {
        let length = if let Self::OnGpu(codeword) = self { codeword.length() as usize } else { 0 };
        match self {
            Self::OnGpu(codeword) if length > 2 * MOST_HOST_VALUES => {
                job.commit_codeword(codeword).await.map(Layer::OnGpu)
            }
            // The GPU's last layer. Its values come back with its root, and the host folds them.
            Self::OnGpu(codeword) if length > MOST_HOST_VALUES => {
                let reading = job.read_codeword(codeword, length);
                let (commitment, values) = try_join(job.commit_codeword(codeword), reading).await?;
                *self = Self::OnHost(values.iter().map(element).collect());
                Ok(Layer::OnGpu(commitment))
            }
            _ => HostTree::new(self.on_host(job, usize::MAX).await?, sponge, log_arity, salt).map(Layer::OnHost),
        }
    }

    /// A fold of any arity is binary ones, by β, β², β⁴ and so on. The last argument is the next fold's, if there is one.
    pub(crate) fn fold<F: GpuField>(self, job: &Job<'_>, beta: EF, log_arity: usize, next: Option<u32>) -> Result<Self>
    where
        EF: ExtensionField<F>,
    {
        match self {
            Self::OnGpu(codeword) => job.fold(codeword, plain(beta), next).map(Self::OnGpu),
            Self::OnHost(values) => {
                Ok(Self::OnHost((0..log_arity).map(|fold| beta.exp_power_of_2(fold)).fold(values, halved)))
            }
        }
    }

    /// The first values, up to so many.
    pub(crate) async fn on_host<F: GpuField>(&mut self, job: &Job<'_>, most: usize) -> Result<&[EF]>
    where
        EF: ExtensionField<F>,
    {
        if let Self::OnGpu(codeword) = self {
            *self = Self::OnHost(job.read_codeword(codeword, most).await?.iter().map(element).collect());
        }
        let Self::OnHost(values) = self else { unreachable!("they were just read") };
        Ok(&values[..most.min(values.len())])
    }
}

/// Neighbours are f(x) and f(−x), and give (f(x) + f(−x))/2 + β·(f(x) − f(−x))/(2·x).
fn halved<F: GpuField, EF: ExtensionField<F>>(values: Vec<EF>, beta: EF) -> Vec<EF> {
    let inverse_root = F::two_adic_generator(values.len().ilog2() as usize).inverse();
    let mut inverses = RowMajorMatrix::new_col(inverse_root.powers().take(values.len() / 2).collect());
    reverse_matrix_index_bits(&mut inverses);
    let fold = |(pair, inverse_x): (&[EF], F)| (pair[0] + pair[1] + beta * (pair[0] - pair[1]) * inverse_x).halve();
    values.chunks(2).zip(inverses.values).map(fold).collect()
}

impl Layer {
    pub(crate) fn root(&self) -> Digest {
        match self {
            Self::OnGpu(commitment) => commitment.tree.root(),
            Self::OnHost(tree) => tree.nodes[1],
        }
    }
}

impl HostTree {
    fn new<F: GpuField, EF: ExtensionField<F>>(
        values: &[EF],
        sponge: &impl Sponge<F>,
        log_arity: usize,
        salt: usize,
    ) -> Result<Self> {
        let mut generator = (salt > 0).then(random_seed).transpose()?.map(StdRng::from_seed);
        let leaf = |values: &[EF]| {
            let mut row = EF::flatten_to_base(values.into());
            if let Some(generator) = &mut generator {
                row.extend((0..salt).map(|_| F::from_u64(generator.random_range(..F::ORDER_U64))));
            }
            row
        };
        let leaves: Vec<Vec<F>> = values.chunks(1 << log_arity).map(leaf).collect();
        let batch = MatrixBatch { count: 1, columns: (EF::DIMENSION << log_arity) as u32, salt: salt as u32 };
        let rows = leaves.iter().map(|row| row.iter().map(F::as_canonical_u64).collect()).collect();
        Ok(Self { batch, rows, nodes: sponge.tree(&leaves) })
    }

    pub(crate) fn answers<F: GpuField>(&self, indices: &[usize]) -> Answers<F> {
        let (leaves, depth) = (self.rows.len(), self.rows.len().ilog2() as usize);
        let sibling = |query: usize, level: usize| self.nodes[((leaves + indices[query]) >> level) ^ 1];
        Answers::new(self.batch, indices, &|query| &self.rows[indices[query]], depth, &sibling)
    }
}
