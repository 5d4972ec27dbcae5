//! A packed key's points on their way to the GPU, where each gets its y back.
//!
//! [`compression`](super::compression) serves every curve and format, and takes five kernels for a key's two groups. A
//! first visit waits for its kernels, so this has one, which also takes the place of both groups' imports.

mod formula;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join, try_join_all};
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::formats::packed::points::{PackedPoints, push_signed_x};

use self::formula::{Formula, with_machine};
use super::findings::{Findings, unless_refused};
use super::import::Unchecked;
use super::{Bases, Curve, CurveKey};
use crate::field::{Field, field_preludes};
use crate::gpu::{Buffer, Family, Gpu, Kernel, Prelude, Program, Spool, Target, kernels};

/// For a pairing's G1 and G2.
#[derive(PartialEq)]
pub(crate) struct Unpacking(pub(crate) [CurveKey; 2]);

impl Family for Unpacking {
    fn subject(&self) -> String {
        format!("the unpacking of points over the field {}", self.0[0].base.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::curve::UNPACK]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        field_preludes(&self.0[0].base, target).into_iter().map(|prelude| with_machine(prelude, &self.0)).collect()
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        let program = gpu.program(Self(self.0.clone()));
        let tests = self.0.iter().map(|key| unpacks_known_points(key.plain_curve(gpu.clone()), program.clone()));
        try_join_all(tests).map(|outcomes| Ok(!outcomes?.contains(&false))).boxed()
    }
}

/// Queues the unpacking of an array's points, piece by piece. Its memory grows with the pieces.
pub(crate) struct Unpacker {
    curve: Curve,
    program: Program,
    formula: Formula,
    steps: Buffer,
    findings: Findings,
    points: Spool,
    /// The counts of all the points so far, and of those at infinity.
    count: u32,
    infinities: u32,
}

impl Unpacker {
    /// For so many points, with the program of the curve's [`Unpacking`].
    pub(crate) fn new(curve: &Curve, program: &Program, count: u32) -> Result<Self> {
        let (gpu, formula, point_bytes) = (&curve.base.gpu, Formula::of(curve), curve.point_bytes());
        let steps = gpu.upload(formula.steps.as_slice(), &[formula.steps.len() as u64])?.remove(0);
        let (findings, points) = (Findings::new(curve)?, Spool::new(gpu, u64::from(count) * point_bytes, point_bytes));
        let (curve, program) = (curve.clone(), program.clone());
        Ok(Self { curve, program, formula, steps, findings, points, count: 0, infinities: 0 })
    }

    /// A rough count of the 32-bit operations that one finite point takes.
    pub(crate) fn work_per_point(&self) -> u64 {
        self.formula.products * self.curve.base.prime.multiplication_work()
    }

