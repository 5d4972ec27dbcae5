//! The entry point: one device, and the fields that run on it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use num_bigint::BigUint;
use primeshade_host::{Error, Result, ensure};

use crate::bytewise::Bytewise;
use crate::curve::{Curve, CurveOptions};
use crate::field::{Field, FieldOptions, Prime, modulus_named};
use crate::gpu::{Device, Diagnostic, Gpu, Info, PowerPreference, lock};

/// Which GPU a context uses, and how much of it.
#[derive(Clone, Debug, Default)]
pub struct ContextOptions {
    power_preference: PowerPreference,
    limits: Vec<(String, u64)>,
    memory_budget: Option<u64>,
}

impl ContextOptions {
    /// The fastest GPU, with its best limits. It has no memory budget, unless it is a phone's or a tablet's.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets which GPU to prefer on a machine with several.
    pub fn power_preference(self, power_preference: PowerPreference) -> Self {
        Self { power_preference, ..self }
    }

    /// Lowers one of the [`Limits`](crate::Limits) by its WebGPU name, such as `maxStorageBufferBindingSize`.
    pub fn limit(mut self, name: &str, value: u64) -> Self {
        self.limits.push((name.into(), value));
        self
    }

    /// Sets the most bytes of GPU memory that data, scratch and tables may take together. `u64::MAX` means no budget.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }
}

/// A GPU device with its memory and compiled kernels. Clones share them, and calls may overlap freely.
#[derive(Clone)]
pub struct Context {
    pub(crate) gpu: Gpu,
    primes: Arc<Mutex<HashMap<BigUint, Arc<Prime>>>>,
}

impl Context {
    /// Opens a device.
    pub async fn new(options: &ContextOptions) -> Result<Self> {
        Self::on_device(Device::open(options.power_preference).await?, options)
    }

    pub(crate) fn on_device(mut device: Device, options: &ContextOptions) -> Result<Self> {
        for (name, value) in &options.limits {
            device.info.limits.lower(name, *value)?;
        }
        if let Some(budget) = options.memory_budget {
            ensure!(budget > 0, InvalidInput, "memoryBudget is 0; expected a positive count of bytes");
            device.info.memory_budget = (budget < u64::MAX).then_some(budget);
        }
        Ok(Self { gpu: Gpu::new(device), primes: Arc::default() })
    }

    /// The adapter, and the limits and the memory budget in force.
    pub fn info(&self) -> &Info {
        self.gpu.info()
    }

    /// The self-tests that have finished so far, in order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.gpu.diagnostics()
    }

    /// Resolves with the error that ends the device: [`DeviceLost`](crate::ErrorCode::DeviceLost), or
    /// [`Disposed`](crate::ErrorCode::Disposed) once the context is disposed or dropped with all that it made.
    pub fn lost(&self) -> impl Future<Output = Error> + Send + use<> {
        self.gpu.lost()
    }

    /// The bytes of GPU memory that hold data, cached tables, and the scratch of calls in progress.
    pub fn memory_used(&self) -> u64 {
        self.gpu.check().map_or(0, |()| self.gpu.memory().used())
    }

    /// Waits for all queued work, and fails with the first fault that no call has reported.
    pub async fn sync(&self) -> Result<()> {
        self.gpu.sync().await
    }

    /// Frees the device now, without waiting for the last handle to drop. Later calls fail.
    pub fn dispose(&self) {
        self.gpu.dispose();
    }

    /// The field `goldilocks`, `babybear` or `koalabear`, or the `.fp` or `.fr` of `bn254`, `bls12_381`, `bls12_377`, `secp256k1` or `pallas`.
    pub fn field(&self, name: &str, options: &FieldOptions) -> Result<Field> {
        self.prime_field(&modulus_named(name)?, options)
    }

    /// The field of any odd prime of up to 384 bits.
    pub fn prime_field(&self, modulus: &BigUint, options: &FieldOptions) -> Result<Field> {
        self.gpu.check()?;
        let mut primes = lock(&self.primes);
        if !primes.contains_key(modulus) {
            primes.insert(modulus.clone(), Arc::new(Prime::new(modulus.clone())?));
        }
        Field::new(self.gpu.clone(), primes[modulus].clone(), options)
    }

    /// The curve `bn254.g1`, `bn254.g2`, `bls12_381.g1`, `bls12_381.g2`, `bls12_377.g1`, `secp256k1`, `pallas`, `vesta`
    /// or `grumpkin`.
    pub fn curve(&self, name: &str, options: &CurveOptions) -> Result<Curve> {
        Curve::new(name, options, |name, options| self.field(name, options))
    }

    /// Radix-2^8 arithmetic for an odd modulus of up to 2048 bits, or by default for secp256k1's p.
    pub fn bytewise(&self, modulus: Option<&BigUint>) -> Result<Bytewise> {
        self.gpu.check()?;
        Bytewise::new(self.gpu.clone(), modulus.cloned().map_or_else(|| modulus_named("secp256k1.fp"), Ok)?)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Context").field(self.info()).finish()
    }
}
