//! Loads a `.zkey`, or another form that has its sections. They go to the GPU as they are, in the order that they come.

use primeshade_host::Result;
use primeshade_host::formats::key::{BASES, BySection, COEFFICIENTS};
use primeshade_host::formats::zkey::KeyReader;

use super::{Loading, Request};
use crate::curve::import::Unchecked;
use crate::gpu::Spool;
use crate::groth16::Prover;

/// The sections that are on the GPU.
#[derive(Default)]
struct Sections {
    /// Those whose item size is not known yet, and the coefficients.
    raw: BySection<Spool>,
    points: BySection<Unchecked>,
}

impl Sections {
    /// Queues the conversion and the check of the bases that have arrived.
    fn import(&mut self, loading: &Loading<'_>) -> Result<()> {
        for section in BASES {
            let Some(spool) = self.raw[section as usize].take() else { continue };
            let curve = loading.algebra.group_of(section);
            self.points[section as usize] = Some(curve.import_resident(spool.into_chunks(curve.point_bytes())?)?);
        }
        Ok(())
    }
}

pub(super) async fn load(request: Request<'_>, mut file: KeyReader<'_>) -> Result<Prover> {
    let gpu = &request.context.gpu;
    let (mut loading, mut sections, mut fraction) = (None, Sections::default(), 0.0_f64);
    loop {
        let bulk = file.next_bulk().await?;
        let size = bulk.map(|(_, length)| length);
        // A stream tells its sizes section by section, so each is admitted as it comes.
        gpu.queue().check_room(&[file.bases_to_come(), size.into_iter().collect()].concat())?;
        if let (None, Some(circuit), Some(length)) = (&loading, file.circuit(), file.expected_length()) {
            loading = Some(request.start(file.form, circuit, length).await?);
        }
        let Some((section, length)) = bulk else { break };

        let item_bytes = file.circuit().map_or(4, |circuit| circuit.item_bytes(section));
        let mut spool = Spool::new(gpu, length, item_bytes);
        while let Some(length) = spool.room() {
            let seen_bytes = file.seen_bytes().max(file.position() + length);
            spool.push(&file.read(length).await?, seen_bytes).await?;
            if let Some((loading, expected)) = loading.as_ref().zip(file.expected_length()) {
                fraction = fraction.max(file.position() as f64 / expected as f64);
                loading.report_transfer(fraction);
            }
        }
        sections.raw[section as usize] = Some(spool);
        loading.iter().try_for_each(|loading| sections.import(loading))?;
    }
    let key = file.finish()?;
    let loading = loading.expect("a whole key has a header");
    sections.import(&loading)?;

    let coefficients = sections.raw[COEFFICIENTS as usize].take().expect("a whole key has coefficients");
    let points = (0..).zip(sections.points).filter_map(|(section, points)| Some((section, points?))).collect();
    loading.finish(key, coefficients, points).await
}
