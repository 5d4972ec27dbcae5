//! A key on its way to the GPU.

use futures_util::future::{join, join_all};

use super::Prover;
use super::constraints::{self, Constraints};
use super::pairing::{Sum, read_points};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::malformed;
use crate::formats::zkey::{Circuit, HOST_PUBLIC_SIGNALS, Key};
use crate::gpu::ByteSource;
use crate::msm::import::Unchecked;
use crate::task::{compile_time, compute_time, upload_time};
use crate::{Context, CurveOptions, Field, FieldOptions, TaskOptions};

/// snarkjs takes its roots of unity from this non-residue on both curves.
const SNARKJS_GENERATOR: u32 = 5;

impl Prover {
    pub(crate) async fn load_from(context: &Context, zkey: &dyn ByteSource, task: &TaskOptions) -> Result<Self> {
        let key = Key::parse(zkey)?;
        let Circuit { curve: family, signals, public_signals, rows } = key.circuit;
        let field = snarkjs_field(context, family.name())?;
        constraints::coset(&field, rows)?;
        let mut sections: Vec<_> = (5u32..).zip(key.bases).collect();
        if public_signals > HOST_PUBLIC_SIGNALS {
            sections.push((3, key.verifier_points));
        }
        let parts = sections.iter().map(|(_, points)| points).chain([&key.coefficients]);
        let sizes: Vec<u64> = parts.map(ByteSource::byte_length).collect();
        field.gpu.check_room(&sizes)?;
        let curve = |group| context.curve(&format!("{}.{group}", family.name()), &CurveOptions::new().montgomery(true));
        let (g1, g2) = (curve("g1")?, curve("g2")?);

        // The slowest to compile come first.
        let programs = [
            g2.msm_programs(),
            vec![field.transform_program(rows.ilog2())],
            g1.msm_programs(),
            vec![constraints::program(&field)],
        ]
        .concat();
        let fixed_points = read_points(family, &key.fixed_points)?.into();
        let bytes: u64 = sizes.iter().sum();
        let [upload, compile, check] = task.stages([upload_time(bytes), compile_time(&programs), compute_time(0)]);
        let share = |index: usize| {
            let before = |index: usize| sizes[..index].iter().sum::<u64>() as f64 / bytes as f64;
            upload.part(before(index)..before(index + 1))
        };
        let mut points = Vec::new();
        for (index, (_, section)) in sections.iter().enumerate() {
            let curve = if index == Sum::B2 as usize { &g2 } else { &g1 };
            points.push(curve.import(section, &share(index)).await?);
        }
        let constraints = Constraints::upload(&field, rows, &key.coefficients, &share(sections.len())).await?;
        compile.compile(&programs).await?;

        check.report("check", 0.0);
        let (outcomes, coefficients) =
            join(join_all(points.iter().map(Unchecked::check)), constraints.check(signals)).await;
        for (outcome, (number, _)) in outcomes.into_iter().zip(&sections) {
            outcome.map_err(|error| in_section(*number, error))?;
        }
        coefficients?;
        check.report("check", 1.0);
        let bases = points.into_iter().map(|points| points.bases).collect();
        Ok(Self { circuit: key.circuit, field, fixed_points, constraints, bases })
    }
}

fn snarkjs_field(context: &Context, family: &str) -> Result<Field> {
    let usual = context.field(&format!("{family}.fr"), &FieldOptions::new())?;
    let odd_part = (usual.modulus() - 1u32) >> (usual.roots.len() - 1);
    let root = usual.prime.pow(&SNARKJS_GENERATOR.into(), odd_part);
    context.prime_field(usual.modulus(), &FieldOptions::new().root(root))
}

fn in_section(number: u32, error: Error) -> Error {
    match error.code() {
        ErrorCode::InvalidInput => malformed("zkey", format_args!("is damaged in section {number}: {error}")),
        _ => error,
    }
}
