//! The field and the groups that a curve's proofs are computed in, and their programs.

use primeshade_host::Result;
use primeshade_host::formats::PairingCurve;
use primeshade_host::formats::key::{BASES_IN_G2, Form};

use super::constraints;
use crate::curve::unpack::Unpacking;
use crate::gpu::Program;
use crate::{Context, Curve, CurveOptions, Field, FieldOptions};

/// snarkjs takes its roots of unity from this non-residue on both curves.
const SNARKJS_GENERATOR: u32 = 5;

pub(crate) struct Algebra {
    pub(super) field: Field,
    pub(super) g1: Curve,
    g2: Curve,
}

impl Algebra {
    pub(crate) fn new(context: &Context, curve: PairingCurve) -> Result<Self> {
        let usual = context.field(&format!("{}.fr", curve.name()), &FieldOptions::new())?;
        let odd_part = (usual.modulus() - 1u32) >> (usual.roots.len() - 1);
        let root = usual.prime.pow(&SNARKJS_GENERATOR.into(), odd_part);
        let field = context.prime_field(usual.modulus(), &FieldOptions::new().root(root))?;
        let group = |name| context.curve(&format!("{}.{name}", curve.name()), &CurveOptions::new().montgomery(true));
        Ok(Self { field, g1: group("g1")?, g2: group("g2")? })
    }

    /// The group of a key's section of points.
    pub(super) fn group_of(&self, section: u32) -> &Curve {
        if section == BASES_IN_G2 { &self.g2 } else { &self.g1 }
    }

    pub(super) fn unpacking_program(&self) -> Program {
        self.field.gpu.program(Unpacking([self.g1.key(), self.g2.key()]))
    }

    /// All of a proof's programs, and those that load a key of this form if that is known. The slowest to compile come
    /// first.
    pub(crate) fn programs(&self, form: Option<Form>) -> Vec<Program> {
        let Self { field, g1, g2 } = self;
        let loading = match form {
            None => Vec::new(),
            Some(Form::Packed) => vec![self.unpacking_program()],
            Some(_) => vec![g2.import_program(), g1.import_program()],
        };
        // Every size of transform has the same kernels in these fields.
        let proving = vec![g2.bucket_program(), g1.bucket_program(), field.transform_program(1)];
        [proving, loading, vec![constraints::program(field)]].concat()
    }
}
