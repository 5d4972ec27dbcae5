//! Operations on single points against arkworks, and compressed bytes against each format's own library.

use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField};
use ark_serialize::CanonicalSerialize;
use pasta_curves::group::GroupEncoding;
use pollster::block_on;
use primeshade::ErrorCode::InvalidInput;
use primeshade::{BigUint, Context, CurveOptions, DecompressOptions, Endian, TaskOptions, UploadOptions};

use crate::bad_input::assert_refused;
use crate::curves::*;
use crate::support::*;

type Compress<C> = fn(&Affine<C>) -> Vec<u8>;

/// For BLS12-381 this is Zcash's format.
fn by_arkworks<C: SWCurveConfig>(point: &Affine<C>) -> Vec<u8> {
    let mut bytes = Vec::new();
    point.serialize_compressed(&mut bytes).unwrap();
    bytes
}

macro_rules! by_zcash {
    ($curve:ident) => {
        |point| {
            use pasta_curves::arithmetic::CurveAffine;
            use pasta_curves::group::ff::PrimeField;
            let bytes = plain_bytes(&[*point]);
            let [x, y] = [0, 32].map(|start| PrimeField::from_repr(bytes[start..][..32].try_into().unwrap()).unwrap());
            pasta_curves::$curve::Affine::from_xy(x, y).unwrap().to_bytes().into()
        }
    };
}

/// The browser's tests take this format from noble-curves.
fn by_sec_1(point: &Affine<ark_secp256k1::Config>) -> Vec<u8> {
    let bytes = point_bytes(&[*point], Endian::Big, false);
    [&[if point.is_zero() { 0 } else { 2 + bytes[63] % 2 }], &bytes[..32]].concat()
}

fn times<C: SWCurveConfig>(point: &Affine<C>, scalar: &BigUint) -> Affine<C> {
    let order: BigUint = C::ScalarField::MODULUS.into();
    double_and_add_affine(point, (scalar % order).to_u64_digits()).into_affine()
}

fn check_arithmetic<C: SWCurveConfig>(gpu: &Context, name: &str, count: usize) {
    let (endian, montgomery, _) = encodings().nth(count % 4).unwrap();
    let curve = gpu.curve(name, &CurveOptions::new().endian(endian).montgomery(montgomery)).unwrap();
    let (bytes, task) = (|points: &[Affine<C>]| point_bytes(points, endian, montgomery), &TaskOptions::new());
    let same = |actual: Vec<u8>, expected: Vec<Affine<C>>, what: &str| {
        assert_same(&actual, &bytes(&expected), bytes(&[C::GENERATOR]).len(), &format!("{what} of {count} on {name}"));
    };
    same(curve.generator(), vec![C::GENERATOR], "the generator");

    let (points, zero) = (distinct_points::<C>(count + 1), Affine::<C>::zero());
    let p = points[0];
    let edges = [(p, p), (p, -p), (zero, p), (p, zero), (zero, zero)];
    let (a, b): (Vec<_>, Vec<_>) =
        edges.into_iter().chain(points.windows(2).map(|pair| (pair[0], pair[1]))).take(count).unzip();
    let sums = a.iter().zip(&b).map(|(a, b)| (*a + b).into_affine()).collect();
    same(block_on(curve.add(&bytes(&a), &bytes(&b), task)).unwrap(), sums, "sums");
    same(block_on(block_on(curve.upload(&bytes(&a), task)).unwrap().read(task)).unwrap(), a.clone(), "a read");

    let r: BigUint = C::ScalarField::MODULUS.into();
    let edges = [&r - 1u32, two_to(256) - 1u32, big(5), r.clone(), big(0), big(1), big(2), &r - 2u32];
    let scalars: Vec<BigUint> = edges.into_iter().chain(random_numbers(30, count, 32)).take(count).collect();
    let mul = |points: &[Affine<C>], scalars: &[BigUint]| {
        block_on(curve.mul(&bytes(points), &to_bytes(scalars, 32, endian), task)).unwrap()
    };
    same(mul(&a, &scalars), a.iter().zip(&scalars).map(|(point, scalar)| times(point, scalar)).collect(), "products");
    same(mul(&[p], &scalars), scalars.iter().map(|scalar| times(&p, scalar)).collect(), "multiples of one point");
    same(mul(&a, &[big(77)]), a.iter().map(|point| times(point, &big(77))).collect(), "products by one scalar");
}

