//! Packs a unit's code and its description into bytes, which hipshim's `packed` module reads.

use crate::image::Built;
use crate::interface::source_name;
use crate::{Result, Target, cache, files};
use std::collections::HashMap;
use std::path::Path;

const FORMAT: &[u8] = b"hipshim1";
/// Clang's host code would pass such a kernel the wrong bytes.
const UNLIKE: &str = "nvcc lays out its arguments otherwise than clang, as it may a lambda's captures; build for NVIDIA alone";

fn line(fields: &[&str]) -> String {
    fields.iter().map(|field| field.replace(['\t', '\n', '\r'], " ")).collect::<Vec<_>>().join("\t")
        + "\n"
}

fn description(built: &Built) -> String {
    let others = built.codes.iter().filter(|(target, _)| !matches!(target, Target::Nvidia(_)));
    let clangs: HashMap<_, _> = others
        .flat_map(|(_, code)| &code.interface.kernels)
        .map(|it| (source_name(&it.symbol), &it.parameters))
        .collect();
    let mut text = line(&["unit", &built.unit.name()]);
    for (target, code) in &built.codes {
        text += &line(&["code", &target.to_string()]);
        for it in &code.interface.kernels {
            let parameters: Vec<_> =
                it.parameters.iter().map(|it| format!("{}+{}", it.offset, it.size)).collect();
            let is_unlike = matches!(target, Target::Nvidia(_))
                && clangs
                    .get(&source_name(&it.symbol))
                    .is_some_and(|&other| other != &it.parameters);
            let refusal = it.refusal.as_deref().or(is_unlike.then_some(UNLIKE)).unwrap_or_default();
            text += &line(&[
                "kernel",
                &source_name(&it.symbol),
                &it.symbol,
                &parameters.join(" "),
                &it.references.join(" "),
                refusal,
            ]);
        }
        for it in &code.interface.variables {
            let (size, is_constant, is_internal) =
                (it.size.to_string(), it.is_constant.to_string(), it.is_internal().to_string());
            text += &line(&[
                "variable",
                &source_name(&it.symbol),
                &it.symbol,
                &size,
                &is_constant,
                &is_internal,
            ]);
        }
    }
    text
}

fn word(value: usize) -> [u8; 8] {
    (value as u64).to_le_bytes()
}

pub fn write(built: &Built) -> Result<Vec<u8>> {
    let text = description(built);
    let mut body = text.clone().into_bytes();
    for (_, code) in &built.codes {
        let bytes = files::read(Path::new(&code.path))?;
        body.extend(word(bytes.len()).into_iter().chain(bytes));
    }
    // Two builds of one source each have their own variables, so the place counts too.
    let identity = cache::hash((&body, built.codes.first().map(|(_, code)| &code.path)));
    Ok([FORMAT, &identity.to_le_bytes(), &word(text.len()), &word(32 + body.len()), &body].concat())
}

/// What names the same image without holding it, for the other objects of a linked unit.
pub fn reference_to(packed: &[u8]) -> Vec<u8> {
    [&packed[..16], &word(0), &word(0)].concat()
}
