//! The description of compiled code. Only what hipshim-build generates fills these in.
#![allow(missing_docs)]

/// Kernels compiled for a set of targets: the `IMAGE` of [`include_kernels!`](crate::include_kernels).
#[derive(Debug)]
pub struct Image {
    targets: &'static [&'static str],
    pub(crate) units: &'static [Unit],
}

impl Image {
    /// # Safety
    ///
    /// The code must be what hipshim-build compiled, and the description must be true of it.
    #[doc(hidden)]
    pub const unsafe fn new(targets: &'static [&'static str], units: &'static [Unit]) -> Self {
        Self { targets, units }
    }

    /// The targets that it was built for.
    pub fn targets(&self) -> &'static [&'static str] {
        self.targets
    }

    /// Each source's name, with its code object, NVIDIA binary or host library for `target`.
    pub fn code(&self, target: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
        self.units.iter().filter_map(move |unit| {
            Some((unit.source, unit.codes.iter().find(|code| code.target == target)?.bytes))
        })
    }
}

/// One source file, or several that were linked.
#[derive(Debug)]
pub struct Unit {
    pub source: &'static str,
    pub codes: &'static [Code],
}

pub struct Code {
    pub target: &'static str,
    pub bytes: &'static [u8],
    pub kernels: &'static [Kernel],
    pub variables: &'static [Variable],
}

impl std::fmt::Debug for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} bytes for {}", self.bytes.len(), self.target)
    }
}

#[derive(Debug)]
pub struct Kernel {
    /// As C++ spells it, with the parameters unless it is `extern "C"`.
    pub name: &'static str,
    pub symbol: &'static str,
    pub parameters: &'static [Parameter],
    /// The texture and surface references that it uses.
    pub references: &'static [&'static str],
    /// Why the CPU device cannot run it.
    pub refusal: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

#[derive(Debug)]
pub struct Variable {
    pub name: &'static str,
    pub symbol: &'static str,
    pub size: usize,
    pub is_constant: bool,
    pub is_internal: bool,
}