fn check_compression<C: SWCurveConfig>(gpu: &Context, name: &str, count: usize, compress: Compress<C>) {
    let (endian, montgomery, _) = encodings().nth((count + 1) % 4).unwrap();
    let curve = gpu.curve(name, &CurveOptions::new().endian(endian).montgomery(montgomery)).unwrap();
    let points: Vec<_> =
        [Affine::zero(), -C::GENERATOR].into_iter().chain(distinct_points::<C>(count)).take(count).collect();
    let (whole, compressed) =
        (point_bytes(&points, endian, montgomery), points.iter().flat_map(compress).collect::<Vec<_>>());
    let size = compress(&C::GENERATOR).len();
    assert_same(&block_on(curve.compress(&whole, &TaskOptions::new())).unwrap(), &compressed, size, name);
    assert_same(
        &block_on(curve.decompress(&compressed, &DecompressOptions::new())).unwrap(),
        &whole,
        size / 2 * 4,
        name,
    );
    let bases = block_on(curve.upload_with(&compressed, &UploadOptions::new().compressed(true))).unwrap();
    assert_same(&block_on(bases.read::<u8>(&TaskOptions::new())).unwrap(), &whole, size / 2 * 4, name);
}

/// Each bad point goes behind two good ones, and before another bad one.
fn check_refusals<C: SWCurveConfig>(name: &str, compress: Compress<C>, bad_flags: &[u8]) {
    let curve = GPU.curve(name, &CurveOptions::new()).unwrap();
    let good = compress(&C::GENERATOR);
    let refuses = |bad: &[u8], cause: &str| {
        let bytes = [&good, &compress(&Affine::zero()), bad, &vec![0xff; good.len()]].concat();
        assert_refused(
            block_on(curve.decompress(&bytes, &DecompressOptions::new())),
            InvalidInput,
            &format!("index 2 {cause}"),
        );
    };
    // The formats take any x and y, so a point need not be on the curve to be written.
    let with_x = |x: C::BaseField| compress_unchecked::<C>(name, x, compress);
    let mut xs = (0..).map(|x: u64| C::BaseField::from(x));
    let without_point =
        xs.clone().skip(1).find(|&x| Affine::<C>::get_point_from_x_unchecked(x, false).is_none()).unwrap();
    refuses(&with_x(without_point), "has an x that no point");
    if Affine::<C>::get_point_from_x_unchecked(C::BaseField::from(0u64), false).is_none() && !is_pasta(name) {
        refuses(&with_x(C::BaseField::from(0u64)), "has an x that no point");
    }

    // −1 + 1 is p itself.
    let mut unreduced = with_x(-C::BaseField::ONE);
    let lowest = if is_big_endian(name) { good.len() - 1 } else { 0 };
    unreduced[lowest] += 1;
    refuses(&unreduced, "has an x of p or more");
    for &flags in bad_flags {
        let mut bytes = with_x(C::GENERATOR.x);
        let top = &mut bytes[good.len() - 1 - lowest];
        *top = *top & if name == "secp256k1" { 0 } else { 0x1f } | flags;
        refuses(&bytes, "has impossible flag bits");
    }
    assert_refused(
        block_on(curve.decompress(&good[1..], &DecompressOptions::new())),
        InvalidInput,
        "cuts a compressed point",
    );

    if !C::cofactor_is_one() {
        let order = C::ScalarField::MODULUS;
        let outside: Vec<_> =
            xs.by_ref().filter_map(|x| Affine::<C>::get_point_from_x_unchecked(x, true)).take(3).collect();
        // A point with no part in the subgroup, and that plus the generator.
        let torsion = double_and_add_affine(&outside[2], order).into_affine();
        for point in outside.into_iter().chain([torsion, (torsion + C::GENERATOR).into_affine()]) {
            refuses(&compress(&point), "is outside the subgroup");
            let unchecked = DecompressOptions::new().check_subgroup(false);
            assert_eq!(block_on(curve.decompress(&compress(&point), &unchecked)).unwrap(), plain_bytes(&[point]));
            let checked = UploadOptions::new().check_subgroup(true);
            assert_refused(
                block_on(curve.upload_with(&plain_bytes(&[C::GENERATOR, point]), &checked)),
                InvalidInput,
                "index 1 is outside",
            );
            let (bytes, compressed) = (compress(&point), UploadOptions::new().compressed(true));
            assert_refused(block_on(curve.upload_with(&bytes, &compressed)), InvalidInput, "index 0 is outside");
            assert_eq!(block_on(curve.upload_with(&bytes, &compressed.check_subgroup(false))).unwrap().len(), 1);
        }
    }
}

