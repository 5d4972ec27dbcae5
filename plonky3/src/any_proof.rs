//! Plonky3's proof of either protocol, and its bytes.

use p3_batch_stark::{BatchCommitments, BatchOpenedValues, BatchProof};
use p3_lookup::LookupTerminal;
use p3_uni_stark::{Commitments, Proof};

use crate::proof::Contents;
use crate::settings::Protocol;
use crate::{GpuConfig, GpuField};

pub(crate) enum AnyProof<SC: GpuConfig> {
    Uni(Proof<SC>),
    Batch(BatchProof<SC>),
}

impl<SC: GpuConfig> AnyProof<SC> {
    /// No step but FRI's has a proof of work, so the other witnesses are zero.
    pub(crate) fn new(protocol: Protocol, contents: Contents<SC::Val, <SC::Val as GpuField>::Extension>) -> Self {
        let [trace, quotient_chunks] = [contents.trace_root, contents.quotient_root].map(SC::commitment);
        let [permutation, random] = [contents.lookup_root, contents.random_root].map(|root| root.map(SC::commitment));
        let (opening_proof, ood_pow_witness) = (SC::opening(contents.opening), Default::default());
        let mut tables: Vec<_> = contents.tables.into_iter().map(SC::table).collect();
        if protocol == Protocol::Uni {
            let (table, commitments) = (tables.remove(0), Commitments { trace, quotient_chunks, random });
            let (opened_values, degree_bits) = (table.values.base_opened_values, table.degree_bits);
            return Self::Uni(Proof { commitments, opened_values, opening_proof, degree_bits, ood_pow_witness });
        }
        Self::Batch(BatchProof {
            lookup_pow_witness: permutation.is_some().then(Default::default),
            commitments: BatchCommitments { main: trace, permutation, quotient_chunks, random },
            lookup_terminals: tables.iter().map(|table| table.total.map(LookupTerminal)).collect(),
            degree_bits: tables.iter().map(|table| table.degree_bits).collect(),
            opened_values: BatchOpenedValues { instances: tables.into_iter().map(|table| table.values).collect() },
            opening_proof,
            ood_pow_witness,
        })
    }

    /// Takes only the one encoding that each proof has.
    pub(crate) fn from_bytes(protocol: Protocol, bytes: &[u8]) -> Option<Self> {
        let proof = match protocol {
            Protocol::Uni => Self::Uni(postcard::from_bytes(bytes).ok()?),
            Protocol::Batch => Self::Batch(postcard::from_bytes(bytes).ok()?),
        };
        // Postcard also reads longer forms of a number, and ignores what follows the proof.
        (proof.to_bytes() == bytes && proof.has_single_roots()).then_some(proof)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let bytes = match self {
            Self::Uni(proof) => postcard::to_allocvec(proof),
            Self::Batch(proof) => postcard::to_allocvec(proof),
        };
        bytes.expect("a Vec takes any proof")
    }

    /// For each table, the logarithm of its count of rows, plus 1 with hiding.
    pub(crate) fn degree_bits(&self) -> &[usize] {
        match self {
            Self::Uni(proof) => std::slice::from_ref(&proof.degree_bits),
            Self::Batch(proof) => &proof.degree_bits,
        }
    }

    fn has_single_roots(&self) -> bool {
        match self {
            Self::Uni(Proof { commitments: Commitments { trace, quotient_chunks, random }, opening_proof, .. }) => {
                SC::has_single_roots(&[Some(trace), Some(quotient_chunks), random.as_ref()], opening_proof)
            }
            Self::Batch(BatchProof { commitments, opening_proof, .. }) => {
                let BatchCommitments { main, permutation, quotient_chunks, random } = commitments;
                SC::has_single_roots(
                    &[Some(main), permutation.as_ref(), Some(quotient_chunks), random.as_ref()],
                    opening_proof,
                )
            }
        }
    }
}
