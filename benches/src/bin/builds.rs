//! Times builds for one AMD target beside plain hipcc. The argument is dfdx's `src` folder.

use hipshim_benches::{Result, race};
use hipshim_build::{Build, Hipcc};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const TARGET: &str = "gfx90a";
const SMALL: &str = "__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}\n";

/// Runs this program as Cargo would a build script.
fn script(sources: &Path, scratch: &Path) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(sources)
        .env("OUT_DIR", scratch.join("out"))
        .env("NUM_JOBS", "1")
        .env("HIPSHIM_CACHE_DIR", scratch.join("cache"));
    if command.stdout(Stdio::null()).status()?.success() {
        Ok(())
    } else {
        Err("the build failed".into())
    }
}

/// Whether the source compiles. Most of dfdx does not, which only saves hipcc time.
fn hipcc(hipcc: &Hipcc, source: &Path, includes: &[PathBuf]) -> bool {
    let mut command = Command::new(hipcc.path());
    command.arg(format!("--offload-arch={TARGET}")).args([
        "--genco",
        "-std=c++17",
        "-include",
        "hip/hip_runtime.h",
    ]);
    command.args(includes.iter().map(|folder| format!("-I{}", folder.display())));
    command
        .args(["-x", "hip"])
        .arg(source)
        .arg(format!("-o{}", source.with_extension("co").display()));
    command.output().is_ok_and(|output| output.status.success())
}

fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .flat_map(|path| {
            if path.extension().is_some_and(|it| it == "cu") {
                vec![path]
            } else {
                sources_in(&path)
            }
        })
        .collect()
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let given = PathBuf::from(std::env::args_os().nth(1).ok_or("name dfdx's src folder")?);
    let utilities = |root: &Path| root.join("tensor_ops/utilities");
    if std::env::var_os("NUM_JOBS").is_some() {
        Build::new()
            .dir(&given)
            .include(utilities(&given))
            .targets([TARGET])
            .bindings(false)
            .try_compile("kernels")?;
        return Ok(());
    }
    let (scratch, compiler) = (tempfile::tempdir()?, Hipcc::find()?);
    let [small, dfdx, out] = ["small", "dfdx", "out"].map(|name| scratch.path().join(name));
    std::fs::create_dir(&small)?;
    std::fs::write(small.join("saxpy.cu"), SMALL)?;
    let [ours, theirs] = race([&mut || script(&small, tempfile::tempdir()?.path()), &mut || {
        Ok(hipcc(compiler, &small.join("saxpy.cu"), &[]).then_some(()).ok_or("hipcc failed")?)
    }])?;
    println!("one small file: {ours:.2} s, hipcc {theirs:.2} s ({:.2})", theirs / ours);

    Command::new("cp").arg("-r").arg(given).arg(&dfdx).status()?;
    std::fs::write(small.join("cuda_fp16.h"), "#include <hip/hip_fp16.h>\n")?;
    let (sources, includes, start) = (sources_in(&dfdx), [small, utilities(&dfdx)], Instant::now());
    let built = sources.par_iter().filter(|source| hipcc(compiler, source, &includes)).count();
    let theirs = start.elapsed().as_secs_f64();
    let build = || timed(|| script(&dfdx, scratch.path()));
    let cold = build()?;
    println!(
        "{} files: {cold:.1} s, hipcc {theirs:.1} s for {built} that build ({:.2})",
        sources.len(),
        theirs / cold
    );
    println!("nothing changed: {:.2} s", build()?);
    std::fs::write(&sources[0], std::fs::read_to_string(&sources[0])? + "\n// Changed.\n")?;
    println!("one file changed: {:.2} s", build()?);
    std::fs::remove_dir_all(out)?;
    let warm = build()?;
    println!("from HIPSHIM_CACHE_DIR: {warm:.2} s ({:.0} times faster than cold)", cold / warm);
    Ok(())
}
