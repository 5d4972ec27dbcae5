//! The exports behind `primeshade/plonky3`. The TypeScript layer has checked each argument's type.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::{BigUint64Array, Promise, Uint8Array};
use p3_field::PrimeField64;
use p3_fri::FriParameters;
use primeshade::stark::scheme::HostMatrix;
use primeshade::web::{RawContext, RawTask};
use primeshade_host::{Result, error};
use wasm_bindgen::prelude::*;

use crate::air_file::AirFile;
use crate::checker::Checker;
use crate::engine::Engine;
use crate::field::elements;
use crate::settings::Protocol;
use crate::statement::about_table;
use crate::{
    DataAir, GpuConfig, GpuField, ProveOptions, Rows, StarkOptions, TableAir, baby_bear, goldilocks, koala_bear,
};

/// AIRs and a configuration, both checked.
#[wasm_bindgen]
pub struct RawScheme(Box<dyn AnyScheme>);

#[wasm_bindgen]
impl RawScheme {
    /// There is at least one AIR. `fri` has the parameters in Plonky3's order, with −1 for a default.
    #[wasm_bindgen(constructor)]
    pub fn new(
        airs: Vec<String>,
        is_batch: bool,
        is_blake3: bool,
        is_hiding: bool,
        binds_air: bool,
        fri: &[i32],
    ) -> Result<Self> {
        let protocol = if is_batch { Protocol::Batch } else { Protocol::Uni };
        let files =
            airs.into_iter().enumerate().map(|(table, text)| about_table(protocol, table, AirFile::parse(&text)));
        let files = files.collect::<Result<Vec<_>>>()?;
        macro_rules! in_field {
            ($module:ident) => {
                match (is_blake3, is_hiding) {
                    (false, false) => boxed::<$module::Poseidon2Config>,
                    (false, true) => boxed::<$module::HidingPoseidon2Config>,
                    (true, false) => boxed::<$module::Blake3Config>,
                    (true, true) => boxed::<$module::HidingBlake3Config>,
                }
            };
        }
        let boxed = match files[0].field.as_str() {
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
        boxed(protocol, files, &parameters(is_hiding, fri), StarkOptions::new().bind_air(binds_air)).map(Self)
    }

    pub fn modulus(&self) -> u64 {
        self.0.modulus()
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawProver>")]
    pub fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise {
        self.0.load(context, task)
    }

    /// Commits to any preprocessed columns, which `verify` would otherwise do when it first needs them.
    pub fn prepare(&self) -> Result<()> {
        self.0.prepare()
    }

    /// A negative count of rows lets any height pass.
    pub fn verify(&self, proof: &Uint8Array, public_values: Vec<BigUint64Array>, rows: &[f64]) -> Result<bool> {
        let rows = rows.iter().map(|&rows| if rows < 0.0 { Rows::Any } else { Rows::Exactly(rows as usize) });
        self.0.verify(proof, &public_values, &rows.collect::<Vec<_>>())
    }
}

#[wasm_bindgen]
pub struct RawProver(Rc<dyn AnyProver>);

#[wasm_bindgen]
impl RawProver {
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array<ArrayBuffer>>")]
    pub fn prove(
        &self,
        traces: Vec<Uint8Array>,
        public_values: Vec<BigUint64Array>,
        verify: bool,
        task: &mut RawTask,
    ) -> Promise {
        self.0.clone().start(traces, &public_values, ProveOptions::new().verify(verify), task)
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

fn lists<F: GpuField>(public_values: &[BigUint64Array]) -> Vec<Vec<F>> {
    public_values.iter().map(|values| elements(&values.to_vec())).collect()
}

fn tables<F: GpuField>(protocol: Protocol, files: Vec<AirFile>) -> Result<Vec<TableAir<F>>> {
    let checked = |(table, file)| about_table(protocol, table, DataAir::of_file(file).map(TableAir));
    files.into_iter().enumerate().map(checked).collect()
}

fn boxed<SC: GpuConfig + 'static>(
    protocol: Protocol,
    files: Vec<AirFile>,
    fri: &FriParameters<()>,
    options: StarkOptions,
) -> Result<Box<dyn AnyScheme>> {
    Ok(Box::new(Arc::new(Checker::<SC>::new(protocol, tables(protocol, files)?, fri, options)?)))
}

/// A [`Checker`] of any configuration.
trait AnyScheme {
    fn modulus(&self) -> u64;
    fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise;
    fn prepare(&self) -> Result<()>;
    fn verify(&self, proof: &Uint8Array, public_values: &[BigUint64Array], rows: &[Rows]) -> Result<bool>;
}

impl<SC: GpuConfig + 'static> AnyScheme for Arc<Checker<SC>> {
    fn modulus(&self) -> u64 {
        SC::Val::ORDER_U64
    }

    fn load(&self, context: &RawContext, task: &mut RawTask) -> Promise {
        let (context, checker) = (context.0.clone(), self.clone());
        task.run(async move |task| Ok(RawProver(Rc::new(Engine::load(&context, checker, &task).await?))))
    }

    fn prepare(&self) -> Result<()> {
        Checker::prepare(self)
    }

    fn verify(&self, proof: &Uint8Array, public_values: &[BigUint64Array], rows: &[Rows]) -> Result<bool> {
        // Wasm memory never shrinks, so a proof that is too long is not even copied there.
        Ok(self.statement.may_have_length(rows, proof.length().into())?
            && self.verify_bytes(&proof.to_vec(), &lists(public_values), rows)?)
    }
}

/// An [`Engine`] of any configuration.
trait AnyProver {
    fn start(
        self: Rc<Self>,
        traces: Vec<Uint8Array>,
        public_values: &[BigUint64Array],
        options: ProveOptions,
        task: &mut RawTask,
    ) -> Promise;
}

impl<SC: GpuConfig + 'static> AnyProver for Engine<SC> {
    fn start(
        self: Rc<Self>,
        traces: Vec<Uint8Array>,
        public_values: &[BigUint64Array],
        options: ProveOptions,
        task: &mut RawTask,
    ) -> Promise {
        let columns = self.columns(traces.len());
        let matrix = |(trace, columns)| HostMatrix::of_array(trace, columns);
        let traces = columns.map(|columns| Vec::from_iter(traces.into_iter().zip(columns).map(matrix)));
        let public_values = lists(public_values);
        task.run(async move |task| {
            let proof = self.prove(&traces?, &public_values, &options.task(task)).await?;
            Ok(Uint8Array::from(proof.to_bytes().as_slice()))
        })
    }
}
