//! Writes `Kernels`, which has one typed member for each kernel and variable.

use super::ALLOW;
use super::declarations::{Declarations, Kernel, Reference, Type};
use super::names::{Scope, documentation, split_parameters, words};
use super::types::Types;
use crate::image::Built;
use crate::interface::{self, source_name};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The longest tuple that `hipshim::param::Arguments` takes.
const MAX_PARAMETERS: usize = 32;

/// How `hipshim/kernel.h` marks each launch shape, and the shape's Rust type.
const SHAPES: [(&str, &str); 5] = [
    ("free1", "Free::<1>"),
    ("free2", "Free::<2>"),
    ("free3", "Free::<3>"),
    ("bound", "Bounded"),
    ("sync", "Synchronized"),
];

pub struct Member {
    source_name: String,
    file: PathBuf,
    documentation: String,
    ty: String,
    constructor: String,
}

pub fn of_unit(
    number: usize,
    built: &Built,
    declarations: &Declarations,
    types: &Types,
    warn: impl Fn(&str),
) -> Result<Vec<Member>, String> {
    let (mut kernels, mut variables) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (target, code) in &built.codes {
        code.interface
            .kernels
            .iter()
            .for_each(|it| kernels.entry(source_name(&it.symbol)).or_default().push((target, it)));
        code.interface
            .variables
            .iter()
            .for_each(|it| variables.entry(source_name(&it.symbol)).or_default().push(it));
    }
    let file = Path::new(&built.unit.sources[0].name);
    let member = |name: &str, documentation, ty: String, extra: &str| Member {
        source_name: name.into(),
        file: file.into(),
        documentation,
        constructor: format!("<{ty}>::new(&module, {number}, {name:?}{extra})"),
        ty,
    };

    let mut members = Vec::new();
    for (name, builds) in &kernels {
        let Some(kernel) =
            declarations.kernels.get(name).filter(|it| it.parameters.len() <= MAX_PARAMETERS)
        else {
            warn(&format!(
                "`{name}` has no typed binding, since Rust cannot spell its parameters. Launch it by name."
            ));
            continue;
        };
        for (target, compiled) in builds {
            check_layout(kernel, compiled)
                .map_err(|problem| format!("`{name}`, built for {target}, {problem}"))?;
        }
        let marked = |(marker, shape)| {
            Some((shape, variables.get(&format!("hipshim_{marker}_{name}"))?[0].size))
        };
        let (shape, fields) = match SHAPES.into_iter().find_map(marked) {
            Some((shape, warps)) if shape.starts_with("Free") => (shape, format!("warps: {warps}")),
            Some((shape, _)) => (shape, String::new()),
            None => ("Plain", format!("has_launch_bounds: {}", kernel.has_launch_bounds)),
        };
        let parameters: String =
            kernel.parameters.iter().map(|it| types.parameter(&it.ty) + ", ").collect();
        let ty = format!("::hipshim::Kernel<({parameters}), ::hipshim::shape::{shape}>");
        let names: Vec<&str> = kernel.parameters.iter().map(|it| it.name.as_str()).collect();
        let note = format!(
            "`{}({})` in `{}`.",
            split_parameters(name).0,
            names.join(", "),
            built.unit.name()
        );
        members.push(member(
            name,
            documentation(&kernel.comment, &note),
            ty,
            &format!(", ::hipshim::shape::{shape} {{ {fields} }}"),
        ));
    }
    for name in variables.keys() {
        let Some(Some(variable)) = declarations.variables.get(name) else { continue };
        let of = |ty: String| (format!("::hipshim::Variable<{ty}>"), String::new());
        let (ty, extra) = match (&variable.ty, &variable.reference) {
            (texel, Some(reference)) => slot(&types.stored(texel), reference)
                .ok_or_else(|| format!("`{name}` is a cubemap, which hipshim does not have"))?,
            (Type::Unknown, _) => continue,
            (Type::Array(element, _), _) => of(format!("[{}]", types.stored(element))),
            (other, _) => of(types.stored(other)),
        };
        let note = format!("`{name}` in `{}`.", built.unit.name());
        members.push(member(name, documentation(&variable.comment, &note), ty, &extra));
    }
    Ok(members)
}

