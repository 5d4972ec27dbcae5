//! Every shader validates in naga and translates for every platform, with no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use num_bigint::BigUint;

use crate::field::{self, Prime, field_preludes, modulus_named, storage_prelude};
use crate::gpu::{Kernel, Limits, Prelude};
use crate::ntt::Engine;

fn translates(prelude: &Prelude, kernel: &Kernel) {
    let (name, source) = (kernel.name, prelude.complete(kernel));
    let module =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(&source)));
    let validity = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = validity.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
    host_reads_the_same_interface(&module, kernel);

    // naga would let such a variable keep its value from one turn of a loop to the next.
    let is_uninitialised = |line: &&str| line.trim().starts_with("var ") && !line.contains('=');
    assert_eq!(source.lines().find(is_uninitialised), None, "{name}");

    let metal = msl::Options { lang_version: (2, 3), ..Default::default() };
    msl::write_string(&module, &info, &metal, &Default::default()).expect(name);
    let (options, pipeline) = (hlsl::Options::default(), Default::default());
    hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None).expect(name);
    spv::write_vec(&module, &info, &Default::default(), None).expect(name);
}

fn host_reads_the_same_interface(module: &naga::Module, kernel: &Kernel) {
    let mut globals: Vec<_> =
        module.global_variables.iter().filter_map(|(_, v)| Some((v.binding?.binding, v))).collect();
    globals.sort_by_key(|(binding, _)| *binding);
    assert!(globals.iter().map(|(binding, _)| *binding).eq(0..globals.len() as u32), "{}", kernel.name);

    let naga::TypeInner::Struct { members, span } = &module.types[globals[0].1.ty].inner else { panic!("no Params") };
    let params: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize / 4)).collect();
    let is_writable = |space| space != naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
    let bindings: Vec<_> =
        globals[1..].iter().map(|(_, v)| (v.name.as_deref().unwrap(), is_writable(v.space))).collect();
    assert_eq!((&kernel.interface().params, &kernel.interface().bindings), (&params, &bindings), "{}", kernel.name);
    assert!(params[0].0 == "first_group" && *span <= 256 && bindings.len() <= 4, "{}", kernel.name);
}

/// One prime for each shape of generated code: Goldilocks, 1 and 3 words, and both reductions.
fn primes() -> Vec<Prime> {
    let named = ["goldilocks", "bn254.fr", "bls12_381.fp"].map(|name| modulus_named(name).unwrap());
    let others = [0x7800_0001u128, (1 << 89) - 1].map(BigUint::from);
    named.into_iter().chain(others).map(|modulus| Prime::new(modulus).unwrap()).collect()
}

#[test]
fn field_shaders_translate() {
    for prime in primes() {
        field::LAYOUT_KERNELS.iter().for_each(|kernel| translates(&storage_prelude(prime.words, 128), kernel));
        for prelude in field_preludes(&prime, 128, false) {
            field::ELEMENTWISE_KERNELS.iter().for_each(|kernel| translates(&prelude, kernel));
        }
    }
}

#[test]
fn transform_shaders_translate() {
    for prime in primes() {
        for log_rows in if prime.is_goldilocks() { &[0, 20][..] } else { &[20] } {
            let engine = Engine::new(&prime, *log_rows, &Limits::baseline());
            for prelude in engine.preludes(&prime, 128, false) {
                engine.kernels().iter().for_each(|kernel| translates(&prelude, kernel));
            }
        }
    }
}

#[test]
fn bytewise_shaders_translate() {
    for bits in [8u32, 256, 521, 2048] {
        let prelude = crate::bytewise::prelude(&((BigUint::from(1u32) << bits) - 1u32), 128);
        crate::bytewise::KERNELS.iter().for_each(|kernel| translates(&prelude, kernel));
    }
}

#[test]
fn curve_shaders_translate() {
    for record in &crate::curve::RECORDS {
        let base = Prime::new(modulus_named(record.base_field).unwrap()).unwrap();
        for prelude in record.preludes(&base, &modulus_named(record.scalar_field).unwrap(), 128, false) {
            crate::msm::KERNELS.iter().for_each(|kernel| translates(&prelude, kernel));
        }
    }
}

#[test]
fn prover_shaders_translate() {
    let [goldilocks, bn254] = ["goldilocks", "bn254.fr"].map(|name| Prime::new(modulus_named(name).unwrap()).unwrap());
    for prelude in field_preludes(&bn254, 128, false) {
        crate::groth16::constraints::KERNELS.iter().for_each(|kernel| translates(&prelude, kernel));
    }
    for hash in [crate::stark::Hash::Poseidon2, crate::stark::Hash::Blake3] {
        crate::stark::tree::KERNELS.iter().for_each(|kernel| translates(&hash.prelude(&goldilocks, 128), kernel));
    }
}
