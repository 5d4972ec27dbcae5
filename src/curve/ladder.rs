//! Sums and multiples of single points.

use std::ops::Range;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use num_bigint::BigUint;
use primeshade_host::Result;

use super::import::Import;
use super::pieces::Pieces;
use super::{Bases, Curve, CurveKey};
use crate::field::{Endian, Field, sample_values};
use crate::gpu::{Chunks, Family, Gpu, Kernel, Prelude, Program, Registration, Target, kernels};
use crate::runner::Stage;
use crate::task::TaskOptions;

/// The products that one bit of a scalar takes: a doubling, and a third of an addition.
const PRODUCTS_PER_BIT: u64 = 13;
/// What it costs to make a point affine, counted in products.
const NORMALISATION: u64 = 43;

#[derive(PartialEq)]
pub(crate) struct PointArithmetic(pub(crate) CurveKey);

impl Family for PointArithmetic {
    fn subject(&self) -> String {
        format!("sums and multiples of points on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::curve::LADDER]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.0.preludes(target)
    }

    fn prerequisites(&self, gpu: &Gpu) -> Vec<Registration> {
        vec![gpu.register(Import(self.0.clone()))]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        computes_known_points(self.0.plain_curve(gpu)).boxed()
    }
}

/// What is done to each point. An array of one point or one scalar stands for all.
#[derive(Clone, Copy)]
pub(super) enum Operation<'a> {
    Copy,
    Add(&'a Bases),
    /// By plain, little-endian scalars.
    Multiply(&'a Chunks),
    /// Makes so many shifted copies, as [`Bases`] holds them.
    Shift {
        copies: u32,
    },
}

/// `ladder.wgsl` over an array of points.
struct Ladder<'a> {
    points: &'a Bases,
    operation: Operation<'a>,
    results: &'a Chunks,
}

impl Curve {
    pub(crate) fn ladder_program(&self) -> Program {
        self.base.gpu.program(PointArithmetic(self.key()))
    }

    /// The time and the program that the ladder needs for so many points, with scalars of so many bits.
    pub(crate) fn ladder_stage(&self, count: u64, bits: u64) -> Stage {
        Stage::compute(count * self.ladder_work(bits)).dispatching([self.ladder_program()])
    }

    /// The same for an operation that gives one new point for each.
    pub(super) fn results_stage(&self, count: u64, bits: u64) -> Result<Stage> {
        Ok(self.ladder_stage(count, bits).with_results(&self.chunking(count, 1)?.sizes()))
    }

    /// A rough count of the 32-bit operations for one point and a scalar of so many bits.
    pub(crate) fn ladder_work(&self, bits: u64) -> u64 {
        (bits * PRODUCTS_PER_BIT + NORMALISATION) * self.product_work()
    }
}

impl Ladder<'_> {
    fn operands(&self) -> Option<&Chunks> {
        match self.operation {
            Operation::Add(addends) => Some(&addends.chunks),
            Operation::Multiply(scalars) => Some(scalars),
            _ => None,
        }
    }

    fn work(&self) -> u64 {
        let curve = &self.points.curve;
        curve.ladder_work(match self.operation {
            Operation::Copy | Operation::Add(_) => 1,
            Operation::Multiply(_) | Operation::Shift { .. } => curve.scalar_bits().into(),
        })
    }

    fn pieces(&self) -> Pieces {
        let arrays = [&self.points.chunks, self.results].into_iter().chain(self.operands());
        let (length, chunkings) =
            (self.results.chunking.length, arrays.map(|array| array.chunking).collect::<Vec<_>>());
        Pieces::new(&self.points.curve.base.gpu, length, self.work(), &chunkings)
    }

