//! Commitments and their openings, whole STARKs with their verifier, and Plonky3's transforms.

use anyhow::Result;
use p3_blake3::Blake3;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{Field as _, PrimeCharacteristicRing};
use p3_fri::FriParameters;
use p3_goldilocks::Goldilocks;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_symmetric::CryptographicHasher;
use pollster::block_on;
use primeshade::stark::{CommitOptions, Hash, Opening, commit, commit_vector};
use primeshade::{BigUint, Field, FieldOptions};
use primeshade_plonky3::{GpuConfig, GpuDft, goldilocks, import_air, koala_bear, verify_stark};

use super::counts::{levels, transform};
use super::timer::{Timer, few_indices, random};
use super::yardstick::Cost;
use crate::backends::reference;
use crate::operation::{COMMIT_COLUMNS, COMMIT_LOG_BLOWUP, Operation};
use crate::workload::Workload;

/// The rows of a commitment, the count of its openings, and the rows of a whole STARK.
type Size = (usize, usize, usize);
const SIZES: [Size; 3] = [(1 << 5, 3, 1 << 8), (1 << 11, 1001, 1 << 13), (1 << 15, 1 << 13, 1 << 17)];
const QUICK_SIZE: Size = (8, 3, 8);
const DIGEST_BYTES: usize = 32;
const GRINDING_HASHES: usize = 1 << 16;

/// A hash, with the products that one takes and the bytes of a row that it absorbs.
type Hasher = (Hash, usize, usize);
/// Poseidon2's products are those of its S-boxes and diagonals.
const GOLDILOCKS_POSEIDON2: Hasher = (Hash::Poseidon2, (8 * 8 + 22) * 4 + 22 * 8, 32);
const KOALABEAR_POSEIDON2: Hasher = (Hash::Poseidon2, (8 * 16 + 20) * 2 + 20 * 16, 32);
/// BLAKE3 has none, so it counts as the products that take its 800 or so instructions.
const GOLDILOCKS_BLAKE3: Hasher = (Hash::Blake3, 25, 64);

pub fn sweep(timer: &mut Timer) -> Result<()> {
    let field = timer.gpu.field("goldilocks", &FieldOptions::new())?;
    timer.table(&field, QUICK_SIZE, SIZES, |timer, (rows, count, height)| {
        commitments(
            timer,
            "goldilocks-commit-poseidon2",
            &field,
            Operation::CommitPoseidon2,
            GOLDILOCKS_POSEIDON2,
            rows,
        )?;
        commitments(timer, "goldilocks-commit-blake3", &field, Operation::CommitBlake3, GOLDILOCKS_BLAKE3, rows)?;
        openings(timer, &field, rows, count)?;
        proofs::<goldilocks::Poseidon2Config>(timer, "stark-lanes", &field, GOLDILOCKS_POSEIDON2, height)?;
        proofs::<goldilocks::Blake3Config>(timer, "stark-lanes-blake3", &field, GOLDILOCKS_BLAKE3, height)?;
        transforms(timer, rows)
    })?;
    let field = timer.gpu.field("koalabear", &FieldOptions::new())?;
    timer.table(&field, QUICK_SIZE, SIZES, |timer, (rows, _, height)| {
        commitments(
            timer,
            "koalabear-commit-poseidon2",
            &field,
            Operation::KoalabearCommitPoseidon2,
            KOALABEAR_POSEIDON2,
            rows,
        )?;
        proofs::<koala_bear::Poseidon2Config>(timer, "koalabear-stark-lanes", &field, KOALABEAR_POSEIDON2, height)
    })
}

fn commitment_cost(field: &Field, (_, each, absorbed): Hasher, rows: usize, log_blowup: usize) -> Cost {
    let (leaves, row_bytes) = (rows << log_blowup, COMMIT_COLUMNS * field.byte_length());
    let hashes = row_bytes / absorbed;
    let products = (1 + (1 << log_blowup)) * COMMIT_COLUMNS * transform(rows) + leaves * (hashes + 1) * each;
    let moved = rows * row_bytes + 2 * leaves * (row_bytes + 2 * DIGEST_BYTES);
    Cost { moved, ..Cost::copying(rows * row_bytes, 0) }.computing(products, (hashes + levels(leaves)) * each)
}

fn options(hash: Hash) -> CommitOptions {
    CommitOptions::new(COMMIT_COLUMNS, COMMIT_LOG_BLOWUP as u32).hash(hash)
}

