//! Elliptic curves on the host, with arkworks' group laws and pairings.

pub mod compression;
pub mod configs;
pub mod membership;
pub mod multiplication;
pub mod pairing;
pub mod points;
pub mod record;
pub mod refusal;