fn is_pasta(name: &str) -> bool {
    ["pallas", "vesta"].contains(&name)
}

fn is_big_endian(name: &str) -> bool {
    name.starts_with("bls12_381") || name == "secp256k1"
}

/// Zcash's library takes only points on the curve, and its format for an even y is x itself.
fn compress_unchecked<C: SWCurveConfig>(name: &str, x: C::BaseField, compress: Compress<C>) -> Vec<u8> {
    let point = Affine::new_unchecked(x, C::BaseField::from(2u64));
    if is_pasta(name) { plain_bytes(&[point])[..32].into() } else { compress(&point) }
}

fn check_curve<C: SWCurveConfig>(name: &str, compress: Compress<C>, bad_flags: &[u8]) {
    for &count in by_tier(&[0, 10][..], &[0, 1, 10, 127, 128, 129, 2051]) {
        check_arithmetic::<C>(&GPU, name, count);
        check_compression(&GPU, name, count, compress);
    }
    check_refusals(name, compress, bad_flags);
}

const ARKWORKS_FLAGS: [u8; 2] = [0x40, 0xc0];
const ZCASH_FLAGS: [u8; 6] = [0, 0x20, 0x40, 0x60, 0xc0, 0xe0];

#[test]
fn bn254_g1() {
    check_curve::<G1>("bn254.g1", by_arkworks, &ARKWORKS_FLAGS);
}

#[test]
fn bn254_g2() {
    check_curve::<ark_bn254::g2::Config>("bn254.g2", by_arkworks, &ARKWORKS_FLAGS);
}

#[test]
fn bls12_381_g1() {
    check_curve::<ark_bls12_381::g1::Config>("bls12_381.g1", by_arkworks, &ZCASH_FLAGS);
}

#[test]
fn bls12_381_g2() {
    check_curve::<ark_bls12_381::g2::Config>("bls12_381.g2", by_arkworks, &ZCASH_FLAGS);
}

#[test]
fn bls12_377_g1() {
    check_curve::<ark_bls12_377::g1::Config>("bls12_377.g1", by_arkworks, &ARKWORKS_FLAGS);
}

#[test]
fn secp256k1() {
    check_curve("secp256k1", by_sec_1, &[0, 1, 4, 6, 0x82]);
}

#[test]
fn pallas() {
    check_curve::<ark_pallas::PallasConfig>("pallas", by_zcash!(pallas), &[]);
}

#[test]
fn vesta() {
    check_curve::<ark_vesta::VestaConfig>("vesta", by_zcash!(vesta), &[]);
}

#[test]
fn grumpkin() {
    check_curve::<ark_grumpkin::GrumpkinConfig>("grumpkin", by_arkworks, &ARKWORKS_FLAGS);
}

