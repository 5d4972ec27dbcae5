//! A setup on its way to the GPU, and the checks on it.

use ark_bls12_381::Fr;
use ark_ec::AffineRepr;
use futures_util::future::try_join;
use num_bigint::BigUint;
use primeshade_host::curve::configs::bls12_381::{G1Affine, G1Projective, G2Affine};
use primeshade_host::curve::multiplication::linear_combination;
use primeshade_host::curve::points::affine_from_bytes;
use primeshade_host::formats::trusted_setup::{TrustedSetup, bad_setup};
use primeshade_host::kzg::arguments::{Item, g1_point, g2_point};
use primeshade_host::kzg::equations::is_multiple;
use primeshade_host::kzg::{CELL_ELEMENTS, ELEMENTS, G1_NAME, POINT_BYTES};
use primeshade_host::random::random_bytes;
use primeshade_host::{Result, ensure};

use super::Kzg;
use super::domain::{powers, root_of_order, to_values};
use super::points::{BASE_BYTES, G1, Points};
use crate::context::Context;
use crate::curve::{CurveOptions, PointSource};
use crate::field::{Endian, Field, FieldOptions, bit_reversed};
use crate::gpu::Program;
use crate::ntt::Kind;
use crate::polynomial::Operation;
use crate::runner::{Call, Stage};
use crate::task::TaskOptions;

/// For progress reports: the Lagrange points' table, and the check that the setup has one secret.
const TABLE_MILLISECONDS: f64 = 50.0;
/// FK20's table, which is the largest buffer.
const LEAST_BINDING_BYTES: u64 = 2 * ELEMENTS as u64 * BASE_BYTES;

/// Whose setup may be loaded. Whoever knows a setup's secret can forge any proof, and no check on its points can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ceremony {
    /// Only the one from Ethereum's KZG ceremony, which all its networks use.
    #[default]
    Ethereum,
    /// Any setup whose points have one secret, such as one that was made for a test.
    Any,
}

/// Which setups are accepted, and how progress is reported.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    ceremony: Ceremony,
    task: TaskOptions,
}

impl LoadOptions {
    /// Only Ethereum's setup, and no progress reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whose setup may be loaded.
    pub fn ceremony(self, ceremony: Ceremony) -> Self {
        Self { ceremony, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }
}

impl Kzg {
    /// Reads Ethereum's setup from c-kzg's text file or the consensus specs' JSON, and keeps its points on the GPU. Any
    /// other setup is refused.
    pub async fn load(context: &Context, setup: &[u8], task: &TaskOptions) -> Result<Self> {
        Self::load_with(context, setup, &LoadOptions::new().task(task.clone())).await
    }

    /// Like [`Kzg::load`], with options.
    pub async fn load_with(context: &Context, setup: &[u8], options: &LoadOptions) -> Result<Self> {
        Self::load_parsed(context, TrustedSetup::parse(setup)?, options).await
    }

    /// Starts to compile the kernels of a load, and after them those of proofs.
    #[cfg(all(target_arch = "wasm32", feature = "npm"))]
    pub(crate) fn warm_up(context: &Context) -> Result<()> {
        let (g1, field) = Self::algebra(context)?;
        crate::runner::warm_up(&[Self::load_programs(&g1, &field), Self::proof_programs(&g1, &field)].concat());
        Ok(())
    }

    fn algebra(context: &Context) -> Result<(G1, Field)> {
        let binding = context.gpu.limits().binding_bytes();
        ensure!(
            binding >= LEAST_BINDING_BYTES,
            TooLarge,
            "KZG's tables take a binding of {LEAST_BINDING_BYTES} bytes; expected limits that allow more than {binding}"
        );
        let options = FieldOptions::new().endian(Endian::Big).root(root_of_order(2 * ELEMENTS));
        Ok((G1(context.curve(G1_NAME, &CurveOptions::new())?), context.field("bls12_381.fr", &options)?))
    }

    fn load_programs(g1: &G1, field: &Field) -> Vec<Program> {
        let curve = &g1.0;
        let mut programs = vec![g1.program(), curve.membership_program(), curve.decompression_program()];
        programs.extend([field.transform_program(ELEMENTS.ilog2()), curve.compression_program()]);
        programs.extend(field.byte_order_program());
        programs
    }

    /// What blobs' proofs take besides.
    pub(super) fn proof_programs(g1: &G1, field: &Field) -> Vec<Program> {
        vec![g1.transform_program(), field.polynomials(Operation::Divide)]
    }

