//! The work that can be measured.

use std::fmt;

use clap::ValueEnum;
use primeshade::BytewiseOperation;

use crate::blobs::LOG_ELEMENTS;

/// The committed matrix has so many columns, and is extended by 2^3.
pub const COMMIT_COLUMNS: usize = 32;
pub const COMMIT_LOG_BLOWUP: usize = 3;
/// Where polynomials are evaluated and divided.
pub const POINT: u128 = 0x6a09_e667_f3bc_c908_b2fb_1366_ea95_7d3e;

/// The names are those of the browser's benchmark, so that rows of both stand together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Operation {
    CopyBytes,
    #[value(name = "bls12_381-neg-lazy")]
    NegLazy,
    #[value(name = "bls12_381-neg-lazy-out-of-place")]
    NegLazyOutOfPlace,
    BytewiseAdd,
    BytewiseSub,
    BytewiseAddMod,
    BytewiseSubMod,
    BytewiseMulOperandScanning,
    BytewiseMulProductScanning,
    BytewiseAddChain,
    BytewiseMontgomeryMul,
    /// The same result as the one before, from the wide multiplier.
    Secp256k1Mul,
    GoldilocksNtt,
    BabybearNtt,
    KoalabearNtt,
    Bn254Ntt,
    Bn254PrefixProduct,
    Bn254DivideByLinear,
    Bn254Evaluate,
    GoldilocksBitReverse,
    Bn254G1Msm,
    Bn254G1MsmPrecomputed,
    /// 64 sums over the same points.
    Bn254G1MsmBatch,
    Bn254G1Mul,
    /// With the subgroup check.
    #[value(name = "bls12_381-g1-decompress")]
    Decompress,
    CommitPoseidon2,
    CommitBlake3,
    KoalabearCommitPoseidon2,
    /// A whole proof for 16 chains of cubes, in Goldilocks with Poseidon2.
    StarkLanes,
    StarkLanesBlake3,
    StarkLanesHiding,
    KoalabearStarkLanes,
    /// The same for `p3-keccak-air`.
    StarkKeccak,
    StarkKeccakBlake3,
    StarkKeccakHiding,
    KoalabearStarkKeccak,
    /// A batch: a machine with so many steps and two more tables, beside Keccak with a 64th as many rows.
    KoalabearStarkMachine,
    KzgCommitment,
    KzgCellProofs,
    /// From half of the cells.
    KzgRecover,
    /// Commitments, proofs and cell proofs of six blobs.
    #[value(name = "kzg-prepare-6")]
    KzgPrepare,
}

impl Operation {
    /// The OpenCL kernel's opcode, and the library's operation.
    pub fn bytewise(self) -> Option<(u32, BytewiseOperation)> {
        Some(match self {
            Self::BytewiseAdd => (1, BytewiseOperation::Add),
            Self::BytewiseSub => (2, BytewiseOperation::Sub),
            Self::BytewiseAddMod => (3, BytewiseOperation::AddMod),
            Self::BytewiseSubMod => (4, BytewiseOperation::SubMod),
            Self::BytewiseMulOperandScanning => (5, BytewiseOperation::MulOperandScanning),
            Self::BytewiseMulProductScanning => (6, BytewiseOperation::MulProductScanning),
            Self::BytewiseMontgomeryMul => (7, BytewiseOperation::MontgomeryMul),
            Self::BytewiseAddChain => (8, BytewiseOperation::AddChain),
            _ => return None,
        })
    }

    /// For an MSM, the count of its sums.
    pub fn msm_columns(self) -> Option<usize> {
        match self {
            Self::Bn254G1Msm | Self::Bn254G1MsmPrecomputed => Some(1),
            Self::Bn254G1MsmBatch => Some(64),
            _ => None,
        }
    }

    /// These have one size, which is a blob's.
    pub fn is_kzg(self) -> bool {
        matches!(self, Self::KzgCommitment | Self::KzgCellProofs | Self::KzgRecover | Self::KzgPrepare)
    }

    pub fn is_stark(self) -> bool {
        self.to_string().contains("stark")
    }

    pub fn is_full_product(self) -> bool {
        matches!(self, Self::BytewiseMulOperandScanning | Self::BytewiseMulProductScanning)
    }

    pub fn default_log_sizes(self, quick: bool) -> &'static [u32] {
        match (self, quick) {
            _ if self.is_kzg() => &[LOG_ELEMENTS],
            (_, true) if self.is_stark() => &[8],
            (Self::StarkKeccak | Self::StarkKeccakBlake3 | Self::StarkKeccakHiding | Self::KoalabearStarkKeccak, _) => {
                &[14]
            }
            (Self::Bn254G1MsmBatch, true) => &[1],
            (Self::Bn254G1Msm | Self::Bn254G1MsmPrecomputed | Self::Bn254G1Mul | Self::Decompress, true) => &[5],
            (
                Self::BytewiseAddChain | Self::CommitPoseidon2 | Self::CommitBlake3 | Self::KoalabearCommitPoseidon2,
                true,
            ) => &[5],
            (_, true) => &[10],
            (Self::CopyBytes, _) => &[29],
            (Self::NegLazy | Self::NegLazyOutOfPlace | Self::GoldilocksBitReverse, _) => &[24],
            (
                Self::BytewiseAddChain | Self::CommitPoseidon2 | Self::CommitBlake3 | Self::KoalabearCommitPoseidon2,
                _,
            ) => &[16],
            (Self::GoldilocksNtt | Self::BabybearNtt | Self::KoalabearNtt, _) => &[20, 22, 24],
            (Self::Bn254Ntt, _) => &[20, 22],
            (Self::Bn254PrefixProduct | Self::Bn254DivideByLinear | Self::Bn254Evaluate, _) => &[22],
            (Self::Bn254G1Msm, _) => &[16, 20],
            (Self::Bn254G1MsmBatch, _) => &[12],
            (Self::Bn254G1Mul | Self::Decompress, _) => &[16],
            _ => &[20],
        }
    }

    /// For work that memory bounds: the bytes that are read and written for each item.
    pub fn traffic(self) -> Option<f64> {
        match self {
            Self::CopyBytes => Some(2.0),
            Self::NegLazy | Self::NegLazyOutOfPlace => Some(96.0),
            _ => None,
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no operation is hidden").get_name())
    }
}
