//! Sorts scalars' signed digits into buckets. These kernels serve every curve.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use num_bigint::{BigInt, BigUint};

use super::plan::{COUNTS_PER_THREAD, Plan, SCALAR_BYTES, Scratch};
use crate::error::Result;
use crate::field::modulus_named;
use crate::gpu::{Buffer, Family, Gpu, Kernel, Prelude, Target, kernel};

static SCALARS: Kernel = kernel!("msm/scalars");
static SORT: Kernel = kernel!("msm/sort");
static SCAN: Kernel = kernel!("msm/scan");

#[derive(PartialEq)]
pub(crate) struct Sorting;

impl Family for Sorting {
    fn subject(&self) -> String {
        "the sorting of digits".into()
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&SCALARS, &SORT, &SCAN]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![Prelude::new(target.limits.workgroup_size())]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async move { Ok(try_join(sorts_known_digits(&gpu), scans_known_counts(&gpu)).await? == (true, true)) }.boxed()
    }
}

/// Queues `scalars.wgsl`. Scalars and bases each come with the index of the first, and bases with the bytes in one.
pub(super) fn make_magnitudes(
    gpu: &Gpu,
    count: u32,
    scalars: (&Buffer, u32),
    order: &BigUint,
    (bases, point_bytes): ((&Buffer, u32), u64),
    [magnitudes, ..]: &Scratch<Buffer>,
) {
    gpu.dispatch(&gpu.program(Sorting), &SCALARS)
        .set("count", count)
        .set("first_scalar", scalars.1)
        .set("first_base", bases.1)
        .set("coordinate_vectors", (point_bytes / 2 / 16) as u32)
        .set_words("order", &order.to_u32_digits())
        .bind("scalars", scalars.0)
        .bind("bases", bases.0)
        .bind("magnitudes", magnitudes)
        .threads(count, 1000);
}

/// Queues the counting sort of one step's digits, which leaves each cursor at its bucket's end.
pub(super) fn sort_digits(gpu: &Gpu, plan: Plan, first_window: u32, first_base: u32, scratch: &Scratch<Buffer>) {
    let [magnitudes, cursors, tile_totals, entries, _] = scratch;
    let (program, workgroup_size) = (gpu.program(Sorting), gpu.limits().workgroup_size());
    let pass = |is_placing: bool| {
        gpu.dispatch(&program, &SORT)
            .set("count", plan.points)
            .set("first_base", first_base)
            .set("window_bits", plan.window_bits)
            .set("first_window", first_window)
            .set("is_placing", is_placing)
            .bind("magnitudes", magnitudes)
            .bind("cursors", cursors)
            .bind("entries", entries)
            .groups(plan.windows * plan.points.div_ceil(workgroup_size), 300 * u64::from(workgroup_size));
    };
    gpu.clear(cursors, 4 * u64::from(plan.buckets()));
    pass(false);
    prefix_sum(gpu, cursors, plan.buckets(), COUNTS_PER_THREAD, tile_totals);
    pass(true);
}

/// Queues the exclusive prefix sum of the first words of `values`. `tile_totals` has a word for each workgroup.
fn prefix_sum(gpu: &Gpu, values: &Buffer, count: u32, per_thread: u32, tile_totals: &Buffer) {
    let (program, workgroup_size) = (gpu.program(Sorting), gpu.limits().workgroup_size());
    for is_scanning in [false, true] {
        gpu.dispatch(&program, &SCAN)
            .set("count", count)
            .set("per_thread", per_thread)
            .set("is_scanning", is_scanning)
            .bind("values", values)
            .bind("tile_totals", tile_totals)
            .groups(count.div_ceil(workgroup_size * per_thread), 1000 * u64::from(workgroup_size));
    }
}