    pub(crate) async fn load_parsed(context: &Context, setup: TrustedSetup, options: &LoadOptions) -> Result<Self> {
        let LoadOptions { ceremony, task } = options;
        ensure!(
            *ceremony == Ceremony::Any || setup.is_ethereums(),
            InvalidInput,
            "the setup is not Ethereum's, so it is damaged or whoever made it can forge proofs; expected that \
             ceremony's points in their published order, or the option ceremony: 'any' for a test setup"
        );
        let (g1, field) = Self::algebra(context)?;
        // The Lagrange points go after the others, in the order of a blob's elements.
        let mut bytes = setup.g1_monomial.clone();
        for index in 0..ELEMENTS {
            bytes.extend(&setup.g1_lagrange[bit_reversed(index, ELEMENTS) * POINT_BYTES..][..POINT_BYTES]);
        }
        let name_of = &|index: u32| match (index as usize).checked_sub(ELEMENTS) {
            None => Item("the setup's g1_monomial", index as usize).to_string(),
            Some(index) => Item("the setup's g1_lagrange", bit_reversed(index, ELEMENTS)).to_string(),
        };
        let source = PointSource { bytes: &bytes.as_slice(), is_compressed: true, checks_subgroup: true, name_of };
        let mut stages = g1.0.upload_stages(source)?;
        stages.push(Stage::lasting(TABLE_MILLISECONDS).dispatching(Self::load_programs(&g1, &field)));
        let mut call = Call::begin(&context.gpu, stages, task).await?;

        // The host checks G2's few points while the kernels compile.
        task.report("upload", 0.0);
        g1.gpu().queue().send_queued().await;
        let mut g2 = Vec::<G2Affine>::new();
        for (index, bytes) in setup.g2_monomial.chunks(2 * POINT_BYTES).enumerate() {
            g2.push(g2_point(&Item("the setup's g2_monomial", index), bytes)?);
        }
        let monomials = g1.0.upload_in(&mut call, source).await?;
        let [check] = call.next_stages();

        let count = ELEMENTS as u32;
        let lagrange = g1.allocate(count, BASE_BYTES)?;
        g1.fill_table(Points::Affine(&monomials.chunks.buffers[0], count), count, &lagrange, 0)?;
        let (tau, tau_to_the_64) = (g2[1], g2[CELL_ELEMENTS]);
        let kzg = Self { g1, field, monomials, lagrange, tau, tau_to_the_64, tables: Default::default() };
        kzg.check_one_secret(&setup).await?;
        check.report("check", 1.0);
        Ok(kzg)
    }

    /// Points that are each sound can still be out of order, or from two setups. Proofs would then be silently false.
    ///
    /// For a random ρ, the polynomial Σ (ρ·X)^i must have one commitment A by both lists. If those are τ's powers, then
    /// A − 1 = τ·(ρ·A − ρ^4096·τ^4095).
    async fn check_one_secret(&self, setup: &TrustedSetup) -> Result<()> {
        let series = powers(Fr::from(BigUint::from_bytes_le(&random_bytes(16)?)), ELEMENTS + 1);
        let coefficients = self.upload_scalars(&series[..ELEMENTS])?;
        let (values, task) = ([coefficients.transformed(Kind::Forward, &to_values())?], TaskOptions::new());
        let (by_values, by_coefficients) =
            try_join(self.commit(&values), self.monomials.msm_of_resident(coefficients.chunks, 1, &task)).await?;

        let monomial = |index: usize| g1_point(&"a point", &setup.g1_monomial[index * POINT_BYTES..][..POINT_BYTES]);
        let (sum, generator): (G1Affine, _) = (affine_from_bytes(&by_coefficients), G1Affine::generator());
        let [ratio, last] = [series[1], series[ELEMENTS]].map(BigUint::from);
        let lowered = linear_combination(&[(sum.into(), &ratio), ((-monomial(ELEMENTS - 1)?).into(), &last)]);
        let flaw = if !is_multiple(G1Projective::from(sum) + -generator, lowered.into(), self.tau) {
            "a g1_monomial that is not the powers of g2_monomial's secret"
        } else if !is_multiple(monomial(CELL_ELEMENTS)?.into(), generator, self.tau_to_the_64) {
            "a g2_monomial that is not the powers of one secret"
        } else if g1_point(&"a point", &by_values[0])? != sum {
            "a g1_lagrange that does not match its g1_monomial"
        } else {
            return Ok(());
        };
        Err(bad_setup(format_args!("has {flaw}; expected one ceremony's points, in their published order")))
    }
}
