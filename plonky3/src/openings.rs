//! The values of committed polynomials at ζ, and their proof by FRI. This is `TwoAdicFriPcs::open`, on the GPU's scheme.
//!
//! A transcript panics if it is dropped unfinished, and any wait may end in an error or be dropped. So each one that lives
//! across a wait has a guard. Its `delegate` touches no challenger, so the next transcript can simply follow it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use p3_commit::{OpenedValues, OpenedValuesForMatrix};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing};
use p3_fri::{FriParameters, FriShape, PcsProverTranscript, PcsShape, ProverTranscript};
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::util::reverse_matrix_index_bits;
use primeshade::stark::scheme::{Claim, Codeword, Commitment, Group, Job, Points};
use primeshade_host::Result;
use scopeguard::{ScopeGuard, guard};

use crate::GpuField;
use crate::challenger::{Challenger, Root, Sponge};
use crate::field::{degree, element, plain};
use crate::layer::{Layer, Values};
use crate::proof::{Answers, OpeningContents, Round};

/// A commitment to open at ζ.
pub(crate) struct Request {
    pub(crate) commitment: Commitment,
    /// For each group, whether to open it at the next row's point too. Such a group has one matrix.
    pub(crate) opens_next: Vec<bool>,
    /// The columns that hiding has added to each matrix.
    pub(crate) random_columns: usize,
}

pub(crate) struct Opener<'a, 'job, F> {
    pub(crate) job: &'a mut Job<'job>,
    pub(crate) challenger: &'a Challenger<F>,
    pub(crate) fri: &'a FriParameters<()>,
    /// The elements that hiding adds to a leaf, or zero.
    pub(crate) salt: usize,
}

/// Groups with their values, whose DEEP quotients FRI has yet to take in.
struct Claims<'a, F: GpuField> {
    /// Each group, with the values of each of its matrices.
    groups: Vec<(Group<'a>, &'a [OpenedValuesForMatrix<F::Extension>])>,
    /// By the logarithm of their height.
    points: BTreeMap<u32, Points>,
    alpha: F::Extension,
}

/// What FRI's rounds leave.
struct Folded<F: GpuField> {
    /// Each layer with its arity's logarithm, and the proof of work that follows it.
    layers: Vec<(Layer, usize, F)>,
    final_polynomial: Vec<F::Extension>,
    query_witness: F,
    indices: Vec<usize>,
}

impl<F: GpuField> Opener<'_, '_, F> {
    /// Gives the values for each commitment, matrix, point and column, and their proof.
    pub(crate) async fn open(
        mut self,
        requests: Vec<Request>,
        zeta: F::Extension,
    ) -> Result<(OpenedValues<F::Extension>, OpeningContents<F, F::Extension>)> {
        let groups: Vec<Group<'_>> = requests.iter().flat_map(|request| request.commitment.groups()).collect();
        let points = self.points(&groups, zeta)?;
        let at_points: Vec<_> = groups.iter().map(|&group| (group, &points[&group.log_height()])).collect();
        let mut evaluated = self.job.evaluate(&at_points).await?.into_iter();
        // The count of matrices in each group.
        let (mut values, mut counts): (OpenedValues<F::Extension>, _) = (Vec::new(), Vec::new());
        for request in &requests {
            let mut own = Vec::new();
            for (&opens_next, matrices) in request.opens_next.iter().zip(&mut evaluated) {
                let rows = matrices.iter().map(|rows| &rows[..=usize::from(opens_next)]);
                own.extend(rows.map(|rows| rows.iter().map(|row| row.iter().map(element::<F>).collect()).collect()));
                counts.push(matrices.len());
            }
            values.push(own);
        }

        let (alpha, batch_witness) = self.claim(&values).await?;
        let mut counts = counts.into_iter();
        let by_group = requests.iter().zip(&values).flat_map(|(request, matrices)| {
            let mut rest = matrices.as_slice();
            let own = counts.by_ref().take(request.opens_next.len());
            Vec::from_iter(own.map(|count| rest.split_off(..count).expect("each matrix was opened")))
        });
        let folded = self.fold(Claims { groups: groups.into_iter().zip(by_group).collect(), points, alpha }).await?;

        // The columns that hiding adds come last, and go into the opening's proof.
        let split_off = |(request, matrices): (&Request, &mut Vec<OpenedValuesForMatrix<F::Extension>>)| {
            let of_row = |row: &mut Vec<F::Extension>| row.split_off(row.len() - request.random_columns);
            matrices.iter_mut().map(|rows| rows.iter_mut().map(of_row).collect()).collect()
        };
        let random_values = requests.iter().zip(&mut values).map(split_off).collect();
        let Folded { layers, final_polynomial, query_witness, indices } = folded;
        let (inputs, rounds) = self.answer(requests, layers, indices).await?;
        Ok((values, OpeningContents { random_values, batch_witness, rounds, final_polynomial, query_witness, inputs }))
    }

