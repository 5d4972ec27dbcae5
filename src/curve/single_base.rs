//! One point times many scalars, by a table of its multiples. `shaders/curve/single_base.wgsl` has the method.
//!
//! The table is made for each call, from the point alone, and is freed when the call ends.

use std::ops::Range;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::bytes::ByteSource;
use primeshade_host::curve::refusal::Refusal;

use super::findings::by_index;
use super::pieces::Pieces;
use super::{Curve, CurveKey, SCALAR_BYTES};
use crate::field::{Endian, sample_values};
use crate::gpu::{Buffer, Chunks, Family, Gpu, Kernel, Prelude, Program, Target, kernels};
use crate::runner::{Call, Stage};
use crate::task::TaskOptions;

/// Narrower windows would be a long chain of additions for each thread. Wider ones would save few products.
const WINDOW_BITS: [u32; 2] = [6, 12];

#[derive(PartialEq)]
pub(crate) struct SingleBase(pub(crate) CurveKey);

impl Family for SingleBase {
    fn subject(&self) -> String {
        format!("multiples of one point on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::curve::SINGLE_BASE]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.0.preludes(target)
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        multiplies_the_generator(self.0.plain_curve(gpu).big_endian_montgomery_twin()).boxed()
    }
}

/// The shape of one point's table.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    curve: &'a Curve,
    window_bits: u32,
}

impl Curve {
    /// The table for so many scalars, unless none fits a binding and the budget.
    pub(super) fn single_base_table(&self, count: u64) -> Option<Table<'_>> {
        let (gpu, [narrowest, widest]) = (&self.base.gpu, WINDOW_BITS);
        // The other half is for the rest of the call's buffers, such as those of its readback.
        let spare_bytes = gpu.memory().spare().saturating_sub(count * (SCALAR_BYTES + self.point_bytes())) / 2;
        let tables = (narrowest..=widest).map(|window_bits| Table { curve: self, window_bits });
        tables
            .filter(|table| table.bytes() <= spare_bytes.min(gpu.limits().binding_bytes()))
            .min_by_key(|table| table.work(count))
    }
}

impl Table<'_> {
    /// A whole call.
    pub(super) async fn multiply(
        self,
        point: &dyn ByteSource,
        scalars: &dyn ByteSource,
        task: &TaskOptions,
    ) -> Result<Chunks> {
        let (curve, gpu, count) = (self.curve, &self.curve.base.gpu, self.curve.count_scalars(scalars)?);
        let multiply = Stage::compute(self.work(count)).dispatching([self.program()]);
        let multiply = multiply.with_results(&curve.chunking(count, 1)?.sizes()).with_scratch(&self.sizes());
        let mut call = Call::begin(gpu, vec![curve.scalar.upload_stage(scalars)?, multiply], task).await?;
        let [upload, multiply] = call.next_stages();
        let table = self.make(point)?;
        let scalars = curve.scalar.upload_borrowed(scalars, &upload).await?;
        call.compiled().await?;
        let results = self.products(&table, &scalars.chunks, &multiply).await?;
        gpu.confirm(&results.buffers).await?;
        multiply.report("points", 1.0);
        Ok(results)
    }

    fn program(self) -> Program {
        self.curve.base.gpu.program(SingleBase(self.curve.key()))
    }

    /// One more bit takes the last window's borrow.
    fn windows(self) -> u32 {
        (self.curve.scalar_bits() + 1).div_ceil(self.window_bits)
    }

    fn entries(self) -> u32 {
        self.windows() << (self.window_bits - 1)
    }

    fn bytes(self) -> u64 {
        self.sizes().iter().sum()
    }

    /// Of the first entry of each row, and of the table.
    fn sizes(self) -> [u64; 2] {
        [self.windows(), self.entries()].map(|points| u64::from(points) * self.curve.point_bytes())
    }

    /// For one entry of the table, and for one product.
    fn thread_work(self) -> [u64; 2] {
        [self.window_bits, self.windows()].map(|turns| self.curve.ladder_work(turns.into()))
    }

    fn work(self, count: u64) -> u64 {
        let [entry, product] = self.thread_work();
        u64::from(self.entries()) * entry + count * product
    }

    /// Checks a point in the curve's encoding, and queues the making of its table. The host does the one long chain of
    /// doublings, which would take a GPU's thread ten times as long.
    fn make(self, point: &dyn ByteSource) -> Result<Buffer> {
        let (curve, mut bytes) = (self.curve, vec![0; self.curve.point_bytes() as usize]);
        point.copy_to(0, &mut bytes)?;
        let coordinates = curve.base.decode(&bytes)?;
        // Only zero bytes stand for infinity, and other multiples of p do not.
        let is_false_infinity =
            bytes.iter().any(|&byte| byte != 0) && coordinates.iter().all(|value| value.bits() == 0);
        let rows = (curve.record.shifted_copies)(&coordinates, self.windows(), self.window_bits)
            .filter(|_| !is_false_infinity)
            .ok_or_else(|| Refusal::OffCurve(format!("{curve:?}")).of(&by_index(0), curve.record))?;

        let (gpu, [row_bytes, table_bytes]) = (&curve.base.gpu, self.sizes());
        let rows = gpu.upload(curve.imported_bytes(&rows).as_slice(), &[row_bytes])?.remove(0);
        let table = gpu.allocate(&[table_bytes])?.remove(0);
        self.queue(self.entries(), (&table, 0), &rows, None);
        Ok(table)
    }

    /// The `points` stage. Takes plain, little-endian scalars.
    async fn products(self, table: &Buffer, scalars: &Chunks, task: &TaskOptions) -> Result<Chunks> {
        let (gpu, length) = (&self.curve.base.gpu, scalars.chunking.length);
        let results = Chunks::new(gpu, self.curve.chunking(length.into(), 1)?)?;
        let queue = &mut |piece: Range<u32>| {
            self.queue(
                piece.end - piece.start,
                results.locate(piece.start).0,
                table,
                Some(scalars.locate(piece.start).0),
            );
        };
        let pieces = Pieces::new(gpu, length, self.thread_work()[1], &[results.chunking, scalars.chunking]);
        pieces.run(gpu, "points", task, queue).await?;
        Ok(results)
    }

    /// With no scalars, it makes the table. Each buffer comes with the place of its first item.
    fn queue(self, count: u32, results: (&Buffer, u32), points: &Buffer, scalars: Option<(&Buffer, u32)>) {
        let Curve { base, scalar, .. } = self.curve;
        let factor = if scalars.is_some() { base.store_factor() } else { base.prime.kernel_radix[0].to_u32_digits() };
        let arguments = kernels::curve::SingleBase {
            makes_table: scalars.is_none().into(),
            count,
            first_result: results.1,
            first_scalar: scalars.map_or(0, |(_, first)| first),
            window_bits: self.window_bits,
            windows: self.windows(),
            order: &scalar.modulus().to_u32_digits(),
            factor: &factor,
            big_endian: (scalars.is_some() && base.endian == Endian::Big).into(),
            results: results.0,
            points,
            scalars: scalars.map(|(buffer, _)| buffer),
        };
        base.gpu
            .dispatch(&self.program(), arguments)
            .threads(count, self.thread_work()[usize::from(scalars.is_some())]);
    }
}

