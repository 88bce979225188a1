//! Other people's kernels, unedited. `ci/fetch-corpus` unpacks them.

use hipshim_build::Build;
use std::path::{Path, PathBuf};

/// The kernels of each target in a build's Rust file, and how many of them the CPU device refused.
fn count(rust: &Path) -> (Vec<usize>, usize) {
    let text = std::fs::read_to_string(rust).unwrap();
    let (mut counts, mut targets) = (Vec::new(), Vec::new());
    for code in text.split("Code { target: ").skip(1) {
        let target = code.split(',').next().unwrap();
        if !targets.contains(&target) {
            targets.push(target);
            counts.push(0);
        }
        counts[targets.iter().position(|it| *it == target).unwrap()] +=
            code.matches("refusal: ").count();
    }
    (counts, text.matches("refusal: Some").count())
}

fn check(name: &str, build: &mut Build, files: usize) {
    let targets = "compute_89,gfx90a,gfx942,gfx1100,cpu";
    build
        .targets([targets])
        .bindings(false)
        .checked(false)
        .out_dir(Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus"));
    let rust = build.try_compile(name).unwrap_or_else(|error| panic!("{error}"));
    let (counts, refused) = count(&rust);
    println!(
        "{name}: {files} files; kernels for {targets}: {counts:?}; refused for the CPU: {refused}"
    );
    assert_eq!(
        (crate::embedded(&rust).len(), &counts, refused),
        (5 * files, &vec![counts[0]; 5], 0)
    );
}

#[test]
#[ignore = "ci/corpus runs it: it takes minutes, and needs nvcc and a ROCm with gfx942"]
fn every_kernel_that_nvcc_emits_builds_for_amd_and_the_cpu() {
    let corpus =
        PathBuf::from(std::env::var_os("HIPSHIM_CORPUS").expect("HIPSHIM_CORPUS is not set"));
    let modules =
        "affine binary cast conv fill indexing quantized reduce sort ternary unary".split(' ');
    let candle = modules.map(|module| corpus.join(format!("candle-kernels/src/{module}.cu")));
    check("candle", Build::new().files(candle).nvcc_flag("--expt-relaxed-constexpr"), 11);
    check(
        "dfdx",
        Build::new()
            .dir(corpus.join("dfdx/src"))
            .include(corpus.join("dfdx/src/tensor_ops/utilities")),
        49,
    );
}
