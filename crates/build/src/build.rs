use crate::compile::{Compiler, Define, Options, Unit};
use crate::image::Built;
use crate::source::Source;
use crate::{Error, Result, Target, bindings, cargo, files, image, interface, jobs};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// Compiles kernels, in the manner of `cc::Build`.
///
/// A `.cu` file is CUDA and a `.hip` file is HIP. Each is compiled for every target, in parallel,
/// and again only when it, a header that it includes, a setting or the toolchain has changed.
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    includes: Vec<PathBuf>,
    defines: Vec<Define>,
    hipcc_flags: Vec<String>,
    nvcc_flags: Vec<String>,
    targets: Vec<String>,
    mapped_types: BTreeMap<String, String>,
    is_relocatable: bool,
    is_checked: Option<bool>,
    omits_bindings: bool,
    out_dir: Option<PathBuf>,
}

impl Build {
    /// A build without sources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files([path])
    }

    /// Adds several sources.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds every `.cu` and `.hip` file in a folder and below it, but for hidden ones.
    pub fn dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.folders.push(folder.as_ref().into());
        self
    }

    /// Adds a folder to search for headers.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.includes.push(folder.as_ref().into());
        self
    }

    /// Defines a macro. Without a value it is 1.
    ///
    /// `__CUDA_ARCH__`, `__CUDACC_VER_MAJOR__` and `__CUDACC_VER_MINOR__` set what a `.cu` file sees
    /// on AMD and the CPU. nvcc keeps its own.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.defines.push(Define {
            name: name.into(),
            value: value.into().unwrap_or("1").into(),
            source: None,
        });
        self
    }

    /// Defines a macro for one of the sources, over any definition for all.
    pub fn define_for(&mut self, source: impl AsRef<Path>, name: &str, value: &str) -> &mut Self {
        self.defines.push(Define {
            name: name.into(),
            value: value.into(),
            source: Some(source.as_ref().into()),
        });
        self
    }

    /// Passes a flag that both compilers know, such as `-std=c++20`.
    ///
    /// `-DNAME=value` and `-Ifolder` count as [`define`](Self::define) and [`include`](Self::include).
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        match (flag.strip_prefix("-D"), flag.strip_prefix("-I")) {
            (Some(""), _) | (_, Some("")) | (None, None) => self.hipcc_flag(flag).nvcc_flag(flag),
            (Some(define), _) => match define.split_once('=') {
                Some((name, value)) => self.define(name, value),
                None => self.define(define, None),
            },
            (_, Some(folder)) => self.include(folder),
        }
    }

    /// Passes a flag to hipcc alone, for AMD GPUs and the CPU device.
    pub fn hipcc_flag(&mut self, flag: &str) -> &mut Self {
        self.hipcc_flags.push(flag.into());
        self
    }

    /// Passes a flag to nvcc alone. A path in it must be absolute.
    pub fn nvcc_flag(&mut self, flag: &str) -> &mut Self {
        self.nvcc_flags.push(flag.into());
        self
    }

    /// Builds only for these targets, as far as hipshim itself was built for them.
    ///
    /// Outside a crate that depends on hipshim, it builds for exactly these.
    pub fn targets(&mut self, names: impl IntoIterator<Item = impl ToString>) -> &mut Self {
        self.targets.extend(names.into_iter().map(|name| name.to_string()));
        self
    }

    /// Links device functions and variables across all sources: relocatable device code.
    pub fn rdc(&mut self, is_on: bool) -> &mut Self {
        self.is_relocatable = is_on;
        self
    }

    /// Whether the CPU device checks each memory access. It does in debug builds.
    ///
    /// `HIPSHIM_CHECKED=1` or `0` overrides this.
    pub fn checked(&mut self, is_on: bool) -> &mut Self {
        self.is_checked = Some(is_on);
        self
    }

    /// Makes the bindings use `rust_path`, such as `crate::Particle`, for a C++ struct or enum.
    ///
    /// The Rust type must have the same size and alignment, or the bindings do not compile.
    pub fn map_type(&mut self, cpp_name: &str, rust_path: &str) -> &mut Self {
        self.mapped_types.insert(cpp_name.into(), rust_path.into());
        self
    }

    /// Whether to write typed bindings. Without them there is only `IMAGE`, for launches by name.
    pub fn bindings(&mut self, is_on: bool) -> &mut Self {
        self.omits_bindings = !is_on;
        self
    }

    /// Where the results go, in place of Cargo's `OUT_DIR`.
    pub fn out_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.out_dir = Some(folder.as_ref().into());
        self
    }

    /// Compiles everything for `hipshim::include_kernels!(name)`, or prints the error and exits.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }

    /// Compiles everything for `hipshim::include_kernels!(name)`, and returns the Rust file.
    pub fn try_compile(&self, name: &str) -> Result<PathBuf> {
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)) {
            return Err(Error::Input(format!(
                "`{name}` cannot name a build: use letters, digits, `_` and `-`"
            )));
        }
        let (out_dir, targets, units) =
            (self.output_folder()?, self.chosen_targets()?, self.units()?);
        let compiler = Compiler::new(
            self.options(&units)?,
            &targets,
            &out_dir.join(format!("hipshim-{name}")),
        )?;
        let built = build_all(&compiler, &units, &targets)?;
        let mut text = image::write(&built, &targets);
        if !self.omits_bindings {
            text += &bindings::write(&compiler, &built, &self.mapped_types)?;
        }
        // What the build script writes itself is new in every run.
        let inputs = compiler
            .cache
            .inputs()
            .into_iter()
            .filter(|input| !Path::new(input).starts_with(&out_dir));
        inputs.for_each(|input| cargo::watch(&input));
        let path = out_dir.join(format!("{name}.hipshim.rs"));
        files::write(&path, text)?;
        Ok(path)
    }

    /// Compiles one source, or linked ones, to a bundle of AMD code objects, as `hipcc --genco` does.
    pub fn try_bundle(&self) -> Result<Vec<u8>> {
        let (targets, units) = (self.chosen_targets()?, self.units()?);
        if let Some(other) = targets.iter().find(|target| !matches!(target, Target::Amd(_))) {
            return Err(Error::Target(format!(
                "a code object bundle is for AMD GPUs, and {other} is not one"
            )));
        }
        if units.len() > 1 {
            return Err(Error::Input(
                "a bundle holds one source, or several that are linked as relocatable code".into(),
            ));
        }
        let compiler =
            Compiler::new(self.options(&units)?, &targets, &self.output_folder()?.join("hipshim"))?;
        let codes =
            build_all(&compiler, &units, &targets)?.into_iter().flat_map(|built| built.codes);
        let codes = codes
            .map(|(target, code)| Ok((target.to_string(), files::read(Path::new(&code.path))?)));
        Ok(interface::bundle(&codes.collect::<Result<Vec<_>>>()?))
    }

    fn output_folder(&self) -> Result<PathBuf> {
        let folder = self.out_dir.clone().or_else(|| std::env::var_os("OUT_DIR").map(Into::into));
        let folder = folder.ok_or_else(|| {
            Error::Input("OUT_DIR is not set: outside a build script, call `out_dir`".into())
        })?;
        Ok(files::text_of(&folder)?.into())
    }

    fn chosen_targets(&self) -> Result<Vec<Target>> {
        let wanted = Target::parse_list(&self.targets.join(","))?;
        match cargo::published_targets()? {
            _ if cargo::is_documenting() => Ok(Vec::new()),
            None if self.targets.is_empty() => Err(Error::Target(
                "the targets are unknown: add hipshim to this crate's [dependencies], or call `targets`".into(),
            )),
            None => Ok(wanted),
            Some(all) if wanted.is_empty() => Ok(all),
            Some(all) if wanted.iter().any(|it| all.contains(it)) => Ok(all.into_iter().filter(|it| wanted.contains(it)).collect()),
            Some(all) => Err(Error::Target(format!(
                "these kernels are for {}, but hipshim is built for {}. Add one of the former to HIPSHIM_ARCH.",
                Target::list(&wanted),
                Target::list(&all),
            ))),
        }
    }

    fn units(&self) -> Result<Vec<Unit>> {
        let mut sources =
            self.files.iter().map(|path| Source::new(path)).collect::<Result<Vec<_>>>()?;
        for folder in &self.folders {
            cargo::watch(&files::text_of(folder)?);
            sources.extend(Source::all_in(folder)?);
        }
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.path.clone()));
        match self.is_relocatable {
            _ if sources.is_empty() => {
                Err(Error::Input("there is nothing to compile: call `file` or `dir`".into()))
            }
            true => Ok(vec![Unit { sources }]),
            false => Ok(sources.into_iter().map(|source| Unit { sources: vec![source] }).collect()),
        }
    }

    fn options(&self, units: &[Unit]) -> Result<Options> {
        let mut defines = self.defines.clone();
        defines.sort_by_key(|define| define.source.is_some());
        for Define { name, value, source } in &mut defines {
            if let Some(path) = source {
                *path = files::text_of(path)?.into();
                if units
                    .iter()
                    .flat_map(|unit| &unit.sources)
                    .all(|source| Path::new(&source.path) != path)
                {
                    return Err(Error::Input(format!(
                        "`define_for` names {}, which is not a source of this build",
                        path.display()
                    )));
                }
            }
            let is_name = |it: char| it.is_alphanumeric() || "_(), .".contains(it);
            if name.is_empty()
                || !name.chars().all(is_name)
                || value.contains(['\n', '\r'])
                || value.trim_end().ends_with('\\')
            {
                return Err(Error::Input(format!(
                    "the macro {name:?} = {value:?} is not a name with one line of text"
                )));
            }
        }
        // hipcc hands these to a shell unquoted.
        let is_misread = |flag: &&String| {
            *flag == "-o"
                || flag.contains('\n')
                || flag.starts_with('@')
                || flag.starts_with("-Wl,@")
                || flag.ends_with(".a")
                || flag.ends_with(".lo")
        };
        // nvcc hands all of its flags to one.
        let has_shell_syntax =
            |flag: &&String| flag.contains(['$', '`', '"', '\\', ';', '&', '|', '<', '>', '\n']);
        if let Some(flag) = self
            .hipcc_flags
            .iter()
            .find(is_misread)
            .or(self.nvcc_flags.iter().find(has_shell_syntax))
        {
            return Err(Error::Input(format!(
                "the flag {flag:?} cannot be passed on as text; use `define`, `include` or `file`"
            )));
        }
        Ok(Options {
            includes: self
                .includes
                .iter()
                .map(|folder| files::text_of(folder))
                .collect::<Result<_>>()?,
            defines,
            hipcc_flags: self.hipcc_flags.clone(),
            nvcc_flags: self.nvcc_flags.clone(),
            is_relocatable: self.is_relocatable,
            is_checked: cargo::checked_override()?
                .or(self.is_checked)
                .unwrap_or_else(cargo::is_debug_profile),
            is_surveyed: false,
        })
    }
}

fn build_all<'a>(
    compiler: &Compiler,
    units: &'a [Unit],
    targets: &'a [Target],
) -> Result<Vec<Built<'a>>> {
    let pairs: Vec<(&Unit, &Target)> =
        units.iter().flat_map(|unit| targets.iter().map(move |target| (unit, target))).collect();
    let mut codes =
        jobs::run_all(&pairs, |(unit, target)| compiler.compile(unit, target))?.into_iter();
    let built = |unit| {
        let codes =
            targets.iter().zip(codes.by_ref()).filter_map(|(target, code)| Some((target, code?)));
        Built { unit, codes: codes.collect() }
    };
    Ok(units.iter().map(built).collect())
}
