//! Batches that cannot be proved, and files with lookups that cannot be read.

use p3_field::PrimeCharacteristicRing;
use p3_koala_bear::KoalaBear;
use p3_matrix::dense::RowMajorMatrix;
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, InvalidProof, TooLarge};
use primeshade::Result;
use primeshade_plonky3::koala_bear::{Blake3Config, HidingBlake3Config};
use primeshade_plonky3::{
    BatchProver, BatchVerifier, GpuConfig, ProveOptions, StarkOptions, TableAir, batch_digest, export_air, import_air,
    import_table,
};
use serde_json::{Value, json};

use crate::batch_oracle::{batch_bytes, heights};
use crate::tables::{Kind, Table, every_kind, traces};
use crate::{GPU, assert_fails, quick};

const READER: Kind = Kind::Reader { width: 2, tuples: 2, hint: None };

fn file_of(table: Table) -> Value {
    serde_json::from_str(&export_air::<KoalaBear>(&table).unwrap()).unwrap()
}

fn edited(table: Table, path: &str, value: Value) -> Result<TableAir<KoalaBear>> {
    let mut file = file_of(table);
    *file.pointer_mut(path).expect(path) = value;
    import_table(&file.to_string())
}

#[test]
fn a_broken_batch_names_a_table_and_a_row_and_no_value() {
    fn breaks<SC: GpuConfig<Val = KoalaBear>>() {
        let tables = every_kind(32);
        let prover = block_on(BatchProver::<SC>::new(&GPU, &tables, &quick(2))).unwrap();
        let unbalanced =
            |bus: &str, row, table| format!("{bus} does not balance: the values at row {row} of table {table},");
        // A table, a row and a column, what goes there, and the error.
        let cases = [
            (0, 70, 3, 987_654, unbalanced("the bus \"powers 2\"", 70, 0)),
            (2, 3, 0, 987_654, unbalanced("the bus \"powers 2\"", 3, 2)),
            (7, 9, 1, 987_654, unbalanced("the bus \"pairs\"", 54, 5)),
            (7, 9, 1, 987_654, "Nor do those at row 9 of table 7 balance".into()),
            (3, 5, 1, 987_654, unbalanced("local lookup 0 of table 3", 5, 3)),
            (
                0,
                7,
                8,
                2,
                "row 7 of table 0 breaks constraint 0, each counted from 0; expected a flag of 0 or 1 for".into(),
            ),
            (4, 6, 5, 1, "row 6 of table 4, each counted from 0, has wrong flags for an exclusive lookup".into()),
            (4, 6, 4, 2, "row 6 of table 4, each counted from 0, has wrong flags for an exclusive lookup".into()),
            (6, 100, 3, 987_654, "row 100 of table 6 breaks constraint 3,".into()),
            (8, 20, 0, 987_654, "row 19 of table 8 breaks constraint 1,".into()),
        ];
        for (table, row, column, value, cause) in cases {
            let (mut traces, public_values) = traces::<KoalaBear>(&tables);
            traces[table].row_mut(row)[column] = KoalaBear::from_u32(value);
            let outcome = block_on(prover.prove(&traces, &public_values, &ProveOptions::new().verify(false)));
            assert!(outcome.as_ref().is_err_and(|error| !error.to_string().contains("987")));
            assert_fails(outcome, InvalidProof, &cause);
        }
    }
    breaks::<Blake3Config>();
    breaks::<HidingBlake3Config>();
}

#[test]
fn lists_that_do_not_fit() {
    let tables = [READER.of(8), Kind::Powers { width: 2 }.of(4)];
    let load = |airs: &[TableAir<KoalaBear>]| block_on(BatchProver::<Blake3Config>::new(&GPU, airs, &quick(1)));
    let [reader, powers] = tables.map(|table| TableAir::new(&table).unwrap());
    let (traces, public_values) = traces::<KoalaBear>(&tables);
    let prove = |airs: &[_], traces: &[RowMajorMatrix<KoalaBear>], public_values: &[_]| {
        block_on(load(airs)?.prove(traces, public_values, &ProveOptions::new())).map(drop)
    };
    let (both, swapped) = ([reader.clone(), powers.clone()], [traces[1].clone(), traces[0].clone()]);
    let narrow = edited(Kind::Powers { width: 1 }.of(4), "/lookups/0/bus", json!("powers 2")).unwrap();
    let with_bound = |bound: u32| [edited(tables[0], "/lookups/0/bound", json!(bound)).unwrap(), powers.clone()];
    let cases = [
        (prove(&[], &[], &[]), "there are no AIRs"),
        (prove(&both, &traces[..1], &public_values), "1 traces; expected 2"),
        (prove(&both, &traces, &public_values[..1]), "1 lists of public values; expected 2"),
        (prove(&both, &swapped, &public_values), "in table 0, the trace has 1 columns; expected 5"),
        (
            prove(&both, &[traces[0].clone(), RowMajorMatrix::default(1, 8)], &public_values),
            "in table 1, the trace has 8 rows",
        ),
        (
            prove(&[reader.clone(), narrow], &traces, &public_values),
            "table 1 puts 1 values on the bus \"powers 2\"; expected 2",
        ),
        // With the other lookup's 1, eight rows reach p + 7.
        (prove(&with_bound(0x0fe0_0000), &traces, &public_values), "counts could add up to the modulus"),
        (
            load(&[edited(tables[1], "/lookups/0/bus", json!("primeshade/mask")).unwrap()]).map(drop),
            "expected another name",
        ),
    ];
    cases.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, InvalidInput, cause));
    prove(&with_bound(0x0fe0_0000 - 1), &traces, &public_values).unwrap();
    let misspelt = [edited(tables[0], "/lookups/1/bus", json!("Powers 2")).unwrap(), powers.clone()];
    assert_fails(
        prove(&misspelt, &traces, &public_values),
        InvalidProof,
        "Nothing else uses a bus of exactly that name",
    );
    let too_short = BatchVerifier::<HidingBlake3Config>::new(&both, &quick(1));
    assert_fails(too_short, InvalidInput, "in table 1, the trace has 4 rows; expected at least 32, to hide it");
    assert_fails(load(&vec![reader; 257]), TooLarge, "257 AIRs");

    // A verifier refuses such heights too. Without `bind_air`, the bound changes nothing else.
    let unbound = StarkOptions::new().bind_air(false);
    let prover = block_on(BatchProver::<Blake3Config>::with_options(&GPU, &both, &quick(1), &unbound)).unwrap();
    let bytes = batch_bytes(&block_on(prover.prove(&traces, &public_values, &ProveOptions::new())).unwrap());
    for (bound, is_valid) in [(0x0fe0_0000 - 1, true), (0x0fe0_0000, false)] {
        let verifier = BatchVerifier::<Blake3Config>::with_options(&with_bound(bound), &quick(1), &unbound).unwrap();
        assert_eq!(verifier.verify(&bytes, &public_values, &heights(&tables)).unwrap(), is_valid);
    }
}

