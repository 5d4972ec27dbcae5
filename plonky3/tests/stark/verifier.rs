//! `verify_stark`, on false claims and damaged proofs.

use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use primeshade_plonky3::{Rows, baby_bear, goldilocks, koala_bear, verify_stark};

use crate::airs::Sample;
use crate::oracle::{Oracle, bytes_of, check};
use crate::{GPU, quick};

fn rejects_what_is_false<SC: Oracle>(air: Sample, mutations: usize) {
    let fri = FriParameters { max_log_arity: 2, log_final_poly_len: 1, ..quick(2) };
    let (mut proof, (_, public_values)) = (check::<SC>(&GPU, &fri, air, 32), air.trace::<SC::Val>(32));
    let verify = |air: Sample, bytes: &[u8], public_values: &[SC::Val], rows: Rows| {
        verify_stark::<SC>(&air, &fri, bytes, public_values, rows).unwrap()
    };
    let bytes = bytes_of(&proof);
    assert!(verify(air, &bytes, &public_values, Rows::Any) && verify(air, &bytes, &public_values, 32.into()));
    assert!(![0, 16, 33, 64].into_iter().any(|rows| verify(air, &bytes, &public_values, Rows::Exactly(rows))));
    assert!(!verify(air, &bytes, &[SC::Val::TWO], Rows::Any) && !verify(air, &bytes, &[SC::Val::TWO; 2], Rows::Any));
    assert!(
        !verify(Sample::Counter, &bytes, &[], Rows::Any)
            && !verify(Sample::Wide { columns: 2 }, &bytes, &[], Rows::Any)
    );
    assert!(!verify(air, &[bytes.as_slice(), &[0]].concat(), &public_values, Rows::Any));

    let true_bits = proof.degree_bits;
    for claimed in (0..70).chain([usize::MAX]).filter(|&bits| bits != true_bits) {
        proof.degree_bits = claimed;
        assert!(!verify(air, &bytes_of(&proof), &public_values, Rows::Any), "{claimed}");
    }
    let mut random = fastrand::Rng::with_seed(3);
    for turn in 0..mutations {
        let (mut damaged, place) = (bytes.clone(), random.usize(..bytes.len()));
        match turn % 4 {
            0 => damaged[place] ^= 1 << random.u8(..8),
            1 => _ = damaged.remove(place),
            2 => damaged.truncate(place),
            // The longest length that a 32-bit platform can be told.
            _ => drop(damaged.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f])),
        }
        assert!(!verify(air, &damaged, &public_values, Rows::Any), "turn {turn}, at {place}");
    }
}

#[test]
fn false_claims_and_damaged_proofs_are_rejected() {
    rejects_what_is_false::<goldilocks::Blake3Config>(Sample::Chain, 400);
    rejects_what_is_false::<koala_bear::HidingBlake3Config>(Sample::Chain, 400);
    rejects_what_is_false::<baby_bear::Blake3Config>(Sample::Tables { rows: 32, reads_next: false }, 40);
}
