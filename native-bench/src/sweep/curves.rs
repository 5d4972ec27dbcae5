//! Curves and their bases, on points whose logarithms are known.

use anyhow::Result;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField};
use ark_serialize::CanonicalSerialize;
use pollster::block_on;
use primeshade::{Bases, CurveOptions, DecompressOptions, FieldOptions, TaskOptions, UploadOptions};

use super::counts::*;
use super::elements::{bytes_of, elements};
use super::timer::{Timer, few_indices, random};
use super::yardstick::Cost;

const SIZES: [usize; 3] = [12, 5003, 1 << 17];
const QUICK_SIZE: usize = 7;
const SCALAR_BYTES: usize = 32;
const COLUMNS: usize = 3;
const DOUBLINGS: usize = 256 * DOUBLING;
/// With signed windows of 5 bits.
const VARIABLE_BASE: usize = DOUBLINGS + 52 * MIXED_ADDITION + INVERSION;
/// With a table for each byte of the scalar.
const FIXED_BASE: usize = 32 * MIXED_ADDITION + INVERSION;
const CURVE_EQUATION: usize = 3;

/// What a curve needs to have every operation. The counts are products of its coordinates, for each point.
struct Details<C: SWCurveConfig> {
    compress: fn(Affine<C>) -> Vec<u8>,
    square_root: usize,
    subgroup_check: usize,
}

pub fn sweep(timer: &mut Timer) -> Result<()> {
    // Primes of one width share a multiplier, so one field stands for each. A subgroup check by an endomorphism
    // multiplies by 64 bits in BN254's G2, and by 128 in BLS12-381's G1.
    timer.table(&timer.gpu.field("bn254.fp", &FieldOptions::new())?, QUICK_SIZE, SIZES, |timer, size| {
        of_curve(timer, "secp256k1", size, Some(Details { compress: by_sec_1, square_root: 300, subgroup_check: 0 }))?;
        let details = Details::<ark_bn254::g2::Config> { compress: by_arkworks, square_root: 200, subgroup_check: 700 };
        of_curve(timer, "bn254.g2", size, Some(details))?;
        of_curve::<ark_bn254::g1::Config>(timer, "bn254.g1", size, None)?;
        of_curve::<ark_pallas::PallasConfig>(timer, "pallas", size, None)?;
        of_curve::<ark_vesta::VestaConfig>(timer, "vesta", size, None)?;
        of_curve::<ark_grumpkin::GrumpkinConfig>(timer, "grumpkin", size, None)
    })?;
    timer.table(&timer.gpu.field("bls12_381.fp", &FieldOptions::new())?, QUICK_SIZE, SIZES, |timer, size| {
        let details =
            Details::<ark_bls12_381::g1::Config> { compress: by_arkworks, square_root: 460, subgroup_check: 1000 };
        of_curve(timer, "bls12_381.g1", size, Some(details))?;
        of_curve::<ark_bls12_381::g2::Config>(timer, "bls12_381.g2", size, None)?;
        of_curve::<ark_bls12_377::g1::Config>(timer, "bls12_377.g1", size, None)
    })
}

/// For BLS12-381 this is Zcash's format.
fn by_arkworks<C: SWCurveConfig>(point: Affine<C>) -> Vec<u8> {
    let mut bytes = Vec::new();
    point.serialize_compressed(&mut bytes).expect("a Vec has room");
    bytes
}

fn by_sec_1(point: ark_secp256k1::Affine) -> Vec<u8> {
    [vec![2 + u8::from(point.y.into_bigint().is_odd())], point.x.into_bigint().to_bytes_be()].concat()
}

fn whole<C: SWCurveConfig>(point: Affine<C>) -> Vec<u8> {
    bytes_of(<[_; 2]>::from(point.xy().unwrap_or_default()))
}

/// Whether sampled points are the generator times these logarithms.
fn holds<C: SWCurveConfig>(
    bytes: &[u8],
    count: usize,
    encode: fn(Affine<C>) -> Vec<u8>,
    log: impl Fn(usize) -> C::ScalarField,
) -> Result<bool> {
    let size = bytes.len() / count;
    Ok(few_indices(count)
        .all(|index| bytes[index * size..][..size] == encode((C::GENERATOR * log(index)).into_affine())))
}