/// A base's entries, each weighted by its bucket and window, must add up to its scalar. Everything fits 512 bytes.
async fn sorts_known_digits(gpu: &Gpu) -> Result<bool> {
    const POINT_BYTES: usize = 64;
    const PLAN: Plan = Plan { points: 5, window_bits: 3, windows: 17, all_windows: 85 };
    let order = modulus_named("bn254.fr")?;
    // Two that share buckets, one that is negated, one that is far from reduced, and one for a base at infinity.
    let full = BigUint::from(3u32).pow(159);
    let scalars = [full.clone(), full.clone(), &order - (&full >> 9), BigUint::from(7u32).pow(91), full];
    let padded = |scalar: &BigUint| scalar.to_bytes_le().into_iter().chain([0; 32]).take(SCALAR_BYTES as usize);
    let mut bases = [0u8; 5 * POINT_BYTES];
    (0..4).for_each(|base| bases[base * POINT_BYTES + 32 + 9 * base] = 1);
    let upload = |bytes: &[u8]| gpu.upload(bytes, &[bytes.len() as u64]);
    let inputs = [upload(&scalars.iter().flat_map(padded).collect::<Vec<_>>())?, upload(&bases)?];
    let scratch: Scratch<Buffer> = gpu.allocate(&[512; 5])?.try_into().ok().expect("one buffer for each size");
    make_magnitudes(gpu, PLAN.points, (&inputs[0][0], 0), &order, ((&inputs[1][0], 0), POINT_BYTES as u64), &scratch);

    let mut parts = Vec::new();
    for first_window in (0..PLAN.all_windows).step_by(PLAN.windows as usize) {
        sort_digits(gpu, PLAN, first_window, 0, &scratch);
        for (source, copy) in [&scratch[1], &scratch[3]].into_iter().zip(gpu.allocate(&[512; 2])?) {
            gpu.copy(source, &copy);
            parts.push((copy, 512));
        }
    }
    let mut steps = [[[0u32; 128]; 2]; (PLAN.all_windows / PLAN.windows) as usize];
    gpu.read(&parts, bytemuck::bytes_of_mut(&mut steps)).await?;

    let mut sums = vec![BigInt::ZERO; scalars.len()];
    for (step, [ends, entries]) in (0..).zip(&steps) {
        for (bucket, (&start, &end)) in (0..PLAN.buckets()).zip([0].iter().chain(ends).zip(ends)) {
            let (window, digit) =
                (step * PLAN.windows + (bucket >> PLAN.log_buckets()), bucket % (1 << PLAN.log_buckets()) + 1);
            for entry in entries.get(start as usize..end as usize).unwrap_or_default() {
                let Some(sum) = sums.get_mut(*entry as usize / 2) else { return Ok(false) };
                *sum += BigInt::from(if entry % 2 == 1 { -i64::from(digit) } else { digit.into() })
                    << (window * PLAN.window_bits);
            }
        }
    }
    let order = BigInt::from(order);
    let is_right = |(sum, scalar): (&BigInt, &BigUint)| (sum - BigInt::from(scalar.clone())) % &order == BigInt::ZERO;
    Ok(sums.iter().zip(&scalars[..4]).all(is_right) && sums[4] == BigInt::ZERO)
}

/// A prefix sum over more tiles than a workgroup has threads, as the buckets of a large MSM take.
async fn scans_known_counts(gpu: &Gpu) -> Result<bool> {
    const PER_THREAD: u32 = 2;
    let threads = gpu.limits().workgroup_size();
    // That passes a self-test's small binding, so the bound here is the context's own.
    let count = (PER_THREAD * threads * (threads + 2) - 1).min((gpu.info().limits.binding_bytes() / 4) as u32);
    let counts: Vec<u32> = (0..count).map(|index| index % 251).collect();
    let (values, tile_totals) =
        (gpu.upload_words(&counts)?, gpu.allocate(&[4 * u64::from(threads + 2).min(count.into())])?);
    prefix_sum(gpu, &values, count, PER_THREAD, &tile_totals[0]);
    let expected = counts.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)));
    Ok(expected.eq(gpu.read_words(&values, count as usize).await?))
}
