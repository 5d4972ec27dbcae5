//! Verification. The host does the pairings. In a batch of several claims, the GPU checks the points and combines them.
//!
//! A proof π says that f = I on the roots of X^n − w. For f's commitment C, that is e(C − \[I\] + w·π, 1) = e(π, τ^n).
//!
//! Whatever the GPU computes here has a [mask](primeshade_host::kzg::masks).

use ark_bls12_381::Fr;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, PrimeField};
use futures_util::future::{try_join, try_join_all};
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::curve::configs::bls12_381::{G1Affine, G1Projective, G2Affine};
use primeshade_host::curve::multiplication::{linear_combination, scaled};
use primeshade_host::kzg::arguments::{
    Item, check_blob, check_cells, check_equal_counts, check_length, element, g1_point, words_of,
};
use primeshade_host::kzg::equations::{challenge, is_multiple, opens};
use primeshade_host::kzg::masks::{in_g1, masked, masked_point, random_mask};
use primeshade_host::kzg::{CELL_ELEMENTS, CELLS, ELEMENT_BYTES, POINT_BYTES};
use primeshade_host::random::random_bytes;

use super::domain::{cell_roots, from_values};
use super::{Kzg, slices};
use crate::curve::PointSource;
use crate::field::{Plain, Vector};
use crate::polynomial::Operation;
use crate::task::TaskOptions;

/// A batch with a false claim passes with a chance of 2^−128.
const WEIGHT_BYTES: usize = 16;
const COMPRESSED_GENERATOR: &str =
    "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb";

impl Kzg {
    /// Whether the proof shows that the committed polynomial has the value y at z. It needs no GPU, and does not wait.
    pub fn verify_kzg_proof(&self, commitment: &[u8], z: &[u8], y: &[u8], proof: &[u8]) -> Result<bool> {
        let (commitment, z, y) = (g1_point(&"commitment", commitment)?, element("z", z)?, element("y", y)?);
        Ok(opens(commitment, &z, &y, g1_point(&"proof", proof)?, self.tau))
    }

    /// Whether the proof shows that the commitment is this blob's.
    pub async fn verify_blob_kzg_proof(&self, blob: &[u8], commitment: &[u8], proof: &[u8]) -> Result<bool> {
        check_blob(&"blob", blob)?;
        let (z, points) =
            (challenge(blob, commitment), [g1_point(&"commitment", commitment)?, g1_point(&"proof", proof)?]);
        let y = self.evaluate(blob, &z)?.await?;
        Ok(opens(points[0], &z, &y.into(), points[1], self.tau))
    }

    /// Whether every blob passes [`Kzg::verify_blob_kzg_proof`].
    pub async fn verify_blob_kzg_proof_batch(
        &self,
        blobs: &[impl AsRef<[u8]> + Sync],
        commitments: &[impl AsRef<[u8]> + Sync],
        proofs: &[impl AsRef<[u8]> + Sync],
    ) -> Result<bool> {
        self.verify_blobs(&slices(blobs), &slices(commitments), &slices(proofs)).await
    }

    /// Whether each proof shows that its cell is at its index in the blob of its commitment.
    pub async fn verify_cell_kzg_proof_batch(
        &self,
        commitments: &[impl AsRef<[u8]> + Sync],
        cell_indices: &[u64],
        cells: &[impl AsRef<[u8]> + Sync],
        proofs: &[impl AsRef<[u8]> + Sync],
    ) -> Result<bool> {
        self.verify_cells(&slices(commitments), cell_indices, &slices(cells), &slices(proofs)).await
    }

    /// Queues the value at z of a checked blob's polynomial. A mask on every element adds the same to that value.
    fn evaluate(&self, blob: &[u8], z: &BigUint) -> Result<impl Future<Output = Result<Fr>> + use<>> {
        let mask = random_mask()?;
        // Addition is the same in Montgomery form and out of it, so plain values can pass for elements.
        let addend = Fr::new_unchecked(mask.into_bigint());
        let values = blob.chunks(ELEMENT_BYTES).map(|element| (Fr::new_unchecked(words_of(element)) + addend).0.0);
        let mut polynomial = self.upload_words(&values.collect::<Vec<_>>())?;
        let reading = polynomial.intt(&from_values())?.queue_evaluation(&Plain::Scalar(z.clone()))?.read();
        Ok(async move { Ok(masked(Fr::from(reading.await?.remove(0)))? - mask) })
    }

    pub(crate) async fn verify_blobs(&self, blobs: &[&[u8]], commitments: &[&[u8]], proofs: &[&[u8]]) -> Result<bool> {
        let weights = Self::weights(("blobs", blobs.len()), commitments, proofs)?;
        let (mut points, mut values) = (Vec::new(), Vec::new());
        for (index, (blob, commitment)) in blobs.iter().zip(commitments).enumerate() {
            check_blob(&Item("blobs", index), blob)?;
            points.push(challenge(blob, commitment));
        }
        // Held behind a cold kernel, all the blobs would be on the GPU at once.
        self.field.polynomials(Operation::Evaluate).await?;
        for (blob, point) in blobs.iter().zip(&points) {
            values.push(self.evaluate(blob, point)?);
        }
        let total: Fr =
            try_join_all(values).await?.into_iter().zip(&weights).map(|(value, weight)| value * weight).sum();
        let (points, mask): (Vec<Fr>, _) = (points.into_iter().map(Fr::from).collect(), random_mask()?);
        let remainder = (self.upload_scalars(&[total + mask])?, mask);
        self.all_open(commitments, proofs, [&weights, &points], remainder, self.tau).await
    }

