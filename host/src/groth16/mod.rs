//! The host's share of Groth16 (Groth, "On the Size of Pairing-based Non-interactive Arguments", 2016), on BN254 and
//! BLS12-381: the verifier, and the last steps of the prover.

#[doc(hidden)]
pub mod assembly;
pub(crate) mod claim;
mod equation;
mod groups;
mod proof;
mod verifier;

pub use self::proof::{Proof, SolidityCalldata};
pub use self::verifier::{VerificationKey, verify};
#[doc(hidden)]
pub use self::verifier::{alpha_beta, verification_key};
