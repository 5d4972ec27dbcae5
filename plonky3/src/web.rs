//! The exports behind `primeshade/plonky3`. The TypeScript layer has checked each argument's type.

use std::rc::Rc;

use js_sys::{Promise, Uint8Array};
use p3_field::PrimeField64;
use p3_field::integers::QuotientMap;
use p3_fri::FriParameters;
use primeshade::stark::scheme::HostMatrix;
use primeshade::web::{RawContext, RawTask};
use primeshade_host::{Result, error};
use wasm_bindgen::prelude::*;

use crate::air_file::AirFile;
use crate::config::{self, with_trees};
use crate::size::Settings;
use crate::verifier::{check_can_hide, may_have_length, verify_bytes};
use crate::{
    DataAir, GpuConfig, GpuField, ProveOptions, Prover, Rows, StarkOptions, baby_bear, goldilocks, koala_bear,
};

/// An AIR and a configuration, both checked.
#[wasm_bindgen]
pub struct RawScheme(Box<dyn AnyScheme>);

#[wasm_bindgen]
impl RawScheme {
    /// `fri` has the parameters in Plonky3's order, with −1 for a default.
    #[wasm_bindgen(constructor)]
    pub fn new(air: &str, is_blake3: bool, is_hiding: bool, binds_air: bool, fri: &[i32]) -> Result<Self> {
        let file = AirFile::parse(air)?;
        macro_rules! in_field {
            ($module:ident) => {
                match (is_blake3, is_hiding) {
                    (false, false) => Scheme::<$module::Poseidon2Config>::boxed,
                    (false, true) => Scheme::<$module::HidingPoseidon2Config>::boxed,
                    (true, false) => Scheme::<$module::Blake3Config>::boxed,
                    (true, true) => Scheme::<$module::HidingBlake3Config>::boxed,
                }
            };
        }
        let boxed = match file.field.as_str() {
            "goldilocks" => in_field!(goldilocks),
            "babybear" => in_field!(baby_bear),
            "koalabear" => in_field!(koala_bear),
            other => {
                return Err(error!(
                    InvalidInput,
                    "the AIR's field is {other:.40}; expected goldilocks, babybear or koalabear"
                ));
            }
        };
        boxed(file, parameters(is_hiding, fri), StarkOptions::new().bind_air(binds_air)).map(Self)
    }

    pub fn modulus(&self) -> u64 {
        self.0.modulus()
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawProver>")]
    pub fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise {
        self.0.load(context, task)
    }

    /// With no `rows`, any height passes.
    pub fn verify(&self, proof: &Uint8Array, public_values: &[u64], rows: Option<usize>) -> Result<bool> {
        self.0.verify(proof, public_values, rows.map_or(Rows::Any, Rows::Exactly))
    }
}

#[wasm_bindgen]
pub struct RawProver(Rc<dyn AnyProver>);

#[wasm_bindgen]
impl RawProver {
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array<ArrayBuffer>>")]
    pub fn prove(&self, trace: Uint8Array, public_values: &[u64], verify: bool, task: &mut RawTask) -> Promise {
        self.0.clone().start(trace, public_values, ProveOptions::new().verify(verify), task)
    }
}

fn parameters(is_hiding: bool, given: &[i32]) -> FriParameters<()> {
    let mut fri = if is_hiding { FriParameters::new_benchmark_zk(()) } else { FriParameters::new_benchmark(()) };
    let fields = [
        &mut fri.log_blowup,
        &mut fri.log_final_poly_len,
        &mut fri.max_log_arity,
        &mut fri.num_queries,
        &mut fri.batch_proof_of_work_bits,
        &mut fri.commit_proof_of_work_bits,
        &mut fri.query_proof_of_work_bits,
    ];
    for (field, &value) in fields.into_iter().zip(given) {
        *field = value.try_into().unwrap_or(*field);
    }
    fri
}

fn elements<F: GpuField>(values: &[u64]) -> Vec<F> {
    values.iter().map(|&value| QuotientMap::from_int(value)).collect()
}

struct Scheme<SC: GpuConfig> {
    air: DataAir<SC::Val>,
    fri: FriParameters<()>,
    options: StarkOptions,
}

impl<SC: GpuConfig + 'static> Scheme<SC> {
    fn boxed(file: AirFile, fri: FriParameters<()>, options: StarkOptions) -> Result<Box<dyn AnyScheme>> {
        let air = DataAir::of_file(file)?;
        config::check(&fri)?;
        check_can_hide::<SC>(&air)?;
        Ok(Box::new(Self { air, fri, options }))
    }
}

/// A [`Scheme`] of any configuration.
trait AnyScheme {
    fn modulus(&self) -> u64;
    fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise;
    fn verify(&self, proof: &Uint8Array, public_values: &[u64], rows: Rows) -> Result<bool>;
}

impl<SC: GpuConfig + 'static> AnyScheme for Scheme<SC> {
    fn modulus(&self) -> u64 {
        SC::Val::ORDER_U64
    }

    fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise {
        let (context, air, fri, options) =
            (context.0.clone(), self.air.clone(), with_trees(&self.fri, ()), self.options);
        task.run(async move |task| {
            Ok(RawProver(Rc::new(Prover::<SC>::load(&context, air, &fri, options, &task).await?)))
        })
    }

    fn verify(&self, proof: &Uint8Array, public_values: &[u64], rows: Rows) -> Result<bool> {
        let Self { air, fri, options } = self;
        // Wasm memory never shrinks, so a proof that is too long is not even copied there.
        Ok(may_have_length(air, fri, Settings::of::<SC>(), rows, proof.length().into())?
            && verify_bytes::<SC>(air, fri, *options, &proof.to_vec(), &elements(public_values), rows)?)
    }
}

/// A [`Prover`] of any configuration.
trait AnyProver {
    fn start(
        self: Rc<Self>,
        trace: Uint8Array,
        public_values: &[u64],
        options: ProveOptions,
        task: &mut RawTask,
    ) -> Promise;
}

impl<SC: GpuConfig + 'static> AnyProver for Prover<SC> {
    fn start(
        self: Rc<Self>,
        trace: Uint8Array,
        public_values: &[u64],
        options: ProveOptions,
        task: &mut RawTask,
    ) -> Promise {
        let (trace, public_values) = (HostMatrix::of_array(trace, self.columns()), elements(public_values));
        task.run(async move |task| {
            let proof = self.prove_table(&trace, &public_values, &options.task(task)).await?;
            Ok(Uint8Array::from(postcard::to_allocvec(&proof).expect("a Vec takes any proof").as_slice()))
        })
    }
}
