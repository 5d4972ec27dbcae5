//! `p3-uni-stark`'s protocol: Plonky3's transcripts in turn with the GPU's stages.
//!
//! A transcript panics if it is dropped unfinished, and any wait may end in an error or be dropped. So each one that lives
//! across a wait has a guard. Its `delegate` touches no challenger, so the next transcript can simply follow it.

use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::ExtensionField;
use p3_fri::{FriParameters, FriShape, PcsProverTranscript, PcsShape, ProverTranscript};
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::util::reverse_matrix_index_bits;
use p3_uni_stark::{OpenedValues, PreprocessedOpenedValues, StarkProverTranscript, StarkShape};
use primeshade::stark::prover::{Commitment, Job, Opened};
use primeshade_host::Result;
use scopeguard::{ScopeGuard, guard};

use crate::GpuField;
use crate::challenger::{Challenger, Root, Sponge};
use crate::field::{element, plain};
use crate::layer::{Layer, Values};
use crate::proof::{Answers, Contents, OpeningContents, Round};

pub(crate) struct Protocol<'a, 'job, F, S> {
    pub(crate) job: &'a mut Job<'job>,
    pub(crate) challenger: Challenger<F, S>,
    pub(crate) fri: &'a FriParameters<()>,
    pub(crate) shape: &'a StarkShape,
}

/// The challenges at which the opened values must satisfy the constraints.
#[derive(Clone, Copy)]
pub struct Challenges<EF> {
    pub(crate) alpha: EF,
    pub(crate) zeta: EF,
}

fn root(commitment: &Commitment) -> Root {
    Root(commitment.tree.root())
}

impl<F: GpuField, S: Sponge<F>> Protocol<'_, '_, F, S> {
    pub(crate) async fn prove<EF: ExtensionField<F>>(
        mut self,
        preprocessed: Option<&Commitment>,
        public_values: &[F],
    ) -> Result<(Contents<F, EF>, Challenges<EF>)> {
        let trace = self.job.commit_trace().await?;
        let mut challenger = self.challenger.clone();
        let transcript = StarkProverTranscript::<_, F, EF>::new(&mut challenger, self.shape.clone());
        let mut transcript = guard(transcript, |mut transcript| transcript.abort());
        let alpha = transcript.constraint_phase(root(&trace), preprocessed.map(root), public_values);
        let quotient = self.job.commit_quotient(&trace, preprocessed, plain(alpha)).await?;
        let random = self.job.commit_random().await?;
        let (zeta, _) = transcript.ood_phase(root(&quotient), random.as_ref().map(root));
        transcript.delegate(|_| ());
        ScopeGuard::into_inner(transcript).finish();

        let mut requests = Vec::from_iter(random.as_ref().map(|random| (random, false)));
        requests.extend([(&trace, self.shape.opens_main_next_row), (&quotient, false)]);
        requests.extend(preprocessed.map(|preprocessed| (preprocessed, self.shape.opens_preprocessed_next_row)));
        let opened = self.job.open(&requests, plain(zeta)).await?;
        let mut values = map_rows(&opened.values, |row| row.iter().map(element).collect());
        let mut opening = self.prove_openings(opened, &values, &requests).await?;

        // The columns that hiding adds come last, and go into the opening's proof.
        let random_columns = trace.batch.columns as usize - self.shape.main_width;
        opening.random_values = map_rows(&values, |row| row[row.len() - random_columns..].into());
        values.iter_mut().flatten().flatten().for_each(|row| row.truncate(row.len() - random_columns));
        let contents = Contents {
            trace_root: trace.tree.root(),
            quotient_root: quotient.tree.root(),
            random_root: random.as_ref().map(|random| random.tree.root()),
            opened_values: named(values, random.is_some()),
            opening,
            degree_bits: self.shape.log_ext_degree,
        };
        Ok((contents, Challenges { alpha, zeta }))
    }