    fn queue(&self, piece: Range<u32>) {
        let (Bases { curve, chunks, copies, .. }, count) = (self.points, piece.end - piece.start);
        let Field { gpu, prime, endian, .. } = &curve.base;
        let stride = |array: &Chunks| u32::from(array.chunking.length > 1);
        let (points, first_point) = chunks.locate(piece.start * stride(chunks)).0;
        let (results, first_result) = self.results.locate(piece.start).0;
        let (factor, big_endian) = match self.operation {
            Operation::Copy | Operation::Add(_) | Operation::Multiply(_) => {
                (curve.base.store_factor(), *endian == Endian::Big)
            }
            // These are kept with resident points.
            Operation::Shift { .. } => (prime.kernel_radix[0].to_u32_digits(), false),
        };
        let operands = self.operands().map(|array| (array.locate(piece.start * stride(array)).0, stride(array)));
        let (operation, shifted_copies) = match self.operation {
            Operation::Copy => (0, 1),
            Operation::Add(_) => (1, 1),
            Operation::Multiply(_) => (2, 1),
            Operation::Shift { copies } => (3, copies),
        };
        let arguments = kernels::curve::Ladder {
            operation,
            count,
            first_result,
            first_point: first_point * copies,
            point_stride: stride(chunks) * copies,
            first_operand: operands.map_or(0, |((_, first), _)| first),
            operand_stride: operands.map_or(0, |(_, stride)| stride),
            order: &curve.scalar.modulus().to_u32_digits(),
            copies: shifted_copies,
            doublings: curve.piece_bits(shifted_copies),
            factor: &factor,
            big_endian: big_endian.into(),
            results,
            points,
            operands: operands.map(|((buffer, _), _)| buffer),
        };
        gpu.dispatch(&curve.ladder_program(), arguments).threads(count, self.work());
    }
}

impl Bases {
    /// Queues an operation with so many results, which are in the curve's encoding unless they are copies.
    async fn mapped(&self, operation: Operation<'_>, length: u32, task: &TaskOptions) -> Result<Chunks> {
        let (curve, copies) = (&self.curve, if let Operation::Shift { copies } = operation { copies } else { 1 });
        let results = Chunks::new(&curve.base.gpu, curve.chunking(length.into(), copies)?)?;
        let ladder = Ladder { points: self, operation, results: &results };
        ladder.pieces().run(&curve.base.gpu, "points", task, &mut |piece| ladder.queue(piece)).await?;
        Ok(results)
    }

    /// The last stage of a call, which waits until the results are there.
    pub(super) async fn finished(&self, operation: Operation<'_>, length: u32, task: &TaskOptions) -> Result<Chunks> {
        let results = self.mapped(operation, length, task).await?;
        self.curve.base.gpu.confirm(&results.buffers).await?;
        task.report("points", 1.0);
        Ok(results)
    }

    /// The same points with so many copies.
    pub(crate) async fn with_copies(&self, copies: u32, task: &TaskOptions) -> Result<Self> {
        let chunks = self.finished(Operation::Shift { copies }, self.chunks.chunking.length, task).await?;
        Ok(Self { chunks, copies, ..self.clone() })
    }

    /// Queues one piece of the same work, into a table that is already there. Gives the index after that piece.
    pub(crate) fn fill_copies(&self, table: &Self, start: u32) -> u32 {
        let operation = Operation::Shift { copies: table.copies };
        let ladder = Ladder { points: self, operation, results: &table.chunks };
        let piece = ladder.pieces().starting_at(start);
        ladder.queue(piece.clone());
        piece.end
    }
}

/// The self-test, on small multiples of the generator.
async fn computes_known_points(plain: Curve) -> Result<bool> {
    let (task, gpu) = (&TaskOptions::new(), &plain.base.gpu);
    let other = plain.big_endian_montgomery_twin();
    let upload = async |multiples: &[i32]| {
        other.import(&other.small_multiples(multiples).as_slice(), task).await.map(|points| points.bases)
    };
    let (left, right) = (upload(&[1, 1, 0, 2, 2]).await?, upload(&[1, -1, 7, 0, 7]).await?);
    let generator = upload(&[1]).await?;

    let order = plain.scalar.modulus();
    let scalars: Vec<BigUint> = [order.clone()].into_iter().chain(sample_values(&plain.scalar.prime).take(2)).collect();
    let products = scalars.iter().flat_map(|scalar| (plain.record.multiple)(&(scalar % order)));
    let scalar_vector = plain.scalar.upload(&plain.scalar.raw_bytes(scalars.clone()))?;
    let copies = [0, plain.piece_bits(2)].map(|shift| (plain.record.multiple)(&(BigUint::from(1u32) << shift)));
    let cases = [
        (&right, Operation::Copy, 5, other.small_multiples(&[1, -1, 7, 0, 7])),
        (&left, Operation::Add(&right), 5, other.small_multiples(&[2, 0, 7, 2, 9])),
        (&generator, Operation::Multiply(&scalar_vector.chunks), 3, other.base.encode(&products.collect::<Vec<_>>())),
        (&generator, Operation::Shift { copies: 2 }, 1, plain.imported_bytes(&copies.concat())),
    ];
    let outcomes = try_join_all(cases.map(async |(points, operation, length, expected)| {
        Ok(points.mapped(operation, length, task).await?.into_words::<u8>(gpu).await? == expected)
    }));
    Ok(!outcomes.await?.contains(&false))
}
