use crate::Result;
use crate::arguments::{Arguments, is_amd};
use std::path::PathBuf;

pub const HELP: &str = "\
  -c                      Writes an object file with host and device code
  --genco                 Writes a bundle of code objects, which hipModuleLoad takes
  -o FILE                 The output. By default it is the source's name with .o or .co
  --offload-arch TARGETS  Such as gfx942. By default HIPSHIM_ARCH's, or this machine's GPUs
  --rdc                   Links device code across the sources
  nvcc's flags            Such as -I, -D, -O3, -std, -gencode, -Xcompiler and --use_fast_math";

pub fn run(words: &[String]) -> Result<()> {
    let mut arguments = Arguments::read(words, &["-c", "--compile", "--genco"])?;
    let is_bundle = arguments.has("--genco");
    if is_bundle == (arguments.has("-c") || arguments.has("--compile")) {
        return Err("pass either -c or --genco".into());
    }
    arguments.choose_targets(|target| !is_bundle || is_amd(target))?;
    let Arguments { mut build, paths, output, rest, .. } = arguments;
    let name = PathBuf::from(paths[0].file_name().unwrap_or_default());
    let output = output.unwrap_or_else(|| name.with_extension(if is_bundle { "co" } else { "o" }));
    if output
        .canonicalize()
        .is_ok_and(|output| paths.iter().any(|it| it.canonicalize().is_ok_and(|it| it == output)))
    {
        return Err(format!("the output {} is a source", output.display()).into());
    }
    let scratch = tempfile::tempdir()?;
    build.files(paths).flags(rest).out_dir(scratch.path());
    let bytes = if is_bundle { build.try_bundle() } else { build.try_object() }?;
    std::fs::write(&output, bytes).map_err(|error| format!("{}: {error}", output.display()).into())
}
