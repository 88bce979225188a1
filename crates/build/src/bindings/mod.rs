//! Typed Rust bindings: the compiled code says what exists, and libclang says what type it has.

mod declarations;
mod host;
mod libclang;
mod members;
mod names;
mod read;
mod types;

pub use libclang::libclang_version;

use crate::cache::Made;
use crate::compile::{Compiler, HostObject, Job, Pass};
use crate::image::Built;
use crate::interface::{Interface, source_name};
use crate::source::Source;
use crate::{Error, Result, Target, jobs};
use declarations::Declarations;
use std::collections::{BTreeMap, BTreeSet};
use types::Types;

/// The names and comments are C++'s, and a program need not use all of them.
const ALLOW: &str = "#[allow(dead_code, nonstandard_style, missing_docs, clippy::all, clippy::pedantic, rustdoc::all)]\n";

pub fn write(
    compiler: &Compiler,
    built: &[Built],
    objects: &[HostObject],
    mapped: &BTreeMap<String, String>,
) -> Result<String> {
    let declarations = jobs::run_all(built, |built| declarations(compiler, built))?;
    let functions = jobs::run_all(objects, |it| {
        read_source(compiler, &it.source, &it.target, Pass::Host, &it.functions)
    })?;
    let definitions: BTreeMap<_, _> =
        declarations.iter().chain(&functions).flat_map(|unit| &unit.types).collect();
    for name in mapped.keys().filter(|name| definitions.keys().all(|key| key.name != **name)) {
        compiler.warn(&format!(
            "`map_type` names `{name}`, which is not a struct or enum of any kernel or variable"
        ));
    }
    let types = Types::new(definitions, mapped);
    let mut all = Vec::new();
    for (number, (built, declarations)) in built.iter().zip(&declarations).enumerate() {
        let found =
            members::of_unit(number, built, declarations, &types, |message| compiler.warn(message));
        all.extend(
            found.map_err(|problem| Error::Input(format!("{}: {problem}", built.unit.name())))?,
        );
    }
    let host = (!objects.is_empty())
        .then(|| host::write(&functions, &types, |message| compiler.warn(message)));
    Ok(types.write_all() + &members::write(&all) + &host.unwrap_or_default())
}

fn source_names(interface: &Interface) -> BTreeSet<String> {
    let variables = interface
        .variables
        .iter()
        .filter(|variable| !variable.is_internal())
        .map(|variable| &variable.symbol);
    interface
        .kernels
        .iter()
        .map(|kernel| &kernel.symbol)
        .chain(variables)
        .map(|symbol| source_name(symbol))
        .collect()
}

/// Reads the first target's pass, and then those of others only for what they alone have.
fn declarations(compiler: &Compiler, built: &Built) -> Result<Declarations> {
    let mut all = Declarations::default();
    for (target, code) in &built.codes {
        for source in built.unit.sources_for(target) {
            let wanted: Vec<String> =
                source_names(&code.interface).into_iter().filter(|name| !all.has(name)).collect();
            all.add(read_source(compiler, source, target, Pass::Device, &wanted)?);
        }
    }
    Ok(all)
}

fn read_source(
    compiler: &Compiler,
    source: &Source,
    target: &Target,
    pass: Pass,
    wanted: &[String],
) -> Result<Declarations> {
    if wanted.is_empty() {
        return Ok(Declarations::default());
    }
    let made = compiler.cache.get(
        ("declarations", &source.path, target, pass),
        (compiler.key(target), wanted),
        |folder| {
            let mut job = Job::new(folder, target);
            let value = read::read(
                &compiler.preprocess(source, pass, &mut job)?,
                wanted,
                compiler.standard_flag(),
            )?;
            Ok(Made::value(value, job.inputs))
        },
    );
    Ok(made?.value)
}
