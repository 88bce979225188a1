//! Behaviour through the public API. Each test runs once for every device.
//!
//! A GPU that is missing has its tests reported as ignored, unless `HIPSHIM_DEVICE` names it or its
//! driver is there. `HIPSHIM_TEST_SMALL=1` keeps every input small.

mod bindings;
mod corpus;
mod faults;
mod gather;
mod generated;
mod language;
mod ldg;
mod memory;
mod porting;
mod probes;
mod ptx;
mod recordings;
mod references;
mod reuse;
mod shapes;
mod streams;
mod textures;

#[path = "../generated/program.rs"]
mod program;
#[path = "../generated/reference.rs"]
mod reference;

use hipshim::{Device, DeviceKind, Result};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

/// The devices on which a test means something.
#[derive(Clone, Copy)]
enum Scope {
    All,
    Cpu,
    /// All that build the HIP dialect.
    Hip,
    /// Those that schedule a warp's threads apart.
    NotAmd,
    /// All, unless inputs must be small.
    Large,
    /// All but `cpu:wave32`, if the build had the corpus.
    Corpus,
    /// Those that can claim an old toolkit, if the build had the corpus.
    Pycuda,
}

type Test = (&'static str, Scope, fn(&Device) -> Result<()>);

/// Lists a module's tests, under their scopes.
#[macro_export]
macro_rules! tests {
    ($($scope:ident: $($name:ident)*;)*) => {
        pub const TESTS: &[$crate::Test] = &[$($((concat!(module_path!(), "::", stringify!($name)), $crate::Scope::$scope, $name),)*)*];
    };
}

/// Asserts that a result is an error whose message has each of the parts.
#[track_caller]
fn assert_error<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("it should have failed").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "`{message}` lacks some of {parts:?}");
}

fn random<T: bytemuck::Pod>(len: usize, seed: u64) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

fn open(name: &str) -> Result<Device> {
    match name {
        "rocm" => Device::rocm(0),
        "cuda" => Device::cuda(0),
        _ => Device::cpu_with_wave_size(if name.ends_with("32") { 32 } else { 64 }),
    }
}

fn main() -> ExitCode {
    let all = [
        bindings::TESTS,
        corpus::TESTS,
        faults::TESTS,
        gather::TESTS,
        generated::TESTS,
        language::TESTS,
        ldg::TESTS,
        memory::TESTS,
        porting::TESTS,
        probes::TESTS,
        reuse::TESTS,
        ptx::TESTS,
        references::TESTS,
        shapes::TESTS,
        streams::TESTS,
        textures::TESTS,
    ];
    let pinned = std::env::var("HIPSHIM_DEVICE").unwrap_or_default();
    let is_small = std::env::var_os("HIPSHIM_TEST_SMALL").is_some();
    let devices = [
        ("cpu:wave64", DeviceKind::Cpu),
        ("cpu:wave32", DeviceKind::Cpu),
        ("rocm", DeviceKind::Rocm),
        ("cuda", DeviceKind::Cuda),
    ];
    let (mut trials, mut summary) = (Vec::new(), String::new());
    for (device, kind) in devices.into_iter().filter(|(name, _)| name.starts_with(&pinned)) {
        let is_required = !pinned.is_empty()
            || device == "cpu:wave64"
            || (device == "rocm" && std::path::Path::new("/dev/kfd").exists());
        let opened = open(device);
        summary += &opened.as_ref().map_or_else(
            |error| format!("{device}: not run: {error}\n"),
            |found| format!("{device}: {found}\n"),
        );
        for &(name, scope, test) in all.concat().iter() {
            let applies = match scope {
                Scope::Cpu => kind == DeviceKind::Cpu,
                Scope::Hip | Scope::Pycuda => kind != DeviceKind::Cuda,
                Scope::NotAmd => kind != DeviceKind::Rocm,
                Scope::Corpus => device != "cpu:wave32",
                Scope::All | Scope::Large => true,
            };
            let is_skipped = match scope {
                Scope::Large if is_small => true,
                Scope::Corpus | Scope::Pycuda if option_env!("HIPSHIM_CORPUS").is_none() => true,
                _ => opened.is_err() && !is_required,
            };
            let trial =
                Trial::test(format!("{device}{}", name.trim_start_matches("device")), move || {
                    Ok(test(&open(device)?)?)
                });
            trials.extend(applies.then_some(trial.with_ignored_flag(is_skipped)));
        }
    }
    assert!(!trials.is_empty(), "HIPSHIM_DEVICE names no device");
    let arguments = Arguments::from_args();
    if !arguments.list {
        eprint!("{summary}");
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