/// The self-test. Its windows are narrower than any call's, so that its table fits wherever theirs do.
async fn multiplies_the_generator(curve: Curve) -> Result<bool> {
    let (table, order) = (Table { curve: &curve, window_bits: 3 }, curve.scalar.modulus());
    let scalars: Vec<BigUint> = [order.clone()].into_iter().chain(sample_values(&curve.scalar.prime).take(2)).collect();
    let expected: Vec<_> = scalars.iter().flat_map(|scalar| (curve.record.multiple)(&(scalar % order))).collect();
    let (entries, scalars) =
        (table.make(&curve.generator().as_slice())?, curve.scalar.upload(&curve.scalar.raw_bytes(scalars))?);
    let products = table.products(&entries, &scalars.chunks, &TaskOptions::new()).await?;
    Ok(products.into_words::<u8>(&curve.base.gpu).await? == curve.base.encode(&expected))
}

/// Only a long call takes a wide window by itself.
#[test]
fn every_window_gives_the_same_products_and_leaves_its_table_as_it_was() {
    use ark_ec::{CurveGroup, PrimeGroup};
    use primeshade_host::curve::points::values;

    let context = pollster::block_on(crate::Context::new(&crate::ContextOptions::new())).unwrap();
    let (curve, task) = (context.curve("secp256k1", &crate::CurveOptions::new()).unwrap(), TaskOptions::new());
    let (gpu, order) = (&curve.base.gpu, curve.scalar.modulus());
    for window_bits in WINDOW_BITS[0]..=WINDOW_BITS[1] {
        // The first has the last entry of a row in every window, and the second the most negative digit.
        let places: BigUint = (0..255 / window_bits).map(|window| BigUint::from(1u32) << (window * window_bits)).sum();
        let halves = places << (window_bits - 1);
        let scalars = [halves.clone(), halves + 1u32, order - 1u32, order + 5u32];
        let expected = scalars.iter().flat_map(|scalar| {
            let product =
                (ark_secp256k1::Projective::generator() * ark_secp256k1::Fr::from(scalar.clone())).into_affine();
            values(&[product.x, product.y])
        });
        let table = Table { curve: &curve, window_bits };
        let entries = table.make(&curve.generator().as_slice()).unwrap();
        let contents = || pollster::block_on(gpu.read_words(&entries, entries.size() as usize / 4)).unwrap();
        let (before, uploaded) = (contents(), curve.scalar.upload(&curve.scalar.raw_bytes(scalars.clone())).unwrap());
        let products = pollster::block_on(table.products(&entries, &uploaded.chunks, &task)).unwrap();
        let products: Vec<u8> = pollster::block_on(products.into_words(gpu)).unwrap();
        assert_eq!(products, curve.base.encode(&expected.collect::<Vec<_>>()), "{window_bits}");
        assert!(contents() == before, "{window_bits}");
    }
}