#[test]
fn a_malformed_lookup_is_refused_with_the_cause() {
    let (reader, chooser) = (READER.of(4), Kind::Chooser { width: 2 }.of(4));
    let tuple = json!({ "values": [0], "count": 0 });
    let invalid = [
        (edited(reader, "/lookups/0/tuples", json!([])), "lookup 0 has no tuples"),
        (edited(reader, "/lookups/1/tuples", json!([tuple, tuple])), "lookup 1 has a bus and several tuples"),
        (edited(reader, "/lookups/0/tuples/0/count", json!(99)), "99 in lookups"),
        (edited(reader, "/lookups/0/bound", json!(-1)), "invalid value"),
        (edited(reader, "/nodes/0", json!("isFirstRow")), "a selector is not 1"),
        (edited(reader, "/nodes/0", json!("extensionGenerator")), "or the extension"),
        (edited(chooser, "/lookups/0/bus", json!(null)), "has flags and no bus"),
        (edited(chooser, "/lookups/0/flags", json!([0])), "too few or too many flags"),
        (edited(chooser, "/lookups/0/tuples/1", tuple.clone()), "tuples of different widths"),
        (edited(Kind::Shuffle.of(4), "/lookups/0/tuples/1/values", json!([0, 0])), "tuples of different widths"),
    ];
    invalid.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, InvalidInput, cause));
    for table in [reader, Kind::Extension.of(4)] {
        assert_fails(import_air::<KoalaBear>(&file_of(table).to_string()), InvalidInput, "expected import_table");
    }

    let doubling = [json!({ "row": 0 })].into_iter().chain((0..40).map(|last| json!({ "add": [last, last] })));
    let mut shared = file_of(reader);
    (shared["nodes"], shared["lookups"][0]["tuples"][0]["count"]) = (doubling.collect(), json!(40));
    let too_large = [
        (import_table(&shared.to_string()), "use over 65536 nodes"),
        (edited(reader, "/lookups/0/bound", json!(u32::MAX)), "expected less than 2^32"),
        (edited(reader, "/lookups/0/bus", json!("b".repeat(257))), "257 bytes in its bus's name"),
        (edited(reader, "/lookups/0/tuples/0/values", json!(vec![0; 257])), "257 values in a tuple"),
        (edited(Kind::Shuffle.of(4), "/lookups/0/tuples", json!(vec![tuple; 4097])), "4097 tuples"),
    ];
    too_large.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, TooLarge, cause));
}

#[test]
fn a_mutated_file_is_refused_or_has_another_digest_and_never_verifies() {
    let (tables, fri) = (&every_kind(4)[2..8], quick(1));
    let tables = [&[READER.of(4)], tables].concat();
    let (traces, public_values) = traces::<KoalaBear>(&tables);
    let prover = block_on(BatchProver::<Blake3Config>::new(&GPU, &tables, &fri)).unwrap();
    let bytes = batch_bytes(&block_on(prover.prove(&traces, &public_values, &ProveOptions::new())).unwrap());
    let (digest, mut random, mut opened) =
        (batch_digest::<KoalaBear>(&tables).unwrap(), fastrand::Rng::with_seed(9), 0);
    for turn in 0..1500 {
        let (table, mut airs) = (turn % tables.len(), prover.airs().to_vec());
        let mut text = export_air::<KoalaBear>(&tables[table]).unwrap().into_bytes();
        let digits = Vec::from_iter((0..text.len()).filter(|&place| text[place].is_ascii_digit()));
        let place = digits[random.usize(..digits.len())];
        match turn % 3 {
            0 => drop(text.splice(place..place, *b"4294967")),
            _ => text[place] = random.u8(b'0'..=b'9'),
        }
        let text = String::from_utf8(text).unwrap();
        let Ok(air) = import_table(&text) else { continue };
        airs[table] = air;
        let Ok(verifier) = BatchVerifier::<Blake3Config>::new(&airs, &fri) else { continue };
        let is_valid = verifier.verify(&bytes, &public_values, &heights(&tables)).unwrap();
        // Some edits change nothing, such as another index in `nextRowColumns`.
        assert!(!is_valid || batch_digest::<KoalaBear>(&airs).unwrap() == digest, "{text}");
        opened += usize::from(!is_valid);
    }
    assert!(opened > 200, "{opened}");
}
