//! The command, as a user runs it.

use std::path::Path;
use std::process::Command;

/// Whether it succeeded, and all that it printed.
fn run(folder: &Path, arguments: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hipshim"));
    let output = command
        .current_dir(folder)
        .args(arguments)
        .env_remove("HIPSHIM_ARCH")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn folder_with_kernel() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("k.cu"),
        "extern \"C\" __global__ void NAME(const float3* x, float* y) { *y = __ldg(x).z; }\n",
    )
    .unwrap();
    folder
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn doctor_reports_a_working_toolchain_without_noise() {
    let (is_well, report) = run(Path::new("."), &["doctor"], &[]);
    assert!(
        is_well && report.contains("HIP version") && report.contains("a CUDA kernel builds"),
        "{report}"
    );
    assert!(!report.contains("Traceback"), "{report}");
}

#[test]
fn doctor_names_what_is_missing_and_the_fix() {
    let (is_well, report) = run(Path::new("."), &["doctor"], &[("HIPCC", "/nowhere/hipcc")]);
    assert!(
        !is_well
            && report.contains("HIPCC is `/nowhere/hipcc`")
            && report.contains("apt install hipcc"),
        "{report}"
    );
}

#[test]
fn hip_path_comes_before_the_search_path() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/false", root.path().join("bin/hipcc")).unwrap();
    for variable in ["HIP_PATH", "ROCM_PATH"] {
        let (_, report) = run(
            Path::new("."),
            &["doctor"],
            &[("HIPCC", ""), ("HIP_PATH", ""), (variable, root.path().to_str().unwrap())],
        );
        assert!(
            report.contains(&format!("{}/bin/hipcc does not work", root.path().display())),
            "{report}"
        );
    }
}

#[test]
fn genco_writes_a_bundle_of_exactly_the_named_targets() {
    let folder = folder_with_kernel();
    let arguments = [
        "cc",
        "--offload-arch=gfx90a",
        "--offload-arch=gfx906",
        "--genco",
        "-DNAME=third",
        "k.cu",
        "-o",
        "a $b.co",
    ];
    assert_eq!(run(folder.path(), &arguments, &[]), (true, String::new()));
    let bundle = std::fs::read(folder.path().join("a $b.co")).unwrap();
    assert!(bundle.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") && contains(&bundle, "third.kd"));
    assert!(
        contains(&bundle, "hipv4-amdgcn-amd-amdhsa--gfx90a")
            && contains(&bundle, "hipv4-amdgcn-amd-amdhsa--gfx906")
    );

    assert_eq!(
        run(folder.path(), &["cc", "--genco", "k.cu"], &[("HIPSHIM_ARCH", "gfx1030,cpu")]),
        (true, String::new())
    );
    let bundle = std::fs::read(folder.path().join("k.co")).unwrap();
    assert!(contains(&bundle, "--gfx1030") && !contains(&bundle, "gfx90a"));
}

#[test]
fn a_source_is_never_overwritten() {
    let folder = folder_with_kernel();
    let (is_well, report) = run(
        folder.path(),
        &["cc", "--offload-arch=gfx90a", "--genco", "k.cu", "-o", "./k.cu"],
        &[],
    );
    assert!(!is_well && report.contains("is a source"), "{report}");
    assert!(std::fs::read_to_string(folder.path().join("k.cu")).unwrap().starts_with("extern"));
}
