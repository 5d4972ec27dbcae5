//! Every shader validates in naga, translates for every platform and avoids the known traps, with no GPU.

mod traps;

use std::collections::BTreeSet;
use std::sync::Arc;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use num_bigint::BigUint;

use crate::field::{self, Arithmetic, Prime, modulus_named};
use crate::gpu::kernels::gpu::{CHECKSUM, PROBE};
use crate::gpu::{Family, Kernel, Limits, Prelude, Profile, Target, kernels};
use crate::ntt::Engine;
use crate::stark::{self, Hash};
use crate::{BytewiseOperation, bytewise, curve, groth16, kzg, msm, polynomial};

fn validated(name: &str, source: &str) -> (naga::Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
    let validity = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let info = validity.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    (module, info)
}

fn check(prelude: &Prelude, kernel: &Kernel, limits: &Limits) {
    let (name, source) = (kernel.name, prelude.complete(kernel));
    let (module, info) = validated(name, &source);
    host_reads_the_same_interface(&module, prelude, kernel);
    assert_eq!(traps::find(&source, &module, &info), [""; 0], "{name}");

    let workgroup = module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::WorkGroup);
    let bytes: u32 = workgroup.map(|(_, v)| module.types[v.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum();
    assert!(u64::from(bytes) <= limits.max_compute_workgroup_storage_size, "{name} takes {bytes} bytes");

    let metal = msl::Options { lang_version: (2, 3), ..Default::default() };
    msl::write_string(&module, &info, &metal, &Default::default()).expect(name);
    let (options, pipeline) = (hlsl::Options::default(), Default::default());
    hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None).expect(name);
    spv::write_vec(&module, &info, &Default::default(), None).expect(name);
}

fn host_reads_the_same_interface(module: &naga::Module, prelude: &Prelude, kernel: &Kernel) {
    let mut globals: Vec<_> =
        module.global_variables.iter().filter_map(|(_, v)| Some((v.binding?.binding, v))).collect();
    globals.sort_by_key(|(binding, _)| *binding);
    globals.truncate(globals.len() - prelude.tables.len());
    assert!(prelude.tables.iter().all(|words| words.len() % 4 == 0 && words.len() <= 128), "{}", kernel.name);
    assert!(globals.iter().map(|(binding, _)| *binding).eq(0..globals.len() as u32), "{}", kernel.name);

    let naga::TypeInner::Struct { members, span } = &module.types[globals[0].1.ty].inner else { panic!("no Params") };
    let params = members[1..].iter().map(|member| {
        let (start, size) = (member.offset as usize, module.types[member.ty].inner.size(module.to_ctx()) as usize);
        (member.name.as_deref().unwrap(), start / 4..(start + size) / 4)
    });
    let bindings = globals[1..].iter().map(|(_, global)| {
        let is_writable = global.space != naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        (global.name.as_deref().unwrap(), is_writable)
    });
    let (names, writes): (Vec<_>, Vec<_>) = bindings.unzip();
    assert_eq!(kernel.parameters, params.collect::<Vec<_>>(), "{}", kernel.name);
    assert_eq!((kernel.bindings, kernel.writes), (&names[..], &writes[..]), "{}", kernel.name);
    assert!(members[0].name.as_deref() == Some("first_group") && *span <= 256 && globals.len() <= 5, "{}", kernel.name);
}

/// One prime for each shape of generated code: both small ones, wide ones of 1 and 3 words, and both reductions.
fn primes() -> Vec<Arc<Prime>> {
    let named = ["babybear", "goldilocks", "bn254.fr", "bls12_381.fp"].map(|name| modulus_named(name).unwrap());
    let others = [0xc000_0001u128, (1 << 89) - 1].map(BigUint::from);
    named.into_iter().chain(others).map(|modulus| Prime::new(modulus).unwrap().into()).collect()
}

