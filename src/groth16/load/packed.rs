//! Loads a packed key. The host unpacks its coefficients, and the GPU each piece of points while the next one arrives.

use primeshade_host::Result;
use primeshade_host::formats::key::{BASES, COEFFICIENT_BYTES, COEFFICIENTS, Form};
use primeshade_host::formats::packed::PackedReader;
use primeshade_host::formats::packed::coefficients::CoefficientReader;
use primeshade_host::formats::packed::points::PackedPoints;

use super::{Loading, Request};
use crate::curve::import::Unchecked;
use crate::curve::unpack::Unpacker;
use crate::gpu::{Gpu, Spool};
use crate::groth16::Prover;

/// A source in memory never waits. So the load waits for the GPU after this many bytes of whole points, which lets the event loop
/// turn.
const MOST_BYTES_WITHOUT_A_WAIT: u64 = 16 << 20;

pub(super) async fn load(request: Request<'_>, mut file: PackedReader<'_>) -> Result<Prover> {
    let gpu = &request.context.gpu;
    let sizes = [COEFFICIENTS].into_iter().chain(BASES).map(|section| file.key.section_bytes(section));
    gpu.queue().check_room(&sizes.collect::<Vec<_>>())?;
    let loading = request.start(Form::Packed, file.key.circuit, file.expected_length()).await?;

    file.read_verifier_points().await?;
    let coefficients = load_coefficients(gpu, &mut file).await?;
    let mut points = Vec::new();
    for section in BASES {
        points.push((section, load_points(&loading, &mut file, section).await?));
    }
    loading.finish(file.finish().await?, coefficients, points).await
}

async fn load_coefficients(gpu: &Gpu, file: &mut PackedReader<'_>) -> Result<Spool> {
    let mut spool = Spool::new(gpu, file.key.section_bytes(COEFFICIENTS), COEFFICIENT_BYTES);
    let (mut reader, mut unpacked_bytes) = (CoefficientReader::default(), 0);
    while let Some(items) = file.next_piece(COEFFICIENTS).await? {
        let coefficients = reader.read(&items)?;
        unpacked_bytes += coefficients.len() as u64;
        let mut rest = coefficients.as_slice();
        while let Some(length) = spool.room().filter(|_| !rest.is_empty()) {
            let part = rest.split_off(..rest.len().min(length as usize)).expect("the length is within the rest");
            spool.push(&part, unpacked_bytes).await?;
        }
    }
    Ok(spool)
}

async fn load_points(loading: &Loading<'_>, file: &mut PackedReader<'_>, section: u32) -> Result<Unchecked> {
    let curve = loading.algebra.group_of(section);
    let gpu = &curve.base.gpu;
    let mut unpacker = Unpacker::new(curve, &loading.algebra.unpacking_program(), file.key.item_count(section))?;
    // Enough for the points that are still to come, and for every piece of the file beside them.
    let room_for_pieces = 2 * BASES.into_iter().map(|section| file.key.section_bytes(section)).sum::<u64>();
    // What has been queued since the last wait.
    let (mut work, mut bytes) = (0, 0);
    while let Some(items) = file.next_piece(section).await? {
        let points = PackedPoints::read(&items, curve.point_bytes())?;
        // A slow GPU holds the download back here, which keeps progress true and an abort prompt.
        if work >= gpu.queue().planned_work() || bytes >= MOST_BYTES_WITHOUT_A_WAIT {
            gpu.wait_for_queue().await?;
            (work, bytes) = (0, 0);
        }
        unpacker.push(&points)?;
        work += points.places.len() as u64 * unpacker.work_per_point();
        bytes += u64::from(points.count) * curve.point_bytes();
        // Under a tight budget, commands that wait for their kernel would pin the memory that the next piece needs.
        if gpu.memory().spare() < room_for_pieces {
            gpu.queue().flush_for(&[]).await;
        }
        loading.report_transfer(file.fraction_read());
    }
    unpacker.finish()
}
