//! `p3-uni-stark`'s protocol: its transcript in turn with the steps of the commitment scheme.

use p3_fri::FriParameters;
use p3_uni_stark::{OpenedValues, PreprocessedOpenedValues, StarkProverTranscript, StarkShape};
use primeshade::stark::scheme::{Commitment, HostMatrix, Job, Source, Values};
use primeshade_host::Result;
use scopeguard::{ScopeGuard, guard};

use crate::GpuField;
use crate::challenger::{Challenger, Root};
use crate::config::RANDOM_COLUMNS;
use crate::constraint_check::Challenges;
use crate::instance::Instance;
use crate::openings::{Opener, Request};
use crate::proof::Contents;

pub(crate) async fn prove<F: GpuField>(
    (job, challenger): (&mut Job<'_>, Challenger<F>),
    instance: &Instance<F>,
    shape: &StarkShape,
    (trace, public_values): (&HostMatrix<'_>, &[F]),
) -> Result<(Contents<F, F::Extension>, Challenges<F::Extension>)> {
    let (fri, preprocessed): (&FriParameters<()>, _) = (&instance.fri, instance.preprocessed.as_ref());
    let polynomials = job.upload(&[trace]).await.and_then(|uploaded| job.interpolate(&uploaded[0]))?;
    let trace = job.commit(vec![polynomials]).await?;
    let mut handle = challenger.clone();
    let transcript = StarkProverTranscript::<_, F, F::Extension>::new(&mut handle, shape.clone());
    let mut transcript = guard(transcript, |mut transcript| transcript.abort());
    let alpha = transcript.constraint_phase(Root::of(&trace), preprocessed.map(Root::of), public_values);

    let periodic = job.upload(&Vec::from_iter(&instance.periodic_table())).await?;
    let [own, known] =
        [Some(&trace), preprocessed].map(|commitment| commitment?.groups().next().map(Source::Committed));
    let values = Values { constants: &instance.constants(public_values), weights: &instance.weights(alpha) };
    let (log_rows, log_chunks) = (shape.log_degree as u32, shape.num_quotient_chunks.ilog2());
    let sources = [own, known, periodic.first().map(Source::Periodic)];
    let chunks = job.quotient(&instance.sum, &sources, values, [log_rows, log_chunks])?;
    let quotient = job.commit(vec![chunks]).await?;
    let random = match job.random(log_rows)? {
        Some(polynomial) => Some(job.commit(vec![polynomial]).await?),
        None => None,
    };
    let (zeta, _) = transcript.ood_phase(Root::of(&quotient), random.as_ref().map(Root::of));
    transcript.delegate(|_| ());
    ScopeGuard::into_inner(transcript).finish();

    let (trace_root, quotient_root, random_root) =
        (trace.root(), quotient.root(), random.as_ref().map(Commitment::root));
    let (salt, random_columns) = (instance.settings.salt, instance.settings.hiding() * RANDOM_COLUMNS);
    let request = |commitment, opens_next| Request { commitment, opens_next: vec![opens_next], random_columns };
    let mut requests = Vec::from_iter(random.map(|random| request(random, false)));
    requests.extend([request(trace, shape.opens_main_next_row), request(quotient, false)]);
    requests.extend(preprocessed.map(|known| request(known.clone(), shape.opens_preprocessed_next_row)));
    let (values, opening) = Opener { job, challenger: &challenger, fri, salt }.open(requests, zeta).await?;
    let (opened_values, degree_bits) = (named(values, random_root.is_some()), shape.log_ext_degree);
    Ok((
        Contents { trace_root, quotient_root, random_root, opened_values, opening, degree_bits },
        Challenges { alpha, zeta },
    ))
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
