//! Traces, AIRs and parameters that cannot be proved.

use p3_air::{Air, AirBuilder, BaseAir, BoundaryEnd, BoundaryPublic, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_koala_bear::KoalaBear;
use p3_matrix::dense::RowMajorMatrix;
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, InvalidProof, TooLarge};
use primeshade::Result;
use primeshade_plonky3::koala_bear::{Blake3Config, HidingBlake3Config};
use primeshade_plonky3::{GpuConfig, ProveOptions, Prover, export_air, prove, verify_stark};

use crate::airs::Sample;
use crate::oracle::load;
use crate::{GPU, assert_fails, quick};

fn attempt<SC: GpuConfig>(air: Sample, fri: FriParameters<()>, rows: usize) -> Result<()> {
    let (trace, public_values) = air.trace(rows);
    block_on(prove::<SC>(&GPU, &air, &fri, &trace, &public_values)).map(drop)
}

#[test]
fn a_broken_trace_names_its_first_row_and_constraint() {
    fn breaks<SC: GpuConfig>(air: Sample, cells: &[usize], row: usize, constraint: usize) {
        let (prover, (mut trace, public_values)) = (load::<SC>(&GPU, &air, &quick(2)), air.trace::<SC::Val>(32));
        cells.iter().for_each(|&cell| trace.values[cell] += SC::Val::TWO);
        for verify in [true, false] {
            let outcome = block_on(prover.prove(&trace, &public_values, &ProveOptions::new().verify(verify)));
            assert_fails(outcome, InvalidProof, &format!("row {row} of the trace breaks constraint {constraint},"));
        }
    }
    breaks::<Blake3Config>(Sample::Chain, &[0], 0, 0);
    breaks::<Blake3Config>(Sample::Chain, &[2 * 20, 2 * 7 + 1], 6, 2);
    breaks::<HidingBlake3Config>(Sample::Chain, &[2 * 20], 19, 1);
    breaks::<Blake3Config>(Sample::Tables { rows: 32, reads_next: true }, &[31], 30, 0);
    breaks::<Blake3Config>(Sample::Power { degree: 3, hint: None }, &[63], 31, 0);

    let (trace, _) = Sample::Chain.trace(32);
    let outcome = block_on(prove::<Blake3Config>(&GPU, &Sample::Chain, &quick(1), &trace, &[KoalaBear::ZERO]));
    assert_fails(outcome, InvalidProof, "row 31 of the trace breaks constraint 3,");
}

#[test]
fn shapes_and_parameters_that_do_not_fit() {
    let (plain, hiding) = (attempt::<Blake3Config>, attempt::<HidingBlake3Config>);
    let (power, tables) =
        (|degree| Sample::Power { degree, hint: None }, Sample::Tables { rows: 32, reads_next: true });
    let cases = [
        (plain(Sample::Counter, quick(1), 0), "0 rows; expected a power of two"),
        (plain(Sample::Counter, quick(1), 12), "12 rows; expected a power of two"),
        (plain(Sample::Periodic, quick(1), 2), "at least 4, the longest period"),
        (plain(tables, quick(1), 16), "expected 32, as the preprocessed"),
        (plain(power(4), quick(1), 16), "allows constraints of degree 3; expected at least 2"),
        (hiding(power(5), quick(2), 32), "allows constraints of degree 4; expected at least 3"),
        (hiding(Sample::Chain, quick(2), 16), "at least 32, to hide it"),
        (hiding(Sample::Chain, FriParameters::new_benchmark_zk(()), 128), "at least 256, to hide it"),
        (
            plain(Sample::Chain, FriParameters { log_final_poly_len: 4, ..quick(1) }, 16),
            "at least 32, for this logFinalPolyLen",
        ),
        (plain(Sample::Chain, quick(0), 16), "logBlowup is 0"),
        (plain(Sample::Chain, FriParameters { num_queries: 0, ..quick(1) }, 16), "numQueries is 0"),
        (plain(Sample::Chain, FriParameters { max_log_arity: 0, ..quick(1) }, 16), "maxLogArity is 0"),
        (
            plain(Sample::Chain, FriParameters { query_proof_of_work_bits: 31, ..quick(1) }, 16),
            "queryProofOfWorkBits is 31",
        ),
    ];
    cases.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, InvalidInput, cause));
    assert_fails(plain(Sample::Chain, quick(21), 16), TooLarge, "2^25; expected at most 2^24");
    let wide_leaves = FriParameters { max_log_arity: 10, num_queries: 1024, ..quick(1) };
    assert_fails(plain(Sample::Counter, wide_leaves, 1024), TooLarge, "the proof would have 4199428 values");
    assert_fails(verify_stark::<Blake3Config>(&tables, &quick(19), &[], &[], 32), TooLarge, "at most 1 GiB");

    assert_fails(block_on(Prover::<Blake3Config>::new(&GPU, &power(4), &quick(1))), InvalidInput, "degree 3");

    let (prover, options) = (load::<Blake3Config>(&GPU, &Sample::Chain, &quick(1)), ProveOptions::new());
    assert_fails(
        block_on(prover.prove(&Sample::Chain.trace(4).0, &[], &options)),
        InvalidInput,
        "0 public values; expected 1",
    );
    assert_fails(
        block_on(prover.prove(&Sample::Counter.trace(4).0, &[], &options)),
        InvalidInput,
        "1 columns; expected 2",
    );
}

#[derive(Clone, Copy, PartialEq)]
enum Unsupported {
    BooleanTrace,
    BoundaryIo,
    UndeclaredNextRow,
    MissingPreprocessed,
}

impl<F> BaseAir<F> for Unsupported {
    fn width(&self) -> usize {
        1
    }

    fn assumes_boolean_trace(&self) -> bool {
        *self == Self::BooleanTrace
    }

    fn public_boundary_io(&self) -> &[BoundaryPublic] {
        const FIRST_CELL: &[BoundaryPublic] = &[BoundaryPublic::new(0, BoundaryEnd::First, 0)];
        &FIRST_CELL[..usize::from(*self == Self::BoundaryIo)]
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        Vec::new()
    }

    fn preprocessed_width(&self) -> usize {
        (*self == Self::MissingPreprocessed).into()
    }
}

impl<Builder: AirBuilder> Air<Builder> for Unsupported {
    fn eval(&self, builder: &mut Builder) {
        builder.assert_zero(builder.main().next_slice()[0]);
    }
}

#[test]
fn airs_that_a_uni_stark_would_not_bind() {
    for (air, cause) in [
        (Unsupported::BooleanTrace, "assumes_boolean_trace(), but nothing"),
        (Unsupported::BoundaryIo, "public_boundary_io(), but"),
        (Unsupported::UndeclaredNextRow, "reads the next row's column 0, but it declares 0"),
        (Unsupported::MissingPreprocessed, "declares 1 preprocessed columns, but gives values for 0"),
    ] {
        assert_fails(export_air::<KoalaBear>(&air), InvalidInput, cause);
        assert_fails(
            block_on(prove::<Blake3Config>(&GPU, &air, &quick(1), &RowMajorMatrix::default(1, 4), &[])),
            InvalidInput,
            cause,
        );
    }
}
