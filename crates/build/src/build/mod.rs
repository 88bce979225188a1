mod flags;
mod outputs;
mod plan;
mod survey;

pub use survey::{Blocker, FileReport};

use crate::compile::Define;
use std::collections::BTreeMap;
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
    host_flags: Vec<String>,
    link_flags: Vec<String>,
    /// A flag whose value is the next one.
    open_flag: Option<String>,
    /// What nvcc's flags name, as values of `__CUDA_ARCH__`.
    architectures: Vec<u32>,
    has_host_code: bool,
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

    /// Also compiles the host code of CUDA sources, and links it into the crate as a static library.
    ///
    /// The bindings then have a module `host`, which declares its `extern "C"` functions.
    pub fn host_code(&mut self, is_on: bool) -> &mut Self {
        self.has_host_code = is_on;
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
}