    pub(crate) async fn verify_cells(
        &self,
        commitments: &[&[u8]],
        indices: &[u64],
        cells: &[&[u8]],
        proofs: &[&[u8]],
    ) -> Result<bool> {
        check_cells(indices, cells)?;
        let (weights, roots) = (Self::weights(("cells", cells.len()), commitments, proofs)?, cell_roots());
        // Let g have each index's weighted cells as its values. Its remainder in a cell is then the weighted I, and all 128
        // remainders sum to 128 times its first 64 coefficients. A mask on every value goes to the constant one.
        let mask = random_mask()?;
        let mut values = vec![mask; CELLS * CELL_ELEMENTS];
        for ((&index, cell), weight) in indices.iter().zip(cells).zip(&weights) {
            // An element is taken as if it were in Montgomery form, so the weight makes up for that with a factor of R.
            let factor = *weight * Fr::from(CELLS as u64) * Fr::new_unchecked(Fr::R2);
            for (sum, element) in values[index as usize * CELL_ELEMENTS..].iter_mut().zip(cell.chunks(ELEMENT_BYTES)) {
                *sum += factor * Fr::new_unchecked(words_of(element));
            }
        }
        let remainder = self.upload_scalars(&values)?.intt(&from_values())?.resize(CELL_ELEMENTS)?;
        let points: Vec<Fr> = indices.iter().map(|&index| roots[index as usize]).collect();
        self.all_open(commitments, proofs, [&weights, &points], (remainder, mask), self.tau_to_the_64).await
    }

    /// Checks the lengths in a batch of so many claims, and gives a random weight for each.
    fn weights(claims: (&str, usize), commitments: &[&[u8]], proofs: &[&[u8]]) -> Result<Vec<Fr>> {
        check_equal_counts(&[claims, ("commitments", commitments.len()), ("proofs", proofs.len())])?;
        for (name, list) in [("commitments", commitments), ("proofs", proofs)] {
            (0..list.len()).try_for_each(|index| check_length(&Item(name, index), list[index], POINT_BYTES))?;
        }
        let bytes = random_bytes(WEIGHT_BYTES * claims.1)?;
        Ok(bytes.chunks(WEIGHT_BYTES).map(|weight| BigUint::from_bytes_le(weight).into()).collect())
    }

    /// The weighted sum of the claims' equations. `points` has each w, and `remainder` is the weighted sum of each I
    /// plus `mask`. The other side gets the same mask, as if the batch had the true claim that the constant 1 is 1.
    async fn all_open(
        &self,
        commitments: &[&[u8]],
        proofs: &[&[u8]],
        [weights, points]: [&[Fr]; 2],
        (remainder, mask): (Vector, Fr),
        power: G2Affine,
    ) -> Result<bool> {
        if proofs.is_empty() {
            return self.g1.gpu().check().map(|()| true);
        }
        let task = TaskOptions::new();
        let remainder = self.monomials.msm_of_resident(remainder.chunks, 1, &task);
        let sides = self.sides(commitments, proofs, [weights, points], mask);
        let (remainder, [left, right]) = try_join(remainder, sides).await?;
        Ok(is_multiple(left - masked_point(&remainder)?, right.into_affine(), power))
    }

    /// The weighted sum of each C + w·π, with `mask` times the generator added; and the weighted sum of each π.
    async fn sides(
        &self,
        commitments: &[&[u8]],
        proofs: &[&[u8]],
        [weights, points]: [&[Fr]; 2],
        mask: Fr,
    ) -> Result<[G1Projective; 2]> {
        // One GPU thread checks a point more slowly than the host does.
        if let ([commitment], [proof]) = (commitments, proofs) {
            let (commitment, proof) = (g1_point(&"commitments[0]", commitment)?, g1_point(&"proofs[0]", proof)?.into());
            let [weight, factor, mask] = [weights[0], weights[0] * points[0], mask].map(BigUint::from);
            let terms = [(commitment.into(), &weight), (proof, &factor), (G1Affine::generator().into(), &mask)];
            return Ok([linear_combination(&terms), scaled(proof, &weight)]);
        }
        // A row for each point, with a column for each side of the equation. A run of equal commitments has one row.
        let (mut bytes, mut run_starts) = (proofs.concat(), Vec::new());
        let mut rows: Vec<[Fr; 2]> =
            weights.iter().zip(points).map(|(&weight, point)| [weight * point, weight]).collect();
        for (index, (&commitment, weight)) in commitments.iter().zip(weights).enumerate() {
            if index == 0 || commitment != commitments[index - 1] {
                bytes.extend(commitment);
                run_starts.push(index);
                rows.push([Fr::ZERO; 2]);
            }
            rows[proofs.len() + run_starts.len() - 1][0] += weight;
        }
        // The last row is the generator, whose scalars are the masks.
        let right_mask = random_mask()?;
        bytes.extend(hex::decode(COMPRESSED_GENERATOR).expect("it is hex"));
        rows.push([mask, right_mask]);
        let name_of = &|index: u32| match (index as usize).checked_sub(proofs.len()).map(|run| run_starts.get(run)) {
            None => Item("proofs", index as usize).to_string(),
            Some(Some(&start)) => Item("commitments", start).to_string(),
            Some(None) => "the generator".into(),
        };
        let source = PointSource { bytes: &bytes.as_slice(), is_compressed: true, checks_subgroup: true, name_of };
        let (task, scalars) = (&TaskOptions::new(), self.upload_scalars(rows.as_flattened())?);
        let sums =
            async { self.g1.0.upload_source(source, task).await?.msm_of_resident(scalars.chunks, 2, task).await };
        // The host multiplies while the GPU checks the points.
        let (sums, right_mask) = try_join(sums, async { Ok(in_g1(right_mask)) }).await?;
        let (left, right) = sums.split_at(2 * POINT_BYTES);
        Ok([masked_point(left)?, masked_point(right)? - right_mask])
    }
}