/// Takes the cofactor's prime factors below 2^64. A point of each such order must be refused, alone and with the generator
/// added, as multiplying it by r would refuse it.
fn refuses_small_subgroups<C: SWCurveConfig>(name: &str, small_primes: &[u64]) {
    let (curve, checked) = (GPU.curve(name, &CurveOptions::new()).unwrap(), UploadOptions::new().check_subgroup(true));
    let times =
        |point: Affine<C>, factor: &BigUint| double_and_add_affine(&point, factor.to_u64_digits()).into_affine();
    let order: BigUint = C::ScalarField::MODULUS.into();
    for &prime in small_primes {
        let mut others = &order * BigUint::from_bytes_le(bytemuck::cast_slice(C::COFACTOR));
        while &others % prime == big(0) {
            others /= prime;
        }
        let anywhere = (2u64..).filter_map(|x| Affine::<C>::get_point_from_x_unchecked(x.into(), true));
        let start = anywhere.map(|point| times(point, &others)).find(|point| !point.is_zero());
        let multiples = std::iter::successors(start, |&point| Some(times(point, &prime.into())));
        let small = multiples.take_while(|point| !point.is_zero()).last().unwrap();
        for point in [small, (small + C::GENERATOR).into_affine()] {
            assert!(!times(point, &order).is_zero());
            let points = plain_bytes(&[C::GENERATOR, Affine::zero(), point]);
            assert_refused(block_on(curve.upload_with(&points, &checked)), InvalidInput, "index 2 is outside");
        }
    }
}

#[test]
fn a_point_of_each_small_subgroup_is_refused() {
    refuses_small_subgroups::<ark_bn254::g2::Config>("bn254.g2", &[10069, 5_864_401, 1_875_725_156_269]);
    refuses_small_subgroups::<ark_bls12_381::g1::Config>("bls12_381.g1", &[3, 11, 10177, 859_267, 52_437_899]);
    refuses_small_subgroups::<ark_bls12_381::g2::Config>("bls12_381.g2", &[13, 23, 2713, 11953, 262_069]);
    refuses_small_subgroups::<ark_bls12_377::g1::Config>("bls12_377.g1", &[2, 3, 7, 13, 499]);
}

#[test]
fn the_point_of_order_2_is_a_point_but_no_member() {
    type C = ark_bls12_377::g1::Config;
    let (curve, task) = (GPU.curve("bls12_377.g1", &CurveOptions::new()).unwrap(), &TaskOptions::new());
    let (half, zero) = (Affine::<C>::new_unchecked(-ark_bls12_377::Fq::ONE, 0.into()), Affine::zero());
    let (one, sum) = (plain_bytes(&[half]), (half + C::GENERATOR).into_affine());
    let sums = block_on(curve.add(&one.repeat(2), &plain_bytes(&[half, C::GENERATOR]), task));
    assert_eq!(sums.unwrap(), plain_bytes(&[zero, sum]));
    let scalars = to_bytes(&[2, 3, 1].map(big), 32, Endian::Little);
    assert_eq!(block_on(curve.mul(&one, &scalars, task)).unwrap(), plain_bytes(&[zero, half, half]));
    assert_refused(block_on(curve.msm(&one, &scalars[32..64], task)), InvalidInput, "the sum is outside");
    assert_eq!(block_on(curve.msm(&one.repeat(3), &scalars, task)).unwrap(), plain_bytes(&[zero]));

    let mut compressed = block_on(curve.compress(&one, task)).unwrap();
    assert_eq!(compressed, by_arkworks(&half));
    let unchecked = DecompressOptions::new().check_subgroup(false);
    assert_eq!(block_on(curve.decompress(&compressed, &unchecked)).unwrap(), one);
    assert_refused(
        block_on(curve.decompress(&compressed, &DecompressOptions::new())),
        InvalidInput,
        "index 0 is outside",
    );
    compressed[47] |= 0x80;
    assert_refused(block_on(curve.decompress(&compressed, &unchecked)), InvalidInput, "impossible flag bits");
}

/// In G2 the sign of y goes by c0 when c1 is zero, and a root of the base field lies on either axis.
#[test]
fn a_y_with_a_zero_part_keeps_its_sign() {
    use ark_bn254::{Fq, Fq2, G2Affine, g2::Config};
    // x³ + b is in the base field if 3·x₀²·x₁ − x₁³ + b₁ is zero.
    let on_an_axis = |x1: Fq| {
        let x0 = ((x1.square() * x1 - Config::COEFF_B.c1) / (x1 * Fq::from(3))).sqrt()?;
        G2Affine::get_point_from_x_unchecked(Fq2::new(x0, x1), false)
    };
    let points: Vec<_> = (1..16).filter_map(|x1| on_an_axis(x1.into())).flat_map(|point| [point, -point]).collect();
    assert!(points.iter().any(|point| point.y.c0 == 0.into()) && points.iter().any(|point| point.y.c1 == 0.into()));
    let (curve, compressed) =
        (GPU.curve("bn254.g2", &CurveOptions::new()).unwrap(), points.iter().flat_map(by_arkworks).collect::<Vec<_>>());
    assert_eq!(block_on(curve.compress(&plain_bytes(&points), &TaskOptions::new())).unwrap(), compressed);
    let unchecked = DecompressOptions::new().check_subgroup(false);
    assert_eq!(block_on(curve.decompress(&compressed, &unchecked)).unwrap(), plain_bytes(&points));
}