/// With no details, only one point is multiplied by many scalars.
fn of_curve<C: SWCurveConfig>(timer: &mut Timer, name: &str, size: usize, details: Option<Details<C>>) -> Result<()> {
    let (curve, task) = (timer.gpu.curve(name, &CurveOptions::new())?, &TaskOptions::new());
    let [scalars, log_bytes] = [1, 2].map(|seed| random(seed, size * SCALAR_BYTES));
    let k: Vec<C::ScalarField> = elements(&scalars);
    let work = |operation: &str| (format!("{name}-{operation}"), size);
    let weight = if C::BaseField::extension_degree() == 2 { G2_PRODUCT } else { 1 };
    let chained = |up, down, products, depth| Cost::copying(up, down).computing(weight * products, weight * depth);
    let cost = |up, down, each| chained(up, down, size * each, each);
    let are = |log: &dyn Fn(usize) -> C::ScalarField, bytes: Vec<u8>| holds(&bytes, size, whole::<C>, log);

    let one_point = whole((C::GENERATOR * k[0]).into_affine());
    let all = size * one_point.len();
    let fixed = chained(scalars.len(), all, size * FIXED_BASE, DOUBLINGS);
    timer.call(
        work("mul-one-point"),
        fixed,
        || block_on(curve.mul(&one_point, &scalars, task)),
        |it| are(&|i| k[0] * k[i], it),
    )?;
    let Some(Details { compress, square_root, subgroup_check }) = details else { return Ok(()) };

    let (logs, points): (Vec<C::ScalarField>, _) =
        (elements(&log_bytes), block_on(curve.mul(&curve.generator(), &log_bytes, task))?);
    let compressed = block_on(curve.compress(&points, task))?;
    let rotated = [&points[one_point.len()..], &points[..one_point.len()]].concat();
    let are_points = |bytes| are(&|i| logs[i], bytes);
    let multiply = |scalars| block_on(curve.mul(&points, scalars, task));
    timer.call(
        work("mul"),
        cost(all + scalars.len(), all, VARIABLE_BASE),
        || multiply(&scalars),
        |it| are(&|i| logs[i] * k[i], it),
    )?;
    timer.call(
        work("mul-one-scalar"),
        cost(all, all, VARIABLE_BASE),
        || multiply(&scalars[..SCALAR_BYTES]),
        |it| are(&|i| logs[i] * k[0], it),
    )?;
    let adding = chained(2 * all, all, size * (AFFINE_ADDITION + 2 * CURVE_EQUATION), INVERSION);
    timer.call(
        work("add"),
        adding,
        || block_on(curve.add(&points, &rotated, task)),
        |it| are(&|i| logs[i] + logs[(i + 1) % size], it),
    )?;
    let compressing = cost(all, compressed.len(), CURVE_EQUATION);
    timer.call(
        work("compress"),
        compressing,
        || block_on(curve.compress(&points, task)),
        |it| holds(&it, size, compress, |i| logs[i]),
    )?;
    for (operation, is_checked) in [("decompress", true), ("decompress-unchecked", false)] {
        let (options, each) = (
            DecompressOptions::new().check_subgroup(is_checked),
            square_root + if is_checked { subgroup_check } else { 0 },
        );
        timer.call(
            work(operation),
            cost(compressed.len(), all, each),
            || block_on(curve.decompress(&compressed, &options)),
            are_points,
        )?;
    }

    let read = |bases: &Bases| block_on(bases.read(task));
    let precompute = UploadOptions::new().precompute(true);
    for (operation, bytes, options, each) in [
        ("upload", &points, &UploadOptions::new(), CURVE_EQUATION),
        ("upload-checked", &points, &UploadOptions::new().check_subgroup(true), CURVE_EQUATION + subgroup_check),
        ("upload-compressed", &compressed, &UploadOptions::new().compressed(true), square_root + subgroup_check),
        ("upload-precompute", &points, &precompute, DOUBLINGS),
    ] {
        timer.call(
            work(operation),
            cost(bytes.len(), 0, each),
            || block_on(curve.upload_with(bytes, options)),
            |made| are_points(read(&made)?),
        )?;
    }
    let (bases, precomputed) =
        (block_on(curve.upload(&points, task))?, block_on(curve.upload_with(&points, &precompute))?);
    timer.call(work("bases-read"), cost(0, all, 0), || read(&bases), are_points)?;

    let scalar_field = timer.gpu.prime_field(&C::ScalarField::MODULUS.into(), &FieldOptions::new())?;
    let matrix = &scalars[..size / COLUMNS * COLUMNS * SCALAR_BYTES];
    let (vector, matrix_vector) = (scalar_field.upload(&scalars)?, scalar_field.upload(matrix)?);
    type Sum<'a> = &'a dyn Fn() -> primeshade::Result<Vec<u8>>;
    let sums: [(&str, usize, usize, Sum); 6] = [
        ("msm", all + scalars.len(), 1, &|| block_on(curve.msm(&points, &scalars, task))),
        ("bases-msm", scalars.len(), 1, &|| block_on(bases.msm(&scalars, task))),
        ("bases-msm-vector", 0, 1, &|| block_on(bases.msm_vector(&vector, task))),
        ("bases-msm-precomputed", scalars.len(), 1, &|| block_on(precomputed.msm(&scalars, task))),
        ("bases-msm-batch", matrix.len(), COLUMNS, &|| block_on(bases.msm_batch(matrix, COLUMNS, task))),
        ("bases-msm-batch-vector", 0, COLUMNS, &|| block_on(bases.msm_batch_vector(&matrix_vector, COLUMNS, task))),
    ];
    for (operation, up, columns, call) in sums {
        let rows = size / columns;
        let sum = |column| (0..rows).map(|row| logs[row] * k[row * columns + column]).sum();
        timer.call(work(operation), chained(up, 0, columns * msm(rows), MSM_DEPTH), call, |it| {
            holds(&it, columns, whole::<C>, sum)
        })?;
    }
    Ok(())
}
