//! Users' points on their way to the GPU: whole or compressed, and with or without the subgroup check.

use primeshade_host::Result;
use primeshade_host::bytes::ByteSource;

use super::findings::{PointNames, by_index};
use super::{Bases, Curve};
use crate::runner::{Call, Stage};
use crate::task::TaskOptions;

/// An array of points that a call was given.
#[derive(Clone, Copy)]
pub(crate) struct PointSource<'a> {
    pub(crate) bytes: &'a dyn ByteSource,
    pub(crate) is_compressed: bool,
    pub(crate) checks_subgroup: bool,
    pub(crate) name_of: PointNames<'a>,
}

impl<'a> PointSource<'a> {
    pub(crate) fn whole(bytes: &'a dyn ByteSource) -> Self {
        Self { bytes, is_compressed: false, checks_subgroup: false, name_of: &by_index }
    }
}

impl Curve {
    /// The points in a source, unless its length cuts one.
    pub(crate) fn count_in(&self, source: PointSource<'_>) -> Result<u64> {
        if source.is_compressed { self.count_compressed(source.bytes) } else { self.count_points(source.bytes) }
    }

    /// The stages that [`Curve::upload_in`] runs: `upload`, `decompress` and `check`.
    pub(crate) fn upload_stages(&self, source: PointSource<'_>) -> Result<Vec<Stage>> {
        let [upload, decompress] = match source.is_compressed {
            true => self.decompression_stages(source.bytes)?,
            false => [self.import_stage(source.bytes)?, Stage::default()],
        };
        let check = match self.needs_subgroup_check(source) {
            true => self.membership_stage(self.count_in(source)?),
            false => Stage::compute(0),
        };
        Ok(vec![upload, decompress, check])
    }

    /// Runs those stages of a call, and also waits for the call's kernels.
    pub(crate) async fn upload_in(&self, call: &mut Call<'_>, source: PointSource<'_>) -> Result<Bases> {
        let [upload, decompress, check] = call.next_stages();
        let points = if source.is_compressed {
            let compressed = self.upload_compressed(source.bytes, &upload).await?;
            call.compiled().await?;
            self.decompressed(compressed, &decompress).await?
        } else {
            let points = self.import(source.bytes, &upload).await?;
            call.compiled().await?;
            points
        };
        check.report("check", 0.0);
        let has_checked_subgroup = self.needs_subgroup_check(source);
        if has_checked_subgroup {
            points.bases.check_subgroup(&points.findings, &check).await?;
        }
        let bases = points.check_named(source.name_of).await?;
        check.report("check", 1.0);
        Ok(Bases { has_checked_subgroup, ..bases })
    }

    /// A call that only uploads.
    pub(crate) async fn upload_source(&self, source: PointSource<'_>, task: &TaskOptions) -> Result<Bases> {
        self.upload_in(&mut Call::begin(&self.base.gpu, self.upload_stages(source)?, task).await?, source).await
    }

    fn needs_subgroup_check(&self, source: PointSource<'_>) -> bool {
        source.checks_subgroup && self.record.subgroup_test.is_some()
    }
}