/// A workgroup has 16 threads, a dispatch 48, and a binding 128 points or 256 scalars.
#[test]
#[ignore = "slow on a software adapter"]
fn sizes_around_the_lowered_limits() {
    for count in [1, 15, 17, 49, 128, 129, 259] {
        check_arithmetic::<ark_secp256k1::Config>(&SMALL_GPU, "secp256k1", count);
        check_compression(&SMALL_GPU, "secp256k1", count, by_sec_1);
    }
    let curve = SMALL_GPU.curve("secp256k1", &CurveOptions::new()).unwrap();
    let mut compressed = by_sec_1(&Affine::generator()).repeat(300);
    compressed[33 * 257] = 4;
    assert_refused(block_on(curve.decompress(&compressed, &DecompressOptions::new())), InvalidInput, "index 257 has");
}

#[test]
fn bad_operands_are_refused() {
    let (curve, task) = (GPU.curve("bn254.g1", &CurveOptions::new()).unwrap(), &TaskOptions::new());
    let good = curve.generator().repeat(3);
    let mut bad = good.clone();
    bad[64 + 3] = 1;
    assert_refused(block_on(curve.add(&good, &good[64..], task)), InvalidInput, "3 and 2 points");
    assert_refused(block_on(curve.add(&good, &bad, task)), InvalidInput, "in b, the point at index 1 is not on");
    assert_refused(block_on(curve.mul(&good, &[0; 64], task)), InvalidInput, "3 points and 2 scalars");
    assert_refused(block_on(curve.mul(&bad, &[0; 32], task)), InvalidInput, "index 1 is not on");
    // One point is checked by the host. Multiples of p are not infinity, although their residues are zero.
    let multiples_of_p = to_bytes(&[ark_bn254::Fq::MODULUS.into(), big(0)], 32, Endian::Little);
    for point in [&bad[64..128], &multiples_of_p] {
        assert_refused(block_on(curve.mul(point, &[0; 64], task)), InvalidInput, "index 0 is not on");
    }
    assert_eq!(block_on(curve.mul(&[0u8; 64], &[7; 64], task)).unwrap(), [0; 128]);
    assert_refused(block_on(curve.compress(&bad, task)), InvalidInput, "index 1 is not on");
}

#[test]
fn a_call_can_finish_on_another_thread() {
    fn elsewhere<T: Send>(call: impl Future<Output = primeshade::Result<T>> + Send) -> T {
        std::thread::scope(|scope| scope.spawn(|| block_on(call)).join()).unwrap().unwrap()
    }
    let (curve, task) = (GPU.curve("bn254.g1", &CurveOptions::new()).unwrap(), &TaskOptions::new());
    let (one, two) = (curve.generator(), to_bytes(&[big(2)], 32, Endian::Little));
    let compressed = elsewhere(curve.compress(&one, task));
    let bases = elsewhere(curve.upload_with(&compressed, &UploadOptions::new().compressed(true).precompute(true)));
    assert_eq!(elsewhere(curve.decompress(&compressed, &DecompressOptions::new())), elsewhere(bases.read::<u8>(task)));
    let double = plain_bytes(&[times(&G1::GENERATOR, &big(2))]);
    assert_eq!(elsewhere(curve.add(&one, &one, task)), double);
    assert_eq!(elsewhere(curve.mul(&one, &two, task)), double);
    assert_eq!(elsewhere(bases.msm_batch(&two, 1, task)), double);
}
