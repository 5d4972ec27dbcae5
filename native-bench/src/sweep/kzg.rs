//! The calls of KZG that take a count of blobs or cells.

use anyhow::Result;
use pollster::block_on;
use primeshade::kzg::{CellsAndProofs, Ceremony, Kzg, LoadOptions, Sidecar};
use primeshade::{BigUint, FieldOptions, TaskOptions};

use super::counts::{DOUBLING, MIXED_ADDITION, MSM_DEPTH, msm};
use super::timer::{Timer, random};
use super::yardstick::Cost;
use crate::backends::reference;
use crate::blobs::{BLOB_BYTES, CELL_BYTES, SETUP};
use crate::operation::Operation;
use crate::workload::Workload;

/// A count of blobs, one of cells to verify, and one of cells to recover from.
const SIZES: [(usize, usize, usize); 3] = [(2, 2, 65), (7, 77, 97), (32, 1 << 11, 127)];
const CELLS: usize = 128;
/// See docs/architecture.md.
const CELL_PROOFS: usize = 7_000_000;
const CELL_PROOFS_DEPTH: usize = 120 * DOUBLING + 2 * MSM_DEPTH;
const COMMITMENT: usize = 4096 * 32 * MIXED_ADDITION;
/// A square root and a subgroup check.
const DECOMPRESSION: usize = 1460;

fn blob(seed: usize) -> Vec<u8> {
    let mut bytes = random(seed as u64, BLOB_BYTES);
    bytes.iter_mut().step_by(32).for_each(|top| *top &= 0x6f);
    bytes
}

pub fn sweep(timer: &mut Timer) -> Result<()> {
    let kzg = block_on(Kzg::load_with(timer.gpu, SETUP.as_bytes(), &LoadOptions::new().ceremony(Ceremony::Any)))?;
    // Every batch ends with this blob, which c-kzg prepares too.
    let work =
        Workload { operation: Operation::KzgPrepare, size: 1, modulus: BigUint::ZERO, a: blob(0), b: Vec::new() };
    let expected = reference(&work)?;
    let is_last = |Sidecar { commitment, proof, cells, cell_proofs, .. }: &Sidecar| {
        [commitment, proof, cells.as_flattened(), cell_proofs.as_flattened()].concat() == expected
    };
    let field = timer.gpu.field("bls12_381.fp", &FieldOptions::new())?;
    timer.table(&field, (2, 3, 65), SIZES, |timer, (blob_count, cell_count, known_count)| {
        let (blobs, bytes): (Vec<_>, _) = ((0..blob_count).rev().map(blob).collect(), blob_count * BLOB_BYTES);
        let prepare = || block_on(kzg.prepare(&blobs, &TaskOptions::new()));
        let cost = Cost { waits: 2, ..Cost::copying(bytes, bytes) }
            .computing(blob_count * (CELL_PROOFS + 2 * COMMITMENT), CELL_PROOFS_DEPTH + MSM_DEPTH);
        timer.call(("kzg-prepare".into(), blob_count), cost, prepare, |made| Ok(made.last().is_some_and(is_last)))?;

        let sidecars = prepare()?;
        let (last, first_known) = (&sidecars[blob_count - 1], CELLS - known_count);
        let known: Vec<u64> = (first_known as u64..CELLS as u64).collect();
        let recover = || block_on(kzg.recover_cells_and_kzg_proofs(&known, &last.cells[first_known..]));
        let cost = Cost::copying(known_count * CELL_BYTES, 2 * BLOB_BYTES).computing(CELL_PROOFS, CELL_PROOFS_DEPTH);
        timer.call(
            ("kzg-recover".into(), known_count),
            cost,
            recover,
            |CellsAndProofs { cells, proofs, .. }| Ok(cells == last.cells && proofs == last.cell_proofs),
        )?;

        // Every verifier ends with the pairings of one `verify_kzg_proof`.
        let z = &work.a[..32];
        let (proof, y) = block_on(kzg.compute_kzg_proof(&work.a, z))?;
        let peer = timer.peer("verify_kzg_proof", || kzg.verify_kzg_proof(&last.commitment, z, &y, &proof))?.peer;
        // The claims are true, and no longer so when their proofs are reversed.
        let mut verifier = |name: &str,
                            up,
                            points,
                            proofs: Vec<[u8; 48]>,
                            verify: &dyn Fn(&[[u8; 48]]) -> primeshade::Result<bool>| {
            let cost = Cost { peer, ..Cost::copying(up, 0) }
                .computing(points * DECOMPRESSION + 2 * msm(points), DECOMPRESSION + MSM_DEPTH);
            let reversed: Vec<_> = proofs.iter().rev().copied().collect();
            timer.call(
                (name.into(), proofs.len()),
                cost,
                || verify(&proofs),
                |verdict| Ok(verdict && !verify(&reversed)?),
            )
        };
        let (commitments, proofs): (Vec<_>, _) = sidecars.iter().map(|it| (it.commitment, it.proof)).unzip();
        verifier("kzg-verify-blobs", bytes, 2 * blob_count, proofs, &|proofs| {
            block_on(kzg.verify_blob_kzg_proof_batch(&blobs, &commitments, proofs))
        })?;
        let places = || (0..cell_count).map(|place| (&sidecars[place / CELLS], place % CELLS));
        let (owners, indices): (Vec<_>, Vec<_>) = places().map(|(it, index)| (it.commitment, index as u64)).unzip();
        let (cells, proofs): (Vec<_>, _) = places().map(|(it, index)| (it.cells[index], it.cell_proofs[index])).unzip();
        verifier("kzg-verify-cells", cell_count * CELL_BYTES, cell_count, proofs, &|proofs| {
            block_on(kzg.verify_cell_kzg_proof_batch(&owners, &indices, &cells, proofs))
        })
    })
}