    pub(crate) fn push(&mut self, &PackedPoints { count, ref places, mut signed_xs }: &PackedPoints<'_>) -> Result<()> {
        let (gpu, point_bytes, mut places) = (&self.curve.base.gpu, self.curve.point_bytes(), places.as_slice());
        self.infinities += count - places.len() as u32;
        let mut start = 0;
        while start < count {
            let (points, size) = self.points.push_zeros(u64::from(count - start) * point_bytes)?;
            let end = start + (size / point_bytes) as u32;
            let (own_places, own_xs);
            (own_places, places) = places.split_at(places.partition_point(|&place| place < end));
            (own_xs, signed_xs) = signed_xs.split_at(own_places.len() * point_bytes as usize / 2);
            if !own_places.is_empty() {
                let own_places: Vec<u32> = own_places.iter().map(|place| place - start).collect();
                let packed = [bytemuck::cast_slice(&own_places), own_xs].concat();
                let arguments = kernels::curve::Unpack {
                    count: own_places.len() as u32,
                    degree: self.curve.degree,
                    step_count: self.formula.steps.len() as u32,
                    first_index: self.count + start,
                    steps: &self.steps,
                    packed: &gpu.upload(packed.as_slice(), &[packed.len() as u64])?[0],
                    points: &points,
                    findings: &self.findings.0,
                };
                gpu.dispatch(&self.program, arguments).threads(own_places.len() as u32, self.work_per_point());
            }
            start = end;
        }
        self.count += count;
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Unchecked> {
        let bases = Bases::new(&self.curve, self.points.into_chunks(self.curve.point_bytes())?);
        Ok(Unchecked { bases, findings: self.findings, unseen_infinities: self.infinities })
    }
}

/// Gives the points as they lie on the GPU, or nothing if they are refused.
async fn unpacked(curve: &Curve, program: &Program, points: PackedPoints<'_>) -> Result<Option<Vec<u8>>> {
    let mut unpacker = Unpacker::new(curve, program, points.count)?;
    unpacker.push(&points)?;
    let points = unpacker.finish()?;
    let outcome = try_join(points.check(), points.bases.chunks.clone().into_words(&curve.base.gpu)).await;
    unless_refused(outcome.map(|(_, bytes)| bytes))
}

/// Packs points, which are given by their plain coordinates, and says whether they come back.
async fn come_back(curve: &Curve, program: &Program, points: &[Vec<BigUint>]) -> Result<bool> {
    let as_in_a_key = Field { montgomery: true, ..curve.base.clone() };
    let (mut places, mut signed_xs) = (Vec::new(), Vec::new());
    for (place, point) in (0..).zip(points).filter(|(_, point)| point.iter().any(|value| value.bits() > 0)) {
        places.push(place);
        push_signed_x(&mut signed_xs, &as_in_a_key.encode(point), curve.base.prime.byte_length() as usize);
    }
    let packed = PackedPoints { count: points.len() as u32, places, signed_xs: &signed_xs };
    Ok(unpacked(curve, program, packed).await? == Some(curve.imported_bytes(&points.concat())))
}

/// The self-test. Half of all numbers are no point's x, and on each curve some of those that it tries must be refused.
async fn unpacks_known_points(curve: Curve, program: Program) -> Result<bool> {
    const TRIED: u32 = 8;
    let known = [1, -1, 0, 2, 3, -4].map(|multiple| curve.small_multiple(multiple));
    let any_xs = curve.base.raw_bytes((0..TRIED * curve.degree).map(Into::into));
    let any = PackedPoints { count: TRIED, places: (0..TRIED).collect(), signed_xs: &any_xs };
    Ok(try_join(come_back(&curve, &program, &known), unpacked(&curve, &program, any)).await? == (true, None))
}

#[cfg(test)]
mod tests {
    use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
    use ark_ff::{AdditiveGroup, Field, Fp2, Fp2Config, Zero};
    use primeshade_host::curve::points::values;

    use super::*;
    use crate::{Context, ContextOptions, CurveOptions};

    /// Points whose x³ + b is in the base field, so that one part of y is zero. No real key has one.
    fn with_half_a_y<P: Fp2Config, C: SWCurveConfig<BaseField = Fp2<P>>>() -> Vec<Vec<BigUint>> {
        let points: Vec<_> = (1..40u64)
            .map(P::Fp::from)
            .filter_map(|x1| {
                // The second part of x³ + b is 3·x₀²·x₁ − x₁³ + b₁.
                let x0 = ((x1.square() * x1 - C::COEFF_B.c1) / (x1.double() + x1)).sqrt()?;
                Affine::<C>::get_point_from_x_unchecked(Fp2::new(x0, x1), true)
            })
            .flat_map(|point| [point, -point])
            .collect();
        assert!(points.iter().any(|point| point.y.c0.is_zero()) && points.iter().any(|point| point.y.c1.is_zero()));
        points.iter().map(|point| values(&[point.x, point.y])).collect()
    }

    #[test]
    fn rare_points_of_g2_come_back_under_the_smallest_binding() {
        let options = ContextOptions::new().limit("maxStorageBufferBindingSize", 512);
        let context = pollster::block_on(Context::new(&options)).unwrap();
        for (family, points) in [
            ("bn254", with_half_a_y::<_, ark_bn254::g2::Config>()),
            ("bls12_381", with_half_a_y::<_, ark_bls12_381::g2::Config>()),
        ] {
            let groups =
                ["g1", "g2"].map(|name| context.curve(&format!("{family}.{name}"), &CurveOptions::new()).unwrap());
            let program = context.gpu.program(Unpacking(groups.each_ref().map(Curve::key)));
            assert!(Formula::of(&groups[1]).steps.len() <= 512);
            assert!(pollster::block_on(come_back(&groups[1], &program, &points)).unwrap(), "{family}");
        }
    }

    /// The figures that the docs give.
    #[test]
    fn the_counts_of_products_are_as_documented() {
        let context = pollster::block_on(Context::new(&ContextOptions::new())).unwrap();
        let products = |name| Formula::of(&context.curve(name, &CurveOptions::new()).unwrap()).products;
        assert_eq!(["bn254.g1", "bn254.g2", "bls12_381.g1", "bls12_381.g2"].map(products), [314, 638, 469, 948]);
    }
}
