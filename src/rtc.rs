//! Compilation of a source string while the program runs.

use crate::context::Context;
use crate::{Device, Error, Module, Result, packed};

/// A source, compiled for one target.
pub(crate) struct Compiled(Vec<u8>);

impl Compiled {
    /// `name` is the file that messages speak of.
    pub fn new(
        context: &Context,
        name: &str,
        source: &str,
        flags: &[impl AsRef<str>],
    ) -> Result<Self> {
        let mut build = hipshim_build::Build::new();
        build.targets([&context.info().target]).checked(cfg!(debug_assertions));
        for flag in flags {
            build.flag(flag.as_ref());
        }
        build
            .try_pack_text(name, source)
            .map(Self)
            .map_err(|error| Error::Compile(error.to_string()))
    }

    pub fn load(&self, context: &'static Context) -> Result<Module> {
        // SAFETY: hipshim-build packed these bytes.
        unsafe { packed::load(context, &self.0, |code| code.to_vec().into()) }
    }
}

impl Device {
    /// Compiles CUDA source for this device, as a build script would. It needs the `rtc` feature.
    ///
    /// The flags are those of `hipshim_build::Build::flag`. An error carries the compiler's log.
    pub fn compile(&self, source: &str, flags: &[&str]) -> Result<Module> {
        Compiled::new(self.context(), "source.cu", source, flags)?.load(self.context())
    }
}