    /// `TwoAdicFriPcs`'s part: batches the opened values, and shows by FRI that they are right.
    async fn prove_openings<EF: ExtensionField<F>>(
        &mut self,
        opened: Opened<'_>,
        values: &p3_commit::OpenedValues<EF>,
        inputs: &[(&Commitment, bool)],
    ) -> Result<OpeningContents<F, EF>> {
        let mut challenger = self.challenger.clone();
        let transcript =
            PcsProverTranscript::<_, F, EF>::new(&mut challenger, PcsShape::from_opened_values(self.fri, values));
        let mut transcript = guard(transcript, |mut transcript| transcript.abort());
        transcript.claimed_openings(values);
        self.challenger.find_witness(self.job, self.fri.batch_proof_of_work_bits, |_| ()).await?;
        let (alpha, batch_witness) = transcript.batch_phase();
        transcript.delegate(|_| ());
        ScopeGuard::into_inner(transcript).finish();

        let log_height = self.shape.log_ext_degree + self.fri.log_blowup;
        let shape = FriShape::new(self.fri, &[log_height], log_height);
        let (log_arities, final_length) = (shape.log_arities.clone(), shape.final_poly_len);
        let log_arity = |round: usize| log_arities.get(round).map(|&log_arity| log_arity as u32);
        // This transcript cannot be aborted, so its guard plays the steps that are left.
        let transcript = (ProverTranscript::<_, F, EF>::new(&mut challenger, shape), log_arities.len());
        let mut guarded = guard(transcript, |(mut transcript, rounds_left)| {
            (0..rounds_left).for_each(|_| _ = transcript.commit_round(Root([0; 32])));
            transcript.query_phase(&EF::zero_vec(final_length));
            transcript.finish();
        });

        let mut codeword = Values::OnGpu(self.job.combine(opened, plain(alpha), log_arity(0))?);
        let (mut layers, hashes, salt) = (Vec::new(), self.challenger.sponge(), inputs[0].0.batch.salt as usize);
        for (round, &own_log_arity) in log_arities.iter().enumerate() {
            let layer = codeword.commit(self.job, &hashes, own_log_arity, salt).await?;
            let observe = |sponge: &mut S| sponge.observe_root(&layer.root());
            self.challenger.find_witness(self.job, self.fri.commit_proof_of_work_bits, observe).await?;
            let (transcript, rounds_left) = &mut *guarded;
            let (beta, witness) = transcript.commit_round(Root(layer.root()));
            *rounds_left -= 1;
            codeword = codeword.fold(self.job, beta, own_log_arity, log_arity(round + 1))?;
            layers.push((layer, witness.unwrap_or_default()));
        }
        let final_polynomial = interpolate(codeword.on_host(self.job, final_length).await?);
        let observe = |sponge: &mut S| sponge.observe_algebra_slice(&final_polynomial);
        self.challenger.find_witness(self.job, self.fri.query_proof_of_work_bits, observe).await?;
        let (mut transcript, _) = ScopeGuard::into_inner(guarded);
        let (indices, query_witness) = transcript.query_phase(&final_polynomial);
        transcript.finish();

        let (inputs, rounds) = self.answer(indices, inputs, &layers, &log_arities).await?;
        Ok(OpeningContents {
            random_values: Vec::new(),
            batch_witness: batch_witness.unwrap_or_default(),
            rounds,
            final_polynomial,
            query_witness: query_witness.unwrap_or_default(),
            inputs,
        })
    }

    async fn answer<EF: ExtensionField<F>>(
        &self,
        indices: Vec<usize>,
        inputs: &[(&Commitment, bool)],
        layers: &[(Layer, F)],
        log_arities: &[usize],
    ) -> Result<(Vec<Answers<F>>, Vec<Round<F, EF>>)> {
        // The queried leaves of the inputs, and then of each layer.
        let mut leaves = vec![indices];
        for log_arity in log_arities {
            leaves.push(leaves[leaves.len() - 1].iter().map(|index| index >> log_arity).collect());
        }
        // The layers on the GPU come before those on the host.
        let mut queries: Vec<_> = inputs.iter().map(|&(input, _)| (input, leaves[0].as_slice())).collect();
        let mut on_host = Vec::new();
        for ((layer, _), leaves) in layers.iter().zip(&leaves[1..]) {
            match layer {
                Layer::OnGpu(commitment) => queries.push((commitment, leaves)),
                Layer::OnHost(tree) => on_host.push(tree.answers(leaves)),
            }
        }
        let openings = self.job.query(&queries).await?;
        let on_gpu = queries.iter().zip(&openings);
        let on_gpu = on_gpu.map(|((tree, indices), openings)| Answers::of_openings(tree.batch, indices, openings));
        let mut answers: Vec<Answers<F>> = on_gpu.chain(on_host).collect();

        // The verifier has a layer's value at the index that it queried in the layer before.
        let rounds = answers.split_off(inputs.len()).into_iter().zip(layers).zip(&leaves);
        let rounds = rounds.map(|((Answers { rows, paths }, (layer, witness)), indices)| {
            let others = |(mut leaf, index): (Vec<Vec<F>>, &usize)| {
                let mut values = EF::reconstitute_from_base(leaf.remove(0));
                values.remove(index % values.len());
                values
            };
            let sibling_values = rows.into_iter().zip(indices).map(others).collect();
            Round { root: layer.root(), witness: *witness, sibling_values, paths }
        });
        Ok((answers, rounds.collect()))
    }
}

/// Takes values for each commitment, matrix and point.
fn map_rows<A, B>(values: &p3_commit::OpenedValues<A>, map: impl Fn(&Vec<A>) -> Vec<B>) -> p3_commit::OpenedValues<B> {
    let of_matrix = |points: &Vec<Vec<A>>| points.iter().map(&map).collect();
    values.iter().map(|matrices| matrices.iter().map(of_matrix).collect()).collect()
}

/// The commitments are the random polynomial if there is one, the trace, the quotient, and any preprocessed columns.
fn named<EF>(mut values: p3_commit::OpenedValues<EF>, has_random: bool) -> OpenedValues<EF> {
    let rows = |mut matrices: Vec<Vec<Vec<EF>>>| {
        let mut points = matrices.remove(0);
        (points.remove(0), points.pop())
    };
    let random = has_random.then(|| rows(values.remove(0)).0);
    let (trace_local, trace_next) = rows(values.remove(0));
    let quotient_chunks = values.remove(0).into_iter().flatten().collect();
    let preprocessed = values.pop().map(rows).map(|(local, next)| PreprocessedOpenedValues { local, next });
    OpenedValues { trace_local, trace_next, preprocessed, quotient_chunks, random }
}

/// From bit-reversed values on a subgroup to coefficients.
fn interpolate<F: GpuField, EF: ExtensionField<F>>(values: &[EF]) -> Vec<EF> {
    let mut matrix = RowMajorMatrix::new(EF::flatten_to_base(values.into()), EF::DIMENSION);
    reverse_matrix_index_bits(&mut matrix);
    EF::reconstitute_from_base(Radix2Dit::default().idft_batch(matrix).values)
}
