//! Plonky3's choices for each field that has commitments.

use primeshade_host::{Error, ErrorCode, Result};

use super::poseidon2::Instance;
use crate::field::Prime;

pub(super) struct Config {
    field: &'static str,
    /// The multiplicative group's generator, which is the default shift.
    pub(super) generator: u32,
    pub(super) poseidon2: Instance,
    /// For each of the self-test's trees, the first 8 bytes of Plonky3's root with Poseidon2 and with BLAKE3.
    pub(super) known_roots: [[u64; 2]; 3],
    /// For each hash, the least witness to the self-test's proof of work.
    pub(super) known_witnesses: [u32; 2],
}

static CONFIGS: [Config; 3] = [
    Config {
        field: "goldilocks",
        generator: 7,
        poseidon2: Instance { sbox_degree: 7, partial_rounds: 22, halvings: None },
        known_roots: [
            [0xa5d8_17d8_8bc2_6a88, 0xce8b_bf69_1dcf_6217],
            [0xe60e_3b86_d890_1fe9, 0x0e4a_41fa_fb7c_8ddc],
            [0x65b1_952e_1254_c646, 0xdbfc_c58b_9fc0_0b1b],
        ],
        known_witnesses: [66, 32],
    },
    Config {
        field: "babybear",
        generator: 31,
        poseidon2: Instance { sbox_degree: 7, partial_rounds: 13, halvings: Some([&[8, 2, 3, 27], &[8, 4, 27]]) },
        known_roots: [
            [0x3cf2_13b8_66b0_fb5c, 0xeb9d_8188_8d60_cf8e],
            [0x731c_1b64_696b_59e0, 0xb5e8_12d2_8ebe_de4d],
            [0x5251_7b2f_548e_a004, 0x944f_0681_f17e_5769],
        ],
        known_witnesses: [239, 62],
    },
    Config {
        field: "koalabear",
        generator: 3,
        poseidon2: Instance { sbox_degree: 3, partial_rounds: 20, halvings: Some([&[8, 3, 24], &[8, 3, 4, 24]]) },
        known_roots: [
            [0x12b0_2d18_3bc4_534e, 0xc908_7aab_ec9d_342b],
            [0x3777_4b39_6fe7_d622, 0xa2c6_c152_60b4_2ff8],
            [0x6464_e14b_40b3_b2b0, 0x9eee_2cd4_671d_8875],
        ],
        known_witnesses: [144, 319],
    },
];

impl Config {
    pub(super) fn of(prime: &Prime) -> Result<&'static Self> {
        CONFIGS.iter().find(|config| config.field == prime.name).ok_or_else(|| {
            let message = format!("the field is {}; expected goldilocks, babybear or koalabear", prime.name);
            Error::new(ErrorCode::InvalidInput, message)
        })
    }
}