/// Every family of kernels, with each key that gives it another shape.
fn families(limits: &Limits) -> Vec<Box<dyn Family>> {
    let named = |name| Arc::new(Prime::new(modulus_named(name).unwrap()).unwrap());
    let mut families: Vec<Box<dyn Family>> = vec![
        Box::new(groth16::constraints::Evaluation(named("bn254.fr"))),
        Box::new(bytewise::kernels::Compaction),
        Box::new(msm::sort::Sorting),
    ];
    for prime in primes() {
        for movement in [field::Movement::SwapBytes, field::Movement::Columns] {
            families.push(Box::new(field::Layout { prime: prime.clone(), movement }));
        }
        families.push(Box::new(field::SquareRoots(prime.clone())));
        for degree in [1].into_iter().chain(prime.extension.map(|extension| extension.degree)) {
            let arithmetic = Arithmetic { prime: prime.clone(), degree };
            for operations in field::Operations::of(degree) {
                families.push(Box::new(field::Elementwise { arithmetic: arithmetic.clone(), operations }));
            }
            for pattern in [field::Pattern::Strided, field::Pattern::BitReversed, field::Pattern::Constant] {
                families.push(Box::new(field::Rearrangement { arithmetic: arithmetic.clone(), pattern }));
            }
            use polynomial::Operation::*;
            let operations = [Sum, Evaluate, Dot, PrefixSum, PrefixProduct, Divide, Series];
            for operation in operations.into_iter().chain((degree > 1).then_some(ScaledDot)) {
                families.push(Box::new(polynomial::Polynomials { arithmetic: arithmetic.clone(), operation }));
            }
        }
        for log_rows in if prime.representation.radix_16_twiddle_bytes().is_some() { &[0, 20][..] } else { &[20] } {
            families.push(Box::new(Engine::new(&prime, *log_rows, limits).family(&prime)));
        }
    }
    for modulus in [8u32, 256, 384, 521, 2048].map(|bits| (BigUint::from(1u32) << bits) - 1u32) {
        for operation in BytewiseOperation::ALL {
            families.push(Box::new(bytewise::kernels::Arithmetic { modulus: modulus.clone(), operation }));
        }
    }
    // These differ from BN254's G1 only in their constants.
    let lookalikes = ["pallas", "vesta", "grumpkin"];
    for record in primeshade_host::curve::record::RECORDS.iter().filter(|record| !lookalikes.contains(&record.name)) {
        let (base, scalar) = (named(record.base_field), named(record.scalar_field));
        let key = curve::CurveKey { record, base, scalar };
        families.push(Box::new(curve::import::Import(key.clone())));
        families.push(Box::new(curve::ladder::PointArithmetic(key.clone())));
        families.push(Box::new(curve::compression::Compression(key.clone())));
        families.push(Box::new(curve::compression::Decompression(key.clone())));
        families.push(Box::new(curve::single_base::SingleBase(key.clone())));
        if record.subgroup_test.is_some() {
            families.push(Box::new(curve::membership::SubgroupChecks(key.clone())));
        }
        if record.degree() == 1 {
            families.push(Box::new(msm::pairs::PairSums(key.clone())));
        }
        if record.degree() == 2 {
            let g1 = primeshade_host::curve::record::Record::named(&record.name.replace("g2", "g1")).unwrap();
            families
                .push(Box::new(curve::unpack::Unpacking([curve::CurveKey { record: g1, ..key.clone() }, key.clone()])));
        }
        if record.name == "bls12_381.g1" {
            families.push(Box::new(kzg::points::ShiftedCopies(key.clone())));
            families.push(Box::new(kzg::transform::PointTransforms(key.clone())));
        }
        families.push(Box::new(msm::buckets::BucketSums(key)));
    }
    for name in ["goldilocks", "babybear", "koalabear"] {
        families.push(Box::new(stark::opening::Openings(named(name))));
        families.push(Box::new(stark::scheme::machine::Interpreting(named(name))));
        families.push(Box::new(stark::scheme::fractions::Dividing(named(name))));
        families.push(Box::new(stark::scheme::fri::DeepFri(named(name))));
        families.push(Box::new(stark::scheme::masks::Masking(named(name))));
        for hash in [Hash::Poseidon2, Hash::Blake3] {
            let hashing = || stark::hash::Hashing { hash, prime: named(name) };
            families.push(Box::new(hashing()));
            families.push(Box::new(stark::scheme::grind::Grinding(hashing())));
        }
    }
    families
}

fn check_all(limits: Limits, profile: Profile) {
    check(&Prelude::new(1), &CHECKSUM, &limits);
    check(&Prelude::new(limits.workgroup_size()), &PROBE, &limits);
    for family in families(&limits) {
        for prelude in family.preludes(Target { limits, software: false, profile }) {
            family.kernels().iter().for_each(|kernel| check(&prelude, kernel, &limits));
        }
    }
}

#[test]
fn every_shader_is_sound_under_default_limits() {
    check_all(Limits::baseline(), Profile::Multiplies24Bits);
}

#[test]
fn every_shader_is_sound_with_the_least_workgroup_memory_and_the_other_profile() {
    check_all(Limits { max_compute_workgroup_storage_size: 4096, ..Limits::baseline() }, Profile::Multiplies32Bits);
}

#[test]
fn those_tests_have_every_kernel() {
    let kernels =
        families(&Limits::baseline()).into_iter().flat_map(|family| family.kernels()).chain([&CHECKSUM, &PROBE]);
    let names = |kernel: &Kernel| kernel.name;
    assert_eq!(BTreeSet::from_iter(kernels.map(names)), kernels::ALL.iter().copied().map(names).collect());
}
