//! Groth16's prover on synthetic keys, and its verifier beside one that is made of arkworks's pairings.

use anyhow::Result;
use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{Field, Zero};
use pollster::block_on;
use primeshade::groth16::{Proof, ProveOptions, Prover, VerificationKey, verify};
use primeshade::{BigUint, FieldOptions, TaskOptions};

use super::counts::{G2_PRODUCT, MSM_DEPTH, msm, transform};
use super::elements::{elements, numbers};
use super::synthetic_key::{files, log_of_sum, multiples};
use super::timer::{Timer, random};
use super::yardstick::Cost;

/// The rows of a key, and a verifier's count of public signals.
const SIZES: [(usize, usize); 3] = [(1 << 5, 1), (1 << 13, 33), (1 << 17, 1 << 9)];
/// A proof has three sums in G1, and one in G2.
const SUMS: usize = 3 + G2_PRODUCT;

pub fn sweep(timer: &mut Timer) -> Result<()> {
    timer.table(&timer.gpu.field("bn254.fp", &FieldOptions::new())?, (8, 3), SIZES, |timer, (rows, signals)| {
        prover(timer, rows)?;
        verifier::<Bn254, _, _>(timer, "bn254", signals)?;
        verifier::<Bls12_381, _, _>(timer, "bls12_381", signals)
    })
}

/// Panics unless the point is in its subgroup, so that the peer makes the checks that `verify` does.
fn point<C: SWCurveConfig>(coordinates: &[BigUint]) -> Affine<C> {
    let (x, y) = coordinates.split_at(coordinates.len() / 2);
    let [x, y] = [x, y].map(|it| {
        Field::from_base_prime_field_elems(it.iter().cloned().map(Into::into)).expect("there is one for each degree")
    });
    Affine::new(x, y)
}

fn arkworks_accepts<E, C1, C2>(key: &VerificationKey, proof: &Proof) -> bool
where
    E: Pairing<G1Affine = Affine<C1>, G2Affine = Affine<C2>>,
    C1: SWCurveConfig,
    C2: SWCurveConfig,
{
    let bases: Vec<Affine<C1>> = key.ic.iter().map(|it| point(it)).collect();
    let signals: Vec<E::ScalarField> = proof.public_signals.iter().cloned().map(Into::into).collect();
    let sum = (E::G1::msm_unchecked(&bases[1..], &signals) + bases[0]).into_affine();
    let in_g1 = [-point::<C1>(&proof.a), point(&key.alpha), sum, point(&proof.c)];
    let in_g2 = [&proof.b, &key.beta, &key.gamma, &key.delta].map(|it| point::<C2>(it.as_flattened()));
    E::multi_pairing(in_g1, in_g2).is_zero()
}

fn prover(timer: &mut Timer, rows: usize) -> Result<()> {
    let ((zkey, wtns), gpu) = (files(rows), timer.gpu);
    let (load, key) = (|| block_on(Prover::load(gpu, &zkey, &TaskOptions::new())), VerificationKey::from_zkey(&zkey)?);
    let prove = |prover: &Prover, is_verified| block_on(prover.prove(&wtns, &ProveOptions::new().verify(is_verified)));
    let accepts = |proof: &Proof| arkworks_accepts::<Bn254, _, _>(&key, proof);
    // After its second proof a prover makes tables, which are then ready before it is timed.
    let prover = load()?;
    let proof = prove(&prover, false).and_then(|_| prove(&prover, false))?;
    timer.call(("groth16-load".into(), rows), Cost::copying(zkey.len(), 0), load, |loaded| {
        Ok(accepts(&prove(&loaded, false)?))
    })?;
    let cost = Cost::copying(wtns.len(), 0).computing(SUMS * msm(rows) + 6 * transform(rows), G2_PRODUCT * MSM_DEPTH);
    timer.call(("groth16-prove".into(), rows), cost, || prove(&prover, false), |proof| Ok(accepts(&proof)))?;
    let cost = Cost { peer: timer.peer("arkworks's verifier", || accepts(&proof))?.peer, ..cost };
    timer.call(("groth16-prove-verified".into(), rows), cost, || prove(&prover, true), |proof| Ok(accepts(&proof)))
}

/// With every logarithm of a key known, the verifier's equation can be solved for the proof's last point.
fn verifier<E, C1, C2>(timer: &mut Timer, curve: &str, count: usize) -> Result<()>
where
    E: Pairing<G1Affine = Affine<C1>, G2Affine = Affine<C2>>,
    C1: SWCurveConfig<ScalarField = E::ScalarField>,
    C2: SWCurveConfig<ScalarField = E::ScalarField>,
{
    let scalars: Vec<E::ScalarField> = elements(&random(1, 32 * (6 + count)));
    let (&[alpha, beta, gamma, delta, a, b], signals) = scalars.split_first_chunk().expect("there are enough");
    let c = (a * b - alpha * beta - gamma * log_of_sum(&[&[Field::ONE], signals].concat())) / delta;
    let plain = |point: Affine<C1>| [point.x, point.y].map(|it| numbers(it).remove(0));
    let in_g1 = |log| plain((Affine::<C1>::generator() * log).into_affine());
    let in_g2 = |log| {
        let point = (Affine::<C2>::generator() * log).into_affine();
        [point.x, point.y].map(|it| numbers(it).try_into().expect("G2's field has degree 2"))
    };
    let bases = multiples(count + 1).into_iter().map(plain).collect();
    let key = VerificationKey::new(curve, in_g1(alpha), [beta, gamma, delta].map(in_g2), bases)?;
    let proof = Proof::new(curve, in_g1(a), in_g2(b), in_g1(c), signals.iter().copied().flat_map(numbers).collect())?;
    let mut forged = proof.clone();
    forged.public_signals[0] = BigUint::ZERO;

    let peer = || arkworks_accepts::<E, C1, C2>(&key, &proof);
    let (work, cost) = ((format!("{curve}-groth16-verify"), count), timer.peer("arkworks", peer)?);
    timer.call(work, cost, || Ok(verify(&key, &proof)), |verdict| Ok(verdict && peer() && !verify(&key, &forged)))
}
