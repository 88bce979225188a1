//! Compiles the tests' kernels.

#[path = "generated/program.rs"]
mod program;
#[path = "generated/source.rs"]
mod source;

use hipshim_build::Build;
use std::path::PathBuf;

const CPU: [&str; 2] = ["cpu:wave64", "cpu:wave32"];

const CANDLE: [&str; 6] = ["quantized", "cast", "conv", "indexing", "reduce", "sort"];

fn main() -> std::io::Result<()> {
    let kernels = |files: &[&str]| {
        Build::new().files(files.iter().map(|file| format!("kernels/{file}"))).clone()
    };
    kernels(&["ldg.cu", "ldg.hip"]).compile("ldg");
    kernels(&["language.cu", "language.hip"]).compile("language");
    kernels(&["bindings.cu", "more_bindings.cu"])
        .map_type("Mapped", "crate::bindings::OwnStruct")
        .compile("bindings");
    kernels(&["shapes.cu"]).compile("shapes");
    kernels(&["montgomery.cu"]).compile("montgomery");
    kernels(&["launchers.cu"]).host_code(true).compile("launchers");
    Build::new()
        .file("programs/runtime.cu")
        .flag("--extended-lambda")
        .host_code(true)
        .bindings(false)
        .compile("runtime");
    kernels(&["textures.cu"]).compile("textures");
    kernels(&["references.cu"]).compile("references");
    kernels(&["faults.cu", "faults.hip"]).targets(CPU).checked(true).compile("faults");
    Build::new().dir("kernels/linked").rdc(true).compile("linked");
    Build::new().dir("kernels/probes").bindings(false).checked(false).compile("probes");

    println!("cargo::rerun-if-env-changed=HIPSHIM_CORPUS");
    let mut pycuda = kernels(&["references.cu"]);
    if let Ok(root) = std::env::var("HIPSHIM_CORPUS") {
        let all = std::env::var("DEP_HIPSHIM_TARGETS").unwrap_or_default();
        pycuda.targets(all.split(',').filter(|target| !target.contains('_')));
        pycuda.include(format!("{root}/pycuda/pycuda/cuda")).define("WITH_PYCUDA", None);
    }
    pycuda.define("__CUDACC_VER_MAJOR__", "11").compile("pycuda");
    let corpus = match std::env::var("HIPSHIM_CORPUS") {
        Ok(root) => CANDLE.map(|module| format!("{root}/candle-kernels/src/{module}.cu")).to_vec(),
        // Its tests are then skipped, but they still name an image.
        Err(_) => vec!["kernels/more_bindings.cu".into()],
    };
    // It takes minutes to compile for the CPU, so one wave size must do.
    let targets =
        std::env::var("DEP_HIPSHIM_TARGETS").unwrap_or_default().replace("cpu:wave32", "");
    Build::new()
        .files(corpus)
        .targets([targets])
        .nvcc_flag("--expt-relaxed-constexpr")
        .bindings(false)
        .checked(false)
        .compile("corpus");

    let generated =
        PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join("generated");
    std::fs::create_dir_all(&generated)?;
    for seeds in program::SEEDS.collect::<Vec<_>>().chunks(12) {
        std::fs::write(generated.join(format!("{}.cu", seeds[0])), source::of_seeds(seeds))?;
    }
    let files = program::SEEDS.step_by(12).map(|first| generated.join(format!("{first}.cu")));
    Build::new().files(files).bindings(false).compile("generated");
    Ok(())
}
