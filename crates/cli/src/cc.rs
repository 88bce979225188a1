use crate::Result;
use hipshim_build::{Backends, Build, Target};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The source, or several with --rdc.
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// Writes a bundle of code objects, which hipModuleLoad takes.
    #[arg(long, required = true)]
    genco: bool,
    /// The output. By default it is the source's name with .co, in this folder.
    #[arg(short)]
    output: Option<PathBuf>,
    /// Targets such as gfx942. By default they are HIPSHIM_ARCH's, or this machine's GPUs.
    #[arg(long, value_name = "TARGETS")]
    offload_arch: Vec<String>,
    /// A folder to search for headers.
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// A macro to define.
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The optimisation level.
    #[arg(short = 'O', value_name = "LEVEL")]
    level: Option<String>,
    /// Links device code across the sources.
    #[arg(long)]
    rdc: bool,
    /// Further flags for hipcc.
    #[arg(last = true)]
    flags: Vec<String>,
}

fn default_targets() -> Result<Vec<Target>> {
    // HIPSHIM_ARCH may name targets of every kind, and only then is no other toolchain sought.
    let is_listed = std::env::var_os("HIPSHIM_ARCH").is_some_and(|list| !list.is_empty());
    let mut targets =
        hipshim_build::default_targets(Backends { rocm: true, cuda: is_listed, cpu: true })?;
    targets.retain(|target| matches!(target, Target::Amd(_)));
    if targets.is_empty() {
        Err("no AMD target is set: pass --offload-arch, such as --offload-arch=gfx942".into())
    } else {
        Ok(targets)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { sources, output, offload_arch, includes, defines, level, rdc, flags, .. } =
        arguments;
    let output = output.clone().unwrap_or_else(|| {
        PathBuf::from(sources[0].file_name().unwrap_or_default()).with_extension("co")
    });
    if sources.iter().any(|source| {
        source
            .canonicalize()
            .is_ok_and(|source| output.canonicalize().is_ok_and(|output| output == source))
    }) {
        return Err(format!("the output {} is a source", output.display()).into());
    }
    let scratch = tempfile::tempdir()?;
    let mut build = Build::new();
    build.files(sources).rdc(*rdc).out_dir(scratch.path());
    if offload_arch.is_empty() {
        build.targets(default_targets()?)
    } else {
        build.targets(offload_arch)
    };
    for folder in includes {
        build.include(folder);
    }
    let spelled = defines
        .iter()
        .map(|define| format!("-D{define}"))
        .chain(level.iter().map(|level| format!("-O{level}")));
    for flag in spelled.chain(flags.iter().cloned()) {
        build.flag(&flag);
    }
    let bundle = build.try_bundle()?;
    std::fs::write(&output, bundle).map_err(|error| format!("{}: {error}", output.display()).into())
}
