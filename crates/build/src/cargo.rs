//! What Cargo tells a build script, and what the script tells Cargo.

use crate::{Error, Hipcc, Nvcc, Result, Target, amd_gpus, jobs, nvidia_gpus};
use std::env;

/// What is built for AMD where no GPU is found, as far as the toolchain has them.
const COMMON_AMD_TARGETS: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
/// The oldest PTX that CUDA 13 writes. Every later GPU runs it.
const PORTABLE_PTX: &str = "compute_75";

pub fn is_build_script() -> bool {
    env::var_os("OUT_DIR").is_some() && env::var_os("NUM_JOBS").is_some()
}

/// An environment variable that the build depends on. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    if is_build_script() {
        println!("cargo::rerun-if-env-changed={name}");
    }
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

pub fn watch(path: &str) {
    if is_build_script() {
        println!("cargo::rerun-if-changed={path}");
    }
}

/// Passes on an `-l` or `-L` flag.
pub fn link(flag: &str) {
    let (kind, value) = flag.split_at(2);
    println!("cargo::rustc-link-{}={value}", if kind == "-l" { "lib" } else { "search" });
}

pub fn warn(message: &str) {
    for line in message.lines() {
        if is_build_script() { println!("cargo::warning={line}") } else { eprintln!("{line}") }
    }
}

/// docs.rs has no GPU toolchain, and runs no code.
#[doc(hidden)]
pub fn is_documenting() -> bool {
    variable("DOCS_RS").is_some()
}

/// The back ends that hipshim's Cargo features turn on.
#[derive(Clone, Copy, Debug)]
pub struct Backends {
    /// AMD GPUs.
    pub rocm: bool,
    /// NVIDIA GPUs.
    pub cuda: bool,
    /// The CPU device.
    pub cpu: bool,
}

/// The targets that the environment names, or else those that suit this machine.
pub fn default_targets(backends: Backends) -> Result<Vec<Target>> {
    let cpu = backends.cpu.then_some(Target::Cpu { wave_size: 64 });
    let names = ["HIPSHIM_ARCH", "GPU_TARGETS", "AMDGPU_TARGETS"];
    let listed = names.into_iter().find_map(|name| Some((name, variable(name)?)));
    let targets = match listed {
        // ROCm's own variables are set for other programs too, and cannot name the CPU.
        Some((name, list)) if name == "HIPSHIM_ARCH" || backends.rocm => {
            let mut targets = Target::parse_list(&list)
                .map_err(|error| Error::Target(format!("{name}: {error}")))?;
            targets.iter().try_for_each(|target| check_backend(name, target, backends))?;
            targets.extend(cpu.filter(|_| name != "HIPSHIM_ARCH"));
            targets
        }
        _ => {
            let amd = if backends.rocm { amd_defaults()? } else { Vec::new() };
            let nvidia = if backends.cuda { nvidia_defaults()? } else { Vec::new() };
            amd.into_iter().chain(nvidia).chain(cpu).collect()
        }
    };
    Target::parse_list(&Target::list(&targets))
}

fn check_backend(variable: &str, target: &Target, backends: Backends) -> Result<()> {
    let (feature, is_on) = match target {
        Target::Amd(_) => ("rocm", backends.rocm),
        Target::Nvidia(_) => ("cuda", backends.cuda),
        Target::Cpu { .. } => ("cpu", backends.cpu),
    };
    if is_on {
        return Ok(());
    }
    Err(Error::Target(format!(
        "{variable} names {target}, which needs hipshim's `{feature}` feature. Turn that on in Cargo.toml."
    )))
}

fn amd_defaults() -> Result<Vec<Target>> {
    let hipcc = Hipcc::find()?;
    let mut found = amd_gpus();
    // A GPU that ROCm cannot use, such as one inside the processor, does not stop the others.
    found.retain(|gpu| {
        hipcc.check(gpu).inspect_err(|error| warn(&format!("skipping a GPU: {error}"))).is_ok()
    });
    if !found.is_empty() {
        return Ok(found);
    }
    let common = COMMON_AMD_TARGETS.map(|name| Target::Amd(name.into()));
    let usable =
        jobs::run_all(&common, |target| Ok(hipcc.check(target).ok().map(|()| target.clone())))?;
    let targets: Vec<Target> = usable.into_iter().flatten().collect();
    warn(&format!(
        "no AMD GPU found: building for {}. Set HIPSHIM_ARCH to choose.",
        Target::list(&targets)
    ));
    Ok(targets)
}

fn nvidia_defaults() -> Result<Vec<Target>> {
    let nvcc = Nvcc::find()?;
    let or_ptx =
        |gpu| if nvcc.check(&gpu).is_ok() { gpu } else { Target::Nvidia(PORTABLE_PTX.into()) };
    let found: Vec<Target> = nvidia_gpus().into_iter().map(or_ptx).collect();
    Ok(if found.is_empty() { vec![Target::Nvidia(PORTABLE_PTX.into())] } else { found })
}

/// Settles the targets in hipshim's own build script, and passes them and its shared folder to those
/// of its users.
#[doc(hidden)]
pub fn publish_targets(backends: Backends) -> Result<Vec<Target>> {
    let targets = if is_documenting() { Vec::new() } else { default_targets(backends)? };
    println!("cargo::metadata=targets={}", Target::list(&targets));
    println!("cargo::metadata=shared={}", env::var("OUT_DIR").unwrap_or_default());
    println!("cargo::rustc-env=HIPSHIM_TARGETS={}", Target::list(&targets));
    Ok(targets)
}

/// What hipshim settled, if this crate depends on it.
pub fn published_targets() -> Result<Option<Vec<Target>>> {
    env::var("DEP_HIPSHIM_TARGETS").ok().map(|list| Target::parse_list(&list)).transpose()
}

/// `HIPSHIM_CHECKED`, if it is set.
pub fn checked_override() -> Result<Option<bool>> {
    match variable("HIPSHIM_CHECKED").as_deref() {
        None => Ok(None),
        Some("1") => Ok(Some(true)),
        Some("0") => Ok(Some(false)),
        Some(other) => Err(Error::Input(format!("HIPSHIM_CHECKED is `{other}`; set it to 1 or 0"))),
    }
}

pub fn is_debug_profile() -> bool {
    env::var("PROFILE").as_deref() != Ok("release")
}
