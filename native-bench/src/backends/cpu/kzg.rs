//! c-kzg, on one core and with its tables.

use std::sync::LazyLock;

use c_kzg::{Blob, Cell, KzgProof, KzgSettings};

use super::{Job, stages};
use crate::blobs::{BLOB_BYTES, CELL_BYTES, SETUP, odd_cells};
use crate::operation::Operation;

/// The width of its tables' windows, which its README advises.
const PRECOMPUTE: u64 = 8;

static C_KZG: LazyLock<KzgSettings> =
    LazyLock::new(|| KzgSettings::parse_kzg_trusted_setup(&SETUP, PRECOMPUTE).expect("the setup is well formed"));

pub(super) fn job(operation: Operation, input: &[u8]) -> Box<dyn Job + '_> {
    let compute = move |result: &mut Vec<u8>| *result = answer(operation, input).expect("the input is well formed");
    stages(Vec::new, compute, Vec::clone)
}

fn answer(operation: Operation, input: &[u8]) -> Result<Vec<u8>, c_kzg::Error> {
    let joined =
        |proofs: &[KzgProof]| proofs.iter().flat_map(|proof| proof.to_bytes().into_inner()).collect::<Vec<_>>();
    if operation == Operation::KzgRecover {
        let cells = input.chunks(CELL_BYTES).map(Cell::from_bytes).collect::<Result<Vec<_>, _>>()?;
        let (cells, proofs) = C_KZG.recover_cells_and_kzg_proofs(&odd_cells(), &cells)?;
        return Ok(cells.iter().flat_map(Cell::to_bytes).chain(joined(&*proofs)).collect());
    }
    let mut result = Vec::new();
    for blob in input.chunks(BLOB_BYTES) {
        let blob = Blob::from_bytes(blob)?;
        if operation != Operation::KzgCellProofs {
            let commitment = C_KZG.blob_to_kzg_commitment(&blob)?.to_bytes();
            result.extend(*commitment);
            if operation == Operation::KzgPrepare {
                result.extend(*C_KZG.compute_blob_kzg_proof(&blob, &commitment)?.to_bytes());
            }
        }
        if operation != Operation::KzgCommitment {
            let (cells, proofs) = C_KZG.compute_cells_and_kzg_proofs(&blob)?;
            result.extend(cells.iter().flat_map(Cell::to_bytes).chain(joined(&*proofs)));
        }
    }
    Ok(result)
}