/// A reference's type, and the further arguments of its constructor.
fn slot(texel: &str, reference: &Reference) -> Option<(String, String)> {
    let Reference { is_surface, shape, is_normalized, filter } = *reference;
    let shape = match shape {
        1..=3 => format!("::hipshim::texture::D{shape}"),
        0xf1 | 0xf2 => format!("::hipshim::texture::Layered{}", shape - 0xf0),
        _ => return None,
    };
    let filter = match filter {
        0 => "Some(::hipshim::texture::Filter::Point)",
        1 => "Some(::hipshim::texture::Filter::Linear)",
        _ => "None",
    };
    Some(if is_surface {
        (format!("::hipshim::texture::SurfaceSlot<{texel}, {shape}>"), String::new())
    } else {
        let extra = format!(
            ", ::core::option::Option::Some({is_normalized}), ::core::option::Option::{filter}"
        );
        (format!("::hipshim::texture::TextureSlot<{texel}, {shape}>"), extra)
    })
}

fn check_layout(declared: &Kernel, compiled: &interface::Kernel) -> Result<(), String> {
    let advice = "A kernel needs the same parameters for every target.";
    if declared.parameters.len() != compiled.parameters.len() {
        return Err(format!(
            "has {} parameters, not {}. {advice}",
            compiled.parameters.len(),
            declared.parameters.len()
        ));
    }
    for (declared, compiled) in declared.parameters.iter().zip(&compiled.parameters) {
        if (declared.offset, declared.size) != (compiled.offset, compiled.size) {
            return Err(format!(
                "takes `{}` as {} bytes at offset {}, not {} at {}. {advice}",
                declared.name, compiled.size, compiled.offset, declared.size, declared.offset
            ));
        }
    }
    Ok(())
}

/// Each member's shortest name that no other has: its own, then with its parameters or its file.
fn field_names(members: &[Member]) -> Vec<String> {
    let short = |member: &Member| words(split_parameters(&member.source_name).0);
    let mut namesakes: HashMap<String, Vec<&Member>> = HashMap::new();
    for member in members {
        namesakes.entry(short(member)).or_default().push(member);
    }
    let mut scope = Scope::with("hipshim_module");
    let name = |member: &Member| {
        let others = &namesakes[&short(member)];
        let is_overloaded = others
            .iter()
            .any(|other| other.file == member.file && other.source_name != member.source_name);
        let own = if is_overloaded { words(&member.source_name) } else { short(member) };
        let other_files =
            || others.iter().map(|other| &other.file).filter(|&file| *file != member.file);
        let prefix = match other_files().next() {
            None => return scope.claim(&own),
            Some(_) if other_files().all(|file| file.file_stem() != member.file.file_stem()) => {
                member.file.file_stem()
            }
            Some(_) if other_files().all(|file| file.file_name() != member.file.file_name()) => {
                member.file.file_name()
            }
            Some(_) => Some(member.file.as_os_str()),
        };
        scope.claim(&format!("{}_{own}", prefix.unwrap_or_default().display()))
    };
    members.iter().map(name).collect()
}

pub fn write(members: &[Member]) -> String {
    let (mut fields, mut values) = (String::new(), String::new());
    for (member, name) in members.iter().zip(field_names(members)) {
        fields += &format!("    {}    pub {name}: {},\n", member.documentation, member.ty);
        values += &format!("            {name}: {},\n", member.constructor);
    }
    format!(
        "/// Every kernel and variable of these sources, on one device.
{ALLOW}pub struct Kernels {{
{fields}    hipshim_module: ::hipshim::Module,
}}
{ALLOW}#[allow(unused_unsafe)]
impl Kernels {{
    /// Prepares the kernels for `device`. Each file's code is loaded when it is first used.
    pub fn load(device: &::hipshim::Device) -> ::hipshim::Result<Self> {{
        let module = device.load_module(&IMAGE)?;
        // SAFETY: hipshim-build read these types from the source, and checked them against the code.
        ::core::result::Result::Ok(unsafe {{ Self {{
{values}            hipshim_module: module,
        }} }})
    }}

    /// The module, which lists its contents and launches by name.
    pub fn module(&self) -> &::hipshim::Module {{
        &self.hipshim_module
    }}
}}
"
    )
}
