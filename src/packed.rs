//! Reads an image that hipshim-build packed into bytes, for an object file or at run time.
//!
//! Four words come first: the format's name, the image's identity, and the lengths of the description
//! and of the whole. Each code follows the description, after a word with its length.

use crate::context::Context;
use crate::image::{Code, Kernel, Parameter, Unit, Variable};
use crate::{Error, Image, Module, Result, lock};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Mutex;

const FORMAT: &[u8] = b"hipshim1";
pub const HEAD_BYTES: usize = 32;

fn word(bytes: &[u8], index: usize) -> Option<usize> {
    Some(usize::from_le_bytes(*bytes.get(8 * index..)?.first_chunk()?))
}

/// The identity and the length of the image that starts so.
pub fn head(bytes: &[u8]) -> Option<(usize, usize)> {
    word(bytes, 1).zip(word(bytes, 3)).filter(|_| bytes.starts_with(FORMAT))
}

fn describe(text: &'static str) -> Option<Image> {
    // The lines are read from the last, so that each owner comes after its parts.
    let (mut units, mut codes, mut kernels, mut variables) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    fn finish<T>(parts: &mut Vec<T>) -> &'static [T] {
        Vec::from_iter(parts.drain(..).rev()).leak()
    }
    for line in text.lines().rev() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["unit", source] => units.push(Unit { source, codes: finish(&mut codes) }),
            ["code", target] => codes.push(Code {
                target,
                bytes: &[],
                kernels: finish(&mut kernels),
                variables: finish(&mut variables),
            }),
            ["kernel", name, symbol, parameters, references, refusal] => {
                let parameter = |text: &str| {
                    let (offset, size) = text.split_once('+')?;
                    Some(Parameter { offset: offset.parse().ok()?, size: size.parse().ok()? })
                };
                kernels.push(Kernel {
                    name,
                    symbol,
                    parameters: parameters
                        .split_whitespace()
                        .map(parameter)
                        .collect::<Option<Vec<_>>>()?
                        .leak(),
                    references: Vec::from_iter(references.split_whitespace()).leak(),
                    refusal: Some(refusal).filter(|it| !it.is_empty()),
                });
            }
            ["variable", name, symbol, size, is_constant, is_internal] => {
                variables.push(Variable {
                    name,
                    symbol,
                    size: size.parse().ok()?,
                    is_constant: is_constant.parse().ok()?,
                    is_internal: is_internal.parse().ok()?,
                })
            }
            _ => return None,
        }
    }
    let mut targets =
        Vec::from_iter(units.iter().flat_map(|unit| unit.codes).map(|code| code.target));
    targets.sort_unstable();
    targets.dedup();
    // SAFETY: hipshim-build wrote the description, and `load` gives each code its bytes.
    Some(unsafe { Image::new(targets.leak(), finish(&mut units)) })
}

/// Names are `'static` in the API, so each distinct description is kept. Its code is not.
fn interned(text: &str) -> Option<&'static Image> {
    static KNOWN: Mutex<BTreeMap<&str, &Image>> = Mutex::new(BTreeMap::new());
    let mut known = lock(&KNOWN);
    if !known.contains_key(text) {
        let text: &'static str = text.to_owned().leak();
        known.insert(text, Box::leak(describe(text)?.into()));
    }
    known.get(text).copied()
}

fn unpack(bytes: &[u8]) -> Option<(&'static Image, Vec<&[u8]>)> {
    head(bytes)?;
    let (text, mut rest) = bytes[HEAD_BYTES..].split_at_checked(word(bytes, 2)?)?;
    let image = interned(std::str::from_utf8(text).ok()?)?;
    let mut codes = Vec::new();
    for _ in image.units.iter().flat_map(|unit| unit.codes) {
        let (code, after) = rest.get(8..)?.split_at_checked(word(rest, 0)?)?;
        codes.push(code);
        rest = after;
    }
    Some((image, codes))
}

/// # Safety
///
/// The bytes must be what hipshim-build packed, whole or cut short.
pub unsafe fn load<'b>(
    context: &'static Context,
    bytes: &'b [u8],
    keep: impl Fn(&'b [u8]) -> Cow<'static, [u8]>,
) -> Result<Module> {
    let (image, codes) = unpack(bytes).ok_or_else(|| {
        Error::NoCode(
            "the device code is cut short, or from another version of hipshim; build it again"
                .into(),
        )
    })?;
    Module::with_bytes(context, image, |wanted| {
        let mut all = image.units.iter().flat_map(|unit| unit.codes).zip(&codes);
        all.find(|(code, _)| std::ptr::eq(*code, wanted))
            .map(|(_, bytes)| keep(bytes))
            .unwrap_or_default()
    })
}
