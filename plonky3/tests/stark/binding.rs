//! A proof's binding to its AIR: the digest, and the forgeries that it stops.

use std::collections::HashMap;

use p3_air::symbolic::{AirLayout, BaseEntry, BaseLeaf, SymbolicAirBuilder, SymbolicExpr, SymbolicExpression};
use p3_air::{Air, BaseAir};
use p3_blake3::Blake3;
use p3_field::extension::BinomialExtensionField;
use p3_field::{BasedVectorSpace, PrimeCharacteristicRing, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;
use p3_symmetric::CryptographicHasher;
use p3_uni_stark::{Proof, StarkGenericConfig, StarkProverTranscript, StarkShape};
use pollster::block_on;
use primeshade_plonky3::goldilocks::Blake3Config as Config;
use primeshade_plonky3::{
    DataAir, GpuConfig, ProveOptions, Prover, StarkOptions, air_digest, batch_digest, export_air, import_air,
    import_table, verify_stark_with,
};
use serde_json::{Value, json};

use crate::airs::Sample;
use crate::oracle::bytes_of;
use crate::{GPU, quick};

type Challenge = BinomialExtensionField<Goldilocks, 2>;

const ROWS: usize = 8;

/// The digest as the manual specifies it, from Plonky3's own symbolic constraints.
pub fn digest_of<F: PrimeField64>(air: &impl Air<SymbolicAirBuilder<F>>) -> [u8; 32] {
    fn of_expression<F: PrimeField64>(
        expression: &SymbolicExpression<F>,
        known: &mut HashMap<*const SymbolicExpression<F>, [u8; 32]>,
    ) -> [u8; 32] {
        if let Some(&digest) = known.get(&std::ptr::from_ref(expression)) {
            return digest;
        }
        let mut of = |operands: &[&SymbolicExpression<F>]| {
            operands.iter().flat_map(|operand| of_expression(operand, known)).collect()
        };
        let (name, rest): (_, Vec<u8>) = match expression {
            SymbolicExpr::Add { x, y, .. } => ("add", of(&[x, y])),
            SymbolicExpr::Sub { x, y, .. } => ("sub", of(&[x, y])),
            SymbolicExpr::Mul { x, y, .. } => ("mul", of(&[x, y])),
            SymbolicExpr::Neg { x, .. } => ("neg", of(&[x])),
            SymbolicExpr::Leaf(BaseLeaf::IsFirstRow) => ("isFirstRow", Vec::new()),
            SymbolicExpr::Leaf(BaseLeaf::IsLastRow) => ("isLastRow", Vec::new()),
            SymbolicExpr::Leaf(BaseLeaf::IsTransition) => ("isTransition", Vec::new()),
            SymbolicExpr::Leaf(BaseLeaf::Constant(value)) => {
                ("constant", value.as_canonical_u64().to_le_bytes().into())
            }
            SymbolicExpr::Leaf(BaseLeaf::Variable(variable)) => {
                let name = match variable.entry {
                    BaseEntry::Main { offset } => ["row", "next"][offset],
                    BaseEntry::Preprocessed { offset } => ["preprocessed", "preprocessedNext"][offset],
                    BaseEntry::Periodic => "periodic",
                    BaseEntry::Public => "publicValue",
                };
                (name, (variable.index as u64).to_le_bytes().into())
            }
        };
        *known.entry(expression).or_insert(Blake3.hash_iter(name.bytes().chain(rest)))
    }

    let constraints = p3_air::symbolic::get_symbolic_constraints(air, AirLayout::from_air(air));
    let counts = [air.width(), air.num_public_values(), air.preprocessed_width(), air.num_periodic_columns()];
    let mut numbers = vec![F::ORDER_U64];
    numbers.extend(counts.into_iter().chain([constraints.len()]).map(|count| count as u64));
    let preprocessed = air.preprocessed_trace().map_or(Vec::new(), |table| table.values);
    for list in [&preprocessed].into_iter().chain(air.periodic_columns().iter()) {
        numbers.extend([list.len() as u64].into_iter().chain(list.iter().map(F::as_canonical_u64)));
    }
    let (mut bytes, mut known) = (b"primeshade-air-digest-1".to_vec(), HashMap::new());
    bytes.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
    bytes.extend(constraints.iter().flat_map(|constraint| of_expression(constraint, &mut known)));
    Blake3.hash_iter(bytes)
}

fn air(columns: usize, periodic: &[&[Goldilocks]], nodes: Vec<Value>, constraints: &[usize]) -> DataAir<Goldilocks> {
    let periodic: Vec<Vec<_>> =
        periodic.iter().map(|column| column.iter().map(ToString::to_string).collect()).collect();
    let file = json!({
        "format": "primeshade-air", "version": 1, "field": "goldilocks", "columns": columns, "publicValues": 0,
        "nextRowColumns": [0], "maxConstraintDegree": null, "preprocessed": null, "periodic": periodic, "nodes": nodes,
        "constraints": constraints,
    });
    import_air(&file.to_string()).unwrap()
}

/// Column i is the constant i everywhere.
fn constant_columns(constants: &[Goldilocks]) -> DataAir<Goldilocks> {
    let nodes = constants.iter().enumerate().flat_map(|(column, constant)| {
        let first = 3 * column;
        [json!({ "row": column }), json!({ "constant": constant.to_string() }), json!({ "sub": [first, first + 1] })]
    });
    air(3, &[], nodes.collect(), &[2, 5, 8])
}

/// The only column equals the periodic one.
fn periodic_column(values: &[Goldilocks]) -> DataAir<Goldilocks> {
    air(1, &[values], vec![json!({ "row": 0 }), json!({ "periodic": 0 }), json!({ "sub": [0, 1] })], &[2])
}

/// The coefficients of the quadratic over the base field that has this root, highest first.
fn minimal_polynomial(root: Challenge) -> [Goldilocks; 3] {
    let coefficients: &[Goldilocks] = root.as_basis_coefficients_slice();
    let (real, imaginary) = (coefficients[0], coefficients[1]);
    [Goldilocks::ONE, -real.double(), real.square() - imaginary.square() * Goldilocks::from_u8(7)]
}

/// Whether an honest proof also verifies for the AIR that `forge` chooses, knowing the proof's challenges α and ζ.
fn can_forge(
    options: StarkOptions,
    honest: &DataAir<Goldilocks>,
    trace: Vec<Goldilocks>,
    forge: impl Fn(Challenge, Challenge) -> DataAir<Goldilocks>,
) -> bool {
    let prover = block_on(Prover::<Config>::with_options(&GPU, honest, &quick(1), &options)).unwrap();
    let trace = RowMajorMatrix::new(trace, honest.width());
    let proof = block_on(prover.prove(&trace, &[], &ProveOptions::new())).unwrap();

    let (mut challenger, log_rows) = (prover.config().initialise_challenger(), ROWS.ilog2() as usize);
    let shape = StarkShape::new(honest, 0, log_rows, log_rows, 1, false, 0);
    let mut transcript = StarkProverTranscript::<_, Goldilocks, Challenge>::new(&mut challenger, shape);
    let alpha = transcript.constraint_phase(proof.commitments.trace.clone(), None, &[]);
    let (zeta, _) = transcript.ood_phase(proof.commitments.quotient_chunks.clone(), None);
    transcript.abort();

    let verifies = |air| verify_stark_with::<Config>(air, &quick(1), &bytes_of(&proof), &[], ROWS, &options).unwrap();
    assert!(verifies(honest));
    verifies(&forge(alpha, zeta))
}

#[test]
fn constants_and_periodic_values_cannot_be_chosen_after_the_challenges() {
    for (options, is_forgeable) in [(StarkOptions::new().bind_air(false), true), (StarkOptions::new(), false)] {
        // The verifier sees only c₀·α² + c₁·α + c₂.
        let constants = Goldilocks::new_array([1, 2, 3]);
        let other_constants = |alpha, _| {
            constant_columns(&Vec::from_iter(constants.into_iter().zip(minimal_polynomial(alpha)).map(|(a, b)| a + b)))
        };
        let forged = can_forge(options, &constant_columns(&constants), constants.repeat(ROWS), other_constants);
        assert_eq!(forged, is_forgeable);

        // The verifier sees only the value at ζ² of the polynomial through the four values.
        let values = Goldilocks::new_array([1, 2, 3, 4]);
        let other_values = |_, zeta: Challenge| {
            let [a, b, c] = minimal_polynomial(zeta.square());
            let points = Goldilocks::two_adic_generator(2).powers();
            periodic_column(&Vec::from_iter(values.into_iter().zip(points).map(|(y, x)| y + (a * x + b) * x + c)))
        };
        assert_eq!(can_forge(options, &periodic_column(&values), values.repeat(2), other_values), is_forgeable);
    }
}

#[test]
fn the_digest_is_as_the_manual_says_for_an_air_and_for_its_file() {
    for air in [Sample::Free, Sample::Chain, Sample::Periodic, Sample::Tables { rows: 4, reads_next: true }] {
        let imported = import_air::<Goldilocks>(&export_air::<Goldilocks>(&air).unwrap()).unwrap();
        let expected = digest_of::<Goldilocks>(&air);
        assert_eq!([air_digest::<Goldilocks>(&air).unwrap(), air_digest(&imported).unwrap()], [expected; 2]);
    }
}

/// The batch's digest as the manual specifies it, for AIRs whose lookups' expressions are single cells and constants.
#[test]
fn a_batch_s_digest_is_as_the_manual_says_and_covers_each_part_of_a_lookup() {
    let hash = |parts: &[&[u8]]| Blake3.hash_iter_slices(parts.iter().copied());
    let numbers = |numbers: &[u64]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let (cell, one) = (hash(&[b"row", &numbers(&[0])]), hash(&[b"constant", &numbers(&[1])]));
    let bare = air(1, &[], Vec::new(), &[]);
    let table = |lookups: Value| {
        let mut file: Value = serde_json::from_str(&export_air::<Goldilocks>(&bare).unwrap()).unwrap();
        (file["version"], file["nodes"], file["lookups"]) =
            (json!(2), json!([{ "row": 0 }, { "constant": "1" }]), lookups);
        import_table::<Goldilocks>(&file.to_string()).unwrap()
    };
    let lookup = |bus: Value, value: u32, count: u32, flags: Value, bound: u32| json!({ "bus": bus, "tuples": [{ "values": [value], "count": count }], "flags": flags, "bound": bound });
    let [exclusive, global, local] = [(json!("é"), json!([0])), (json!("b"), json!(null)), (json!(null), json!(null))]
        .map(|(bus, flags)| lookup(bus, 0, 1, flags, 7));
    let expected = hash(&[
        b"primeshade-batch-digest-1",
        &numbers(&[2]),
        &digest_of(&bare),
        &numbers(&[3]),
        &hash(&[&numbers(&[0, 7, 1, 1, 0]), &cell, &one]),
        &hash(&[&numbers(&[1, 7, 1, 1, 1]), b"b", &cell, &one]),
        &hash(&[&numbers(&[2, 7, 1, 1, 2]), "é".as_bytes(), &cell, &one, &cell]),
        &digest_of(&bare),
        &numbers(&[0]),
    ]);
    assert_eq!(
        batch_digest::<Goldilocks>(&[table(json!([exclusive, global, local])), table(json!([]))]).unwrap(),
        expected
    );
}

/// A prover can give a commitment spare roots, which Plonky3's own verifier ignores once the transcript has them.
#[test]
fn a_commitment_with_two_roots_is_refused() {
    // With no constraint and a trace of one zero, a proof is the same whatever its challenges are.
    let (air, fri) = (air(1, &[], Vec::new(), &[]), p3_fri::FriParameters { num_queries: 1, ..quick(1) });
    let config = Config::for_air(&air, &fri).unwrap();
    let bytes = bytes_of(&p3_uni_stark::prove(&config, &air, RowMajorMatrix::default(1, 1), &[]).unwrap());
    let verifies = |bytes: &[u8]| primeshade_plonky3::verify_stark::<Config>(&air, &fri, bytes, &[], 1).unwrap();
    assert!(verifies(&bytes));

    // The proof starts with the count of the trace's roots, and then the root.
    let with_spare_root = [&[2], &bytes[1..33], &[7; 32], &bytes[33..]].concat();
    p3_uni_stark::verify(&config, &air, &postcard::from_bytes::<Proof<Config>>(&with_spare_root).unwrap(), &[])
        .unwrap();
    assert!(!verifies(&with_spare_root));
}