fn commitments(
    timer: &mut Timer,
    name: &str,
    field: &Field,
    operation: Operation,
    hasher: Hasher,
    rows: usize,
) -> Result<()> {
    let work = Workload::seeded(operation, rows, &BigUint::ZERO);
    let (root, vector, options) = (reference(&work)?, field.upload(&work.a)?, options(hasher.0));
    let cost = commitment_cost(field, hasher, rows, COMMIT_LOG_BLOWUP);
    timer.call(
        (name.into(), rows),
        cost,
        || block_on(commit(field, &work.a, &options)),
        |tree| Ok(root == tree.root()),
    )?;
    let resident = || block_on(commit_vector(&vector, &options));
    timer.call((format!("{name}-vector"), rows), Cost { up: 0, ..cost }, resident, |tree| Ok(root == tree.root()))
}

fn openings(timer: &mut Timer, field: &Field, rows: usize, count: usize) -> Result<()> {
    let trace = Workload::seeded(Operation::CommitBlake3, rows, &BigUint::ZERO).a;
    let (tree, leaves) = (block_on(commit(field, &trace, &options(Hash::Blake3)))?, rows << COMMIT_LOG_BLOWUP);
    let indices: Vec<usize> = (0..count).map(|step| step * 2_654_435_761 % leaves).collect();
    let root_of = |index: usize, Opening { row, siblings, .. }: &Opening| {
        siblings.iter().enumerate().fold(Blake3.hash_slice(bytemuck::cast_slice(row)), |node, (level, &sibling)| {
            Blake3.hash_slice(if index >> level & 1 == 1 { [sibling, node] } else { [node, sibling] }.as_flattened())
        })
    };
    let cost = Cost::copying(0, count * (8 * COMMIT_COLUMNS + DIGEST_BYTES * levels(leaves)));
    timer.call(
        ("goldilocks-open".into(), count),
        cost,
        || block_on(tree.open(&indices)),
        |opened| Ok(few_indices(count).all(|place| root_of(indices[place], &opened[place]) == tree.root())),
    )
}

fn proofs<SC: GpuConfig>(timer: &mut Timer, name: &str, field: &Field, hasher: Hasher, rows: usize) -> Result<()> {
    let stark = bench_starks::named(name, rows);
    let prove = stark.clone().gpu_prover(timer.gpu)?;
    // The trace's commitment, half as much again for the quotient and FRI, and a wait for each root and each opening.
    let (trace, folds, each) = (commitment_cost(field, hasher, rows, 1), levels(rows), hasher.1);
    let cost = Cost { waits: folds + 4, moved: trace.moved * 3 / 2, ..trace }
        .computing(trace.products * 3 / 2 + GRINDING_HASHES * each, 2 * trace.depth + folds * (folds + 1) / 2 * each);
    timer.call((name.into(), rows), cost, &prove, |proof| Ok(stark.verify(&proof)))?;

    let (air, fri, proof) = (import_air::<SC::Val>(&stark.air_files()[0])?, FriParameters::new_benchmark(()), prove()?);
    let verify = |end: u64| verify_stark::<SC>(&air, &fri, &proof, &[SC::Val::from_u64(end)], rows);
    let (end, cost) = (stark.public_values(0)[0], timer.peer("Plonky3", || stark.verify(&proof))?);
    timer.call(
        (format!("{name}-verify"), rows),
        cost,
        || verify(end),
        |verdict| Ok(verdict && stark.verify(&proof) && !verify(end + 1)?),
    )
}

/// `GpuDft` stands beside the transform that it replaces, and leaves small sizes to that one.
fn transforms(timer: &mut Timer, rows: usize) -> Result<()> {
    fn run(
        dft: &impl TwoAdicSubgroupDft<Goldilocks>,
        name: &str,
        matrix: RowMajorMatrix<Goldilocks>,
    ) -> RowMajorMatrix<Goldilocks> {
        match name {
            "dft" => dft.dft_batch(matrix).to_row_major_matrix(),
            "idft" => dft.idft_batch(matrix),
            _ => dft.coset_lde_batch(matrix, 1, Goldilocks::GENERATOR).to_row_major_matrix(),
        }
    }
    let words = random(1, 8 * COMMIT_COLUMNS * rows);
    let values = words.as_chunks().0.iter().map(|word| Goldilocks::from_u64(u64::from_le_bytes(*word)));
    let matrix = RowMajorMatrix::new(values.collect(), COMMIT_COLUMNS);
    let (on_gpu, on_cpu) = (GpuDft::with_context(timer.gpu), Radix2DitParallel::default());
    for name in ["dft", "idft", "coset-lde"] {
        let expected = || run(&on_cpu, name, matrix.clone());
        let (work, cost) = ((format!("gpu-dft-{name}"), rows), timer.peer("Plonky3", expected)?);
        timer.call(work, cost, || Ok(run(&on_gpu, name, matrix.clone())), |result| Ok(result == expected()))?;
    }
    Ok(())
}
