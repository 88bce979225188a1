//! Compiled code on a device, and lookup by name.

use crate::backend::Handle;
use crate::context::{Context, Resource};
use crate::image::{self, Code};
use crate::usage::Usage;
use crate::{DeviceKind, Error, Function, Image, Result, lock};
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, OnceLock};

/// Kernels and variables on one device. Clones share them.
///
/// A source file's code goes to the device when something in it is first used.
#[derive(Clone)]
pub struct Module(Arc<Contents>);

struct Contents {
    context: &'static Context,
    units: Vec<Arc<Unit>>,
    /// The unit and the position of each kernel, under each of its names.
    kernels: OnceLock<HashMap<&'static str, Vec<(usize, usize)>>>,
    functions: Vec<Vec<OnceLock<Function>>>,
}

/// One source's code.
pub(crate) struct Unit {
    pub context: &'static Context,
    /// `None` for code that was compiled elsewhere.
    described: Option<&'static image::Unit>,
    code: Option<&'static Code>,
    loaded: Mutex<Option<(Handle, Vec<u64>)>>,
    /// Launches read the unit, and the host's access to a variable writes it.
    pub usage: Usage,
    /// Keeps one thread's access to a variable apart from another's.
    pub variable_turn: Mutex<()>,
}

/// What a name in a [`Module`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A `__global__` function.
    Kernel,
    /// A `__constant__` variable.
    Constant,
    /// A `__device__` variable.
    Variable,
}

/// An entry of [`Module::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// The name as C++ spells it, with the parameters of a kernel that is not `extern "C"`.
    pub name: &'static str,
    /// What it is.
    pub kind: SymbolKind,
    /// The source file.
    pub source: &'static str,
}

pub(crate) fn c_string(symbol: &str) -> Result<CString> {
    CString::new(symbol).map_err(|_| Error::Name(format!("{symbol:?} is not a name")))
}

impl Unit {
    fn new(
        context: &'static Context,
        described: Option<&'static image::Unit>,
        code: Option<&'static Code>,
    ) -> Arc<Self> {
        let (loaded, usage, variable_turn) = Default::default();
        Arc::new(Self { context, described, code, loaded, usage, variable_turn })
    }

    fn source(&self) -> &'static str {
        self.described.map_or("", |unit| unit.source)
    }

    fn kernels(&self) -> &'static [image::Kernel] {
        self.code.map_or(&[], |code| code.kernels)
    }

    pub fn variables(&self) -> &'static [image::Variable] {
        self.code.map_or(&[], |code| code.variables)
    }

    /// # Safety
    ///
    /// `bytes` must be whole code for this back end.
    unsafe fn load(&self, bytes: &[u8]) -> Result<Handle> {
        let mut loaded = lock(&self.loaded);
        if let Some((handle, _)) = *loaded {
            return Ok(handle);
        }
        let mut words = vec![0u64; bytes.len() / 8 + 1];
        let code = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
        code.copy_from_slice(bytes);
        // SAFETY: the copy is aligned, is followed by a zero, and is kept with the handle.
        let handle = unsafe { self.context.backend.load_module(code) }?;
        *loaded = Some((handle, words));
        Ok(handle)
    }

    pub fn handle(&self) -> Result<Handle> {
        // SAFETY: an image's code is whole, and other code was loaded when its unit was made.
        unsafe { self.load(self.code.map_or(&[], |code| code.bytes)) }
    }

    pub fn address_of(&self, variable: &image::Variable) -> Result<u64> {
        // SAFETY: the module is loaded.
        unsafe { self.context.backend.variable(self.handle()?, &c_string(variable.symbol)?) }
    }

    /// Says why something that the source has for other targets is not here.
    pub fn lacks(&self, name: &str) -> Error {
        let (source, info) = (self.source(), self.context.info());
        Error::NoCode(match self.code {
            Some(code) => format!(
                "`{name}` of {source} was not compiled for {}, which {info} runs",
                code.target
            ),
            None => format!("{source} has no code for {info}: nvcc does not build the HIP dialect"),
        })
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        if let Some((handle, code)) = lock(&self.loaded).take() {
            self.context.retire(Resource::Module { handle, code }, std::mem::take(&mut self.usage));
        }
    }
}

/// A kernel answers to its source name, with and without parameters, and to its symbol.
fn names(kernel: &image::Kernel) -> impl Iterator<Item = &'static str> {
    let (name, symbol) = (kernel.name, kernel.symbol);
    let is_mangled = name != symbol;
    let short = name.split_once('(').map(|(short, _)| short);
    [Some(name), short, is_mangled.then_some(symbol)].into_iter().flatten()
}

impl Module {
    fn of(context: &'static Context, units: Vec<Arc<Unit>>) -> Self {
        let functions =
            units.iter().map(|unit| vec![OnceLock::new(); unit.kernels().len()]).collect();
        Self(Arc::new(Contents { context, units, kernels: OnceLock::new(), functions }))
    }