    /// ζ and the next row's point, for each height.
    fn points(&self, groups: &[Group<'_>], zeta: F::Extension) -> Result<BTreeMap<u32, Points>> {
        let mut points = BTreeMap::new();
        for log_height in groups.iter().map(Group::log_height) {
            if let Entry::Vacant(entry) = points.entry(log_height) {
                let log_rows = log_height as usize - self.fri.log_blowup - usize::from(self.salt > 0);
                let both = [zeta, zeta * F::two_adic_generator(log_rows)];
                entry.insert(self.job.points(log_height, both.map(plain::<F>))?);
            }
        }
        Ok(points)
    }

    /// Has the transcript observe the values. Gives the challenge that combines them, and the proof of work before it.
    async fn claim(&self, values: &OpenedValues<F::Extension>) -> Result<(F::Extension, F)> {
        let (mut challenger, shape) = (self.challenger.clone(), PcsShape::from_opened_values(self.fri, values));
        let transcript = PcsProverTranscript::<_, F, F::Extension>::new(&mut challenger, shape);
        let mut transcript = guard(transcript, |mut transcript| transcript.abort());
        transcript.claimed_openings(values);
        self.challenger.find_witness(self.job, self.fri.batch_proof_of_work_bits, |_| ()).await?;
        let (alpha, witness) = transcript.batch_phase();
        transcript.delegate(|_| ());
        ScopeGuard::into_inner(transcript).finish();
        Ok((alpha, witness.unwrap_or_default()))
    }

    /// FRI's rounds. The codeword starts with the tallest groups, and takes in the others as it shrinks to their heights.
    async fn fold(&mut self, mut claims: Claims<'_, F>) -> Result<Folded<F>> {
        let log_heights: Vec<usize> = claims.points.keys().rev().map(|&log_height| log_height as usize).collect();
        let (mut challenger, shape) = (self.challenger.clone(), FriShape::new(self.fri, &log_heights, log_heights[0]));
        let (log_arities, final_length) = (shape.log_arities.clone(), shape.final_poly_len);
        let log_arity = |round: usize| log_arities.get(round).map(|&log_arity| log_arity as u32);
        // This transcript cannot be aborted, so its guard plays the steps that are left.
        let transcript = (ProverTranscript::<_, F, F::Extension>::new(&mut challenger, shape), log_arities.len());
        let mut guarded = guard(transcript, |(mut transcript, rounds_left)| {
            (0..rounds_left).for_each(|_| _ = transcript.commit_round(Root([0; 32])));
            transcript.query_phase(&F::Extension::zero_vec(final_length));
            transcript.finish();
        });

        let (mut layers, mut log_length) = (Vec::new(), log_heights[0] as u32);
        let mut codeword = Values::<F>::OnGpu(self.job.codeword(log_length, log_arity(0))?);
        claims.add_to(self.job, &mut codeword, log_length, F::Extension::ONE).await?;
        for (round, &own_log_arity) in log_arities.iter().enumerate() {
            let layer = codeword.commit(self.job, self.challenger, own_log_arity, self.salt).await?;
            let observe = |sponge: &mut dyn Sponge<F>| sponge.observe_root(&layer.root());
            self.challenger.find_witness(self.job, self.fri.commit_proof_of_work_bits, observe).await?;
            let (transcript, rounds_left) = &mut *guarded;
            let (beta, witness) = transcript.commit_round(Root(layer.root()));
            *rounds_left -= 1;
            layers.push((layer, own_log_arity, witness.unwrap_or_default()));

            codeword = codeword.fold(self.job, beta, own_log_arity, log_arity(round + 1))?;
            log_length -= own_log_arity as u32;
            claims.add_to(self.job, &mut codeword, log_length, beta.exp_power_of_2(own_log_arity)).await?;
        }
        let coefficients = interpolate::<F>(codeword.on_host(self.job, final_length).await?);
        let observe = |sponge: &mut dyn Sponge<F>| coefficients.iter().for_each(|&value| sponge.observe_value(value));
        self.challenger.find_witness(self.job, self.fri.query_proof_of_work_bits, observe).await?;
        let (final_polynomial, (mut transcript, _)) =
            (F::Extension::reconstitute_from_base(coefficients), ScopeGuard::into_inner(guarded));
        let (indices, query_witness) = transcript.query_phase(&final_polynomial);
        transcript.finish();
        Ok(Folded { layers, final_polynomial, query_witness: query_witness.unwrap_or_default(), indices })
    }

    /// The answers of each commitment and of each layer. `indices` are places in the first codeword.
    async fn answer(
        &self,
        requests: Vec<Request>,
        layers: Vec<(Layer, usize, F)>,
        indices: Vec<usize>,
    ) -> Result<(Vec<Answers<F>>, Vec<Round<F, F::Extension>>)> {
        let shifted = |bits: usize| Vec::from_iter(indices.iter().map(|index| index >> bits));
        let log_length = requests.iter().map(|request| request.commitment.log_height()).max().unwrap_or(0);
        let inputs = requests.len();
        let (mut queries, mut on_host, mut rounds, mut folds) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for Request { commitment, .. } in requests {
            let leaves = shifted((log_length - commitment.log_height()) as usize);
            queries.push((commitment, leaves));
        }
        // The layers on the GPU come before those on the host.
        for (layer, log_arity, witness) in layers {
            rounds.push((layer.root(), witness, shifted(folds)));
            folds += log_arity;
            let leaves = shifted(folds);
            match layer {
                Layer::OnGpu(commitment) => queries.push((commitment, leaves)),
                Layer::OnHost(tree) => {
                    on_host.push(Answers::new(&leaves, &Vec::from_iter(leaves.iter().map(|&leaf| tree.answer(leaf)))));
                }
            }
        }
        let leaves: Vec<Vec<usize>> = queries.iter().map(|(_, leaves)| leaves.clone()).collect();
        let on_gpu = self.job.query(queries).await?;
        let on_gpu = leaves.iter().zip(on_gpu).map(|(leaves, answers)| Answers::new(leaves, &answers));
        let mut answers: Vec<Answers<F>> = on_gpu.chain(on_host).collect();

        // The verifier has a layer's value at the index that it queried in the layer before.
        let round = |(Answers { rows, paths }, (root, witness, indices)): (Answers<F>, (_, F, Vec<usize>))| {
            let others = |(mut leaf, index): (Vec<Vec<F>>, usize)| {
                let mut values = F::Extension::reconstitute_from_base(leaf.remove(0));
                values.remove(index % values.len());
                values
            };
            Round { root, witness, sibling_values: rows.into_iter().zip(indices).map(others).collect(), paths }
        };
        let rounds = answers.split_off(inputs).into_iter().zip(rounds).map(round).collect();
        Ok((answers, rounds))
    }
}

impl<F: GpuField> Claims<'_, F> {
    /// Adds the quotients of the groups of this height, if there are any. Their values get the weights
    /// `factor`·α^k, for k = 0, 1, 2 and so on.
    async fn add_to(
        &mut self,
        job: &Job<'_>,
        values: &mut Values<F>,
        log_height: u32,
        factor: F::Extension,
    ) -> Result<()> {
        let Some(points) = self.points.remove(&log_height) else { return Ok(()) };
        let add = |codeword: &mut Codeword| {
            let mut weight = factor;
            for &(group, matrices) in self.groups.iter().filter(|(group, _)| group.log_height() == log_height) {
                let (mut weights, mut sums) = (Vec::new(), [F::Extension::ZERO; 2]);
                for (point, row) in matrices.iter().flat_map(|rows| rows.iter().enumerate()) {
                    for &value in row {
                        weights.extend((point == 0).then(|| plain::<F>(weight)));
                        sums[point] += weight * value;
                        weight *= self.alpha;
                    }
                }
                let [first_sum, second_sum] = sums.map(plain::<F>);
                let second =
                    matrices[0].get(1).map(|row| (plain::<F>(self.alpha.exp_u64(row.len() as u64)), second_sum));
                job.add_quotient(codeword, group, &points, &Claim { weights: &weights, first_sum, second })?;
            }
            Ok(())
        };
        values.add(job, add).await
    }
}

/// From bit-reversed values on a subgroup to coefficients, each as its elements of the prime field.
fn interpolate<F: GpuField>(values: &[F::Extension]) -> Vec<F> {
    let mut matrix = RowMajorMatrix::new(F::Extension::flatten_to_base(values.into()), degree::<F>());
    reverse_matrix_index_bits(&mut matrix);
    Radix2Dit::default().idft_batch(matrix).values
}
