//! A key on its way to the GPU. This file has the start and the end of a load, which are the same for every form of key.

mod packed;
mod sections;

use std::pin::pin;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{join, join_all, select};
use primeshade_host::bytes::ByteSource;
use primeshade_host::formats::key::{COEFFICIENT_BYTES, Circuit, Form, Key, VERIFIER_POINTS};
use primeshade_host::formats::{ByteStream, Cursor, KeyFile};
use primeshade_host::groth16::assembly::{HOST_PUBLIC_SIGNALS, read_points};
use primeshade_host::{Error, ErrorCode, Result};

use super::Prover;
use super::algebra::Algebra;
use super::constraints::{self, Constraints};
use super::tables::Tables;
use crate::curve::import::Unchecked;
use crate::gpu::Spool;
use crate::runner::{Call, Stage};
use crate::{Context, TaskOptions};

impl Prover {
    /// Checks a `.zkey`'s whole form before it allocates or compiles anything. A packed key's header has a checksum, so its
    /// load starts at once.
    pub(crate) async fn load_whole(context: &Context, zkey: &dyn ByteSource, task: &TaskOptions) -> Result<Self> {
        if let file @ KeyFile::Sections(_) = KeyFile::open(&mut Cursor::whole(zkey)).await? {
            file.skim().await?;
        }
        Self::load_from(context, &mut Cursor::whole(zkey), task).await
    }

    pub(crate) async fn load_from(context: &Context, zkey: &mut dyn ByteStream, task: &TaskOptions) -> Result<Self> {
        context.gpu.check()?;
        let load = async {
            let request = Request { context, task, is_in_memory: zkey.known_length().is_some() };
            task.report(request.stage(), 0.0);
            match KeyFile::open(zkey).await? {
                KeyFile::Sections(file) => sections::load(request, file).await,
                KeyFile::Packed(file) => packed::load(request, file).await,
            }
        };
        // A download that has stalled must not outlast the device.
        select(pin!(load), pin!(context.lost().map(Err))).await.factor_first().0
    }
}

/// A load of which nothing has been read yet.
#[derive(Clone, Copy)]
struct Request<'a> {
    context: &'a Context,
    task: &'a TaskOptions,
    is_in_memory: bool,
}

/// What can begin once a key's header is known.
struct Loading<'a> {
    algebra: Algebra,
    call: Call<'a>,
    stage: &'static str,
    transfer: TaskOptions,
    check: TaskOptions,
}

impl<'a> Request<'a> {
    /// What progress reports call the file's transfer.
    fn stage(self) -> &'static str {
        if self.is_in_memory { "upload" } else { "download" }
    }

    /// Starts to compile, for a file of roughly this length.
    async fn start(self, form: Form, circuit: Circuit, length: u64) -> Result<Loading<'a>> {
        let algebra = Algebra::new(self.context, circuit.curve)?;
        constraints::coset(&algebra.field, circuit.rows)?;
        let transfer = if self.is_in_memory { Stage::upload(length) } else { Stage::download(length) };
        let stages = vec![transfer, Stage::compute(0).dispatching(algebra.programs(Some(form)))];
        let mut call = Call::begin(&self.context.gpu, stages, self.task).await?;
        let [transfer, check] = call.next_stages();
        Ok(Loading { algebra, call, stage: self.stage(), transfer, check })
    }
}

impl Loading<'_> {
    fn report_transfer(&self, fraction: f64) {
        self.transfer.report(self.stage, fraction);
    }

    /// Waits for the kernels and the checks. `points` has each section of bases with its number, in order.
    async fn finish(self, key: Key, coefficients: Spool, mut points: Vec<(u32, Unchecked)>) -> Result<Prover> {
        let (Self { algebra, call, check, .. }, Key { form, circuit, .. }) = (self, &key);
        let fixed_points = read_points(&key)?.into();
        let constraints = Constraints::new(&algebra.field, circuit.rows, coefficients.into_chunks(COEFFICIENT_BYTES)?);
        if circuit.public_signals > HOST_PUBLIC_SIGNALS {
            let verifier_points = algebra.g1.import(&key.verifier_points.as_slice(), &TaskOptions::new()).await?;
            points.push((VERIFIER_POINTS, verifier_points));
        }
        call.compiled().await?;

        check.report("check", 0.0);
        let checks = points.iter().map(|(_, points)| points.check());
        let (outcomes, first_outside) = join(join_all(checks), constraints.first_outside(circuit.signals)).await;
        let located = outcomes
            .into_iter()
            .zip(&points)
            .map(|(outcome, (section, _))| outcome.map_err(|error| in_section(*form, *section, error)));
        let bases: Vec<_> = located.collect::<Result<_>>()?;
        if let Some(index) = first_outside? {
            return Err(form.coefficient_outside(index));
        }
        check.report("check", 1.0);
        let tables = Arc::new(Tables::new(&bases));
        Ok(Prover { key: Arc::new(key), field: algebra.field, fixed_points, constraints, bases, tables })
    }
}

fn in_section(form: Form, section: u32, error: Error) -> Error {
    if error.code() == ErrorCode::InvalidInput { form.damaged_in(section, error) } else { error }
}
