//! With the `sppark` feature, compiles its kernels with nvcc, once for each field.

fn main() {
    println!("cargo:rerun-if-changed=kernels/sppark.cu");
    #[cfg(feature = "sppark")]
    for (name, feature) in
        [("goldilocks", "FEATURE_GOLDILOCKS"), ("babybear", "FEATURE_BABY_BEAR"), ("bn254", "FEATURE_BN254")]
    {
        println!("cargo:rerun-if-env-changed=CUDA_ARCH");
        let variable = |name| std::env::var(name).expect("sppark and blst say where their headers are");
        cc::Build::new()
            .cuda(true)
            .cudart("static")
            .warnings(false)
            .flag(format!("-arch={}", std::env::var("CUDA_ARCH").unwrap_or("native".into())))
            .includes([variable("DEP_SPPARK_ROOT"), variable("DEP_BLST_C_SRC")])
            .define(feature, None)
            // Without this, its BabyBear root is not Plonky3's.
            .define("BABY_BEAR_CANONICAL", None)
            .define("FIELD", name)
            .file("kernels/sppark.cu")
            .compile(&format!("sppark_{name}"));
    }
}