    pub(crate) fn new(context: &'static Context, image: &'static Image) -> Result<Self> {
        let info = context.info();
        let fitting =
            image.targets().iter().filter_map(|&target| Some((info.fit(target)?, target)));
        let Some((_, target)) = fitting.max() else {
            let (built, own) =
                (image.targets().join(", "), info.target.split(":s").next().unwrap_or_default());
            return Err(Error::NoCode(format!(
                "the kernels were built for {built}, not for {info}. Add {own} to HIPSHIM_ARCH."
            )));
        };
        let unit = |unit: &'static image::Unit| {
            Unit::new(context, Some(unit), unit.codes.iter().find(|code| code.target == target))
        };
        Ok(Self::of(context, image.units.iter().map(unit).collect()))
    }

    /// # Safety
    ///
    /// `code` must be whole.
    pub(crate) unsafe fn foreign(context: &'static Context, code: &[u8]) -> Result<Self> {
        if context.info().kind == DeviceKind::Cpu {
            return Err(Error::NoCode(
                "the CPU device runs no GPU code objects; build the source with hipshim-build"
                    .into(),
            ));
        }
        let unit = Unit::new(context, None, None);
        // SAFETY: by the caller's promise.
        unsafe { unit.load(code) }?;
        Ok(Self::of(context, vec![unit]))
    }

    pub(crate) fn unit(&self, number: usize) -> &Arc<Unit> {
        &self.0.units[number]
    }

    /// The kernels and variables that this device has.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.units.iter().flat_map(|unit| {
            let kernels = unit.kernels().iter().map(|kernel| (kernel.name, SymbolKind::Kernel));
            let kind = |it: &image::Variable| {
                if it.is_constant { SymbolKind::Constant } else { SymbolKind::Variable }
            };
            let variables = unit
                .variables()
                .iter()
                .filter(|it| !it.is_internal)
                .map(move |it| (it.name, kind(it)));
            kernels.chain(variables).map(|(name, kind)| Symbol {
                name,
                kind,
                source: unit.source(),
            })
        })
    }

    /// The kernel with this name: `saxpy`, `ns::sum<float>`, or with its parameters if it is overloaded.
    pub fn load_function(&self, name: &str) -> Result<Function> {
        match &self.0.units[..] {
            [unit] if unit.described.is_none() => Function::new(unit, name, name, None),
            _ => self.find(name, |_| true),
        }
    }

    /// The kernel with this name in the source whose path ends in `source`.
    pub fn load_function_from(&self, source: &str, name: &str) -> Result<Function> {
        self.find(name, |unit| std::path::Path::new(self.unit(unit).source()).ends_with(source))
    }

    pub(crate) fn find(&self, name: &str, is_wanted: impl Fn(usize) -> bool) -> Result<Function> {
        let Contents { units, kernels, functions, .. } = &*self.0;
        let kernels = kernels.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::new();
            for (number, unit) in units.iter().enumerate() {
                for (position, kernel) in unit.kernels().iter().enumerate() {
                    names(kernel)
                        .for_each(|name| all.entry(name).or_default().push((number, position)));
                }
            }
            all
        });
        let matches = || {
            kernels.get(name).into_iter().flatten().copied().filter(|&(unit, _)| is_wanted(unit))
        };
        let (Some((unit, position)), 1) = (matches().next(), matches().count()) else {
            let describe = |(unit, position): (usize, usize)| {
                format!("`{}` in {}", units[unit].kernels()[position].name, units[unit].source())
            };
            return Err(match matches().map(describe).collect::<Vec<_>>() {
                several if !several.is_empty() => {
                    Error::Name(format!("`{name}` could be {}", several.join(" or ")))
                }
                _ => self.missing(name, is_wanted),
            });
        };
        let (slot, kernel) = (&functions[unit][position], &units[unit].kernels()[position]);
        match (slot.get(), kernel.refusal) {
            (Some(function), _) => Ok(function.clone()),
            (None, Some(cause)) => Err(Error::NoCode(format!(
                "`{}` cannot run on the CPU device: {cause}",
                kernel.name
            ))),
            (None, None) => {
                let function = Function::new(
                    &units[unit],
                    kernel.name,
                    kernel.symbol,
                    Some(kernel.parameters),
                )?;
                Ok(slot.get_or_init(|| function).clone())
            }
        }
    }

    fn missing(&self, name: &str, is_wanted: impl Fn(usize) -> bool) -> Error {
        let has_it_elsewhere = |(number, unit): &(usize, &Arc<Unit>)| {
            let mut kernels =
                unit.described.iter().flat_map(|unit| unit.codes).flat_map(|code| code.kernels);
            is_wanted(*number) && kernels.any(|kernel| names(kernel).any(|it| it == name))
        };
        match self.0.units.iter().enumerate().find(has_it_elsewhere) {
            Some((_, unit)) => unit.lacks(name),
            None => Error::Name(format!("the module has no kernel `{name}`")),
        }
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Module of {} sources on {}", self.0.units.len(), self.0.context.info())
    }
}
