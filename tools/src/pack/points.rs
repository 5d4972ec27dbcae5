//! Checks a key's bases, and writes what [`primeshade_host::formats::packed::points`] reads.

use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::{BigInt, BigInteger, Field, Fp, MontBackend, MontConfig};
use primeshade_host::formats::PairingCurve;
use primeshade_host::formats::key::BASES_IN_G2;
use primeshade_host::formats::packed::points::push_signed_x;

use super::pieces::PlainPiece;

/// Fails with the index of the first point that is off the curve.
pub(super) fn pack_points(points: &[u8], curve: PairingCurve, section: u32) -> Result<PlainPiece, u32> {
    match (curve, section == BASES_IN_G2) {
        (PairingCurve::Bn254, false) => pack::<ark_bn254::g1::Config, _, _>(points),
        (PairingCurve::Bn254, true) => pack::<ark_bn254::g2::Config, _, _>(points),
        (PairingCurve::Bls12_381, false) => pack::<ark_bls12_381::g1::Config, _, _>(points),
        (PairingCurve::Bls12_381, true) => pack::<ark_bls12_381::g2::Config, _, _>(points),
    }
}

/// `N` is the count of 64-bit limbs in an element of the prime field.
fn pack<C, P, const N: usize>(points: &[u8]) -> Result<PlainPiece, u32>
where
    C: SWCurveConfig<BaseField: Field<BasePrimeField = Fp<MontBackend<P, N>, N>>>,
    P: MontConfig<N>,
{
    let (element_bytes, degree) = (8 * N, C::BaseField::extension_degree() as usize);
    let points = points.chunks(2 * degree * element_bytes);
    let mut piece = PlainPiece { layout: vec![0; points.len().div_ceil(8)], numbers: Vec::new() };
    let mut reduced = Vec::new();
    for (place, point) in points.enumerate().filter(|(_, point)| point.iter().any(|&byte| byte != 0)) {
        let mut elements = point.chunks(element_bytes).map(stored_element::<P, N>);
        let [x, y] = [(); 2].map(|()| C::BaseField::from_base_prime_field_elems(elements.by_ref().take(degree)));
        let (x, y) = x.zip(y).expect("a point has two coordinates");
        if y.square() != x.square() * x + C::COEFF_B {
            return Err(place as u32);
        }
        reduced.clear();
        for element in x.to_base_prime_field_elements().chain(y.to_base_prime_field_elements()) {
            element.0.0.iter().for_each(|limb| reduced.extend(limb.to_le_bytes()));
        }
        push_signed_x(&mut piece.numbers, &reduced, element_bytes);
        piece.layout[place / 8] |= 1 << (place % 8);
    }
    Ok(piece)
}

/// A key has the same Montgomery form as arkworks, so this takes no product. Bytes of p or more stand for their residue,
/// as they do when a key is loaded.
fn stored_element<P: MontConfig<N>, const N: usize>(bytes: &[u8]) -> Fp<MontBackend<P, N>, N> {
    let limbs = bytes.as_chunks().0;
    let mut number = BigInt(std::array::from_fn(|place| u64::from_le_bytes(limbs[place])));
    while number >= P::MODULUS {
        number.sub_with_borrow(&P::MODULUS);
    }
    Fp::new_unchecked(number)
}
