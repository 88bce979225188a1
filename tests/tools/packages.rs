//! A crate outside the checkout, on the archives that `cargo package` writes.

use crate::{Project, outcome, repository, succeed};
use std::path::{Path, PathBuf};
use std::process::Command;

const MANIFEST: &str = r#"
[package]
name = "outside"
edition = "2024"

[dependencies]
hipshim = { path = "hipshim-VERSION" }

[build-dependencies]
hipshim-build = "VERSION"

[patch.crates-io]
hipshim-build = { path = "hipshim-build-VERSION" }
"#;

pub fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside"));
    command
        .env("HIPSHIM_ARCH", "gfx90a,cpu")
        .env("HIPSHIM_DEVICE", "cpu")
        .args(arguments.split(' '));
    command
}

/// The examples in the cudarc crate, as Cargo downloaded it.
pub fn cudarcs_examples() -> PathBuf {
    let metadata = succeed(&mut cargo(repository(), "metadata --format-version=1 --all-features"));
    let manifest = metadata
        .split('"')
        .find(|text| text.contains("/cudarc-") && text.ends_with("/Cargo.toml"))
        .unwrap();
    Path::new(manifest).with_file_name("examples")
}

#[test]
fn it_runs_someone_elses_kernel_and_refuses_wrong_launches() {
    let (project, version) = (Project::new(), env!("CARGO_PKG_VERSION"));
    let root = project.path("");
    succeed(
        cargo(
            repository(),
            "package --allow-dirty --no-verify --exclude-lockfile -p hipshim-build -p hipshim",
        )
        .env("CARGO_TARGET_DIR", &root),
    );
    for name in ["hipshim", "hipshim-build"] {
        succeed(
            Command::new("tar")
                .current_dir(&root)
                .arg("xmf")
                .arg(format!("package/{name}-{version}.crate")),
        );
    }
    project.write("Cargo.toml", MANIFEST.replace("VERSION", version));
    project.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
    project.write(
        "build.rs",
        format!(
            "fn main() {{ hipshim_build::Build::new().file({:?}).compile(\"kernels\"); }}",
            cudarcs_examples().join("sin.cu")
        ),
    );
    project.write("src/main.rs", include_str!("outside/main.rs"));
    let printed = succeed(&mut cargo(&root, "run"));
    assert!(printed.contains("[0.8415, 0.9093, 0.1411]"), "{printed}");

    let mistakes = [
        ("wrong_type", "Pointee == f32"),
        ("swapped", "a kernel parameter `i32` does not take `&Buffer<f32>`"),
        ("wrong_count", "the kernel takes `(MutPtr<f32>, ConstPtr<f32>, i32)`"),
        ("shared_view", "is shared, but the kernel's parameter is not `const`"),
        (
            "same_buffer",
            "cannot borrow `output` as immutable because it is also borrowed as mutable",
        ),
    ];
    for (mistake, message) in mistakes {
        let (compiles, log) = outcome(&mut cargo(&root, &format!("rustc -- --cfg {mistake}")));
        assert!(!compiles && log.contains(message), "{mistake}: {log}");
    }
}
