//! Rust names and documentation for C++ ones.

use std::collections::HashSet;

/// Each vector family: its name in CUDA, its element in C++, and the element's size.
const VECTORS: [(&str, &str, u64); 12] = [
    ("char", "char", 1),
    ("uchar", "unsigned char", 1),
    ("short", "short", 2),
    ("ushort", "unsigned short", 2),
    ("int", "int", 4),
    ("uint", "unsigned int", 4),
    ("long", "long", 8),
    ("ulong", "unsigned long", 8),
    ("longlong", "long long", 8),
    ("ulonglong", "unsigned long long", 8),
    ("float", "float", 4),
    ("double", "double", 8),
];

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static \
    struct trait true try type typeof unsafe unsized use virtual where while yield";
/// Keywords that not even `r#` frees.
const UNUSABLE: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// The path and the alignment of hipshim's own type for a C++ one.
pub fn twin(cpp_name: &str) -> Option<(String, u64)> {
    let (name, align) = match cpp_name {
        "__half" => ("f16".into(), 2),
        "__half2" => ("Half2".into(), 4),
        "hipshim::complex<float>" | "pycuda::complex<float>" => ("Complex<f32>".into(), 4),
        "hipshim::complex<double>" | "pycuda::complex<double>" => ("Complex<f64>".into(), 8),
        "__nv_bfloat16" | "__hip_bfloat16" | "hip_bfloat16" => ("bf16".into(), 2),
        "__nv_bfloat162" | "__hip_bfloat162" => ("Bf162".into(), 4),
        _ => VECTORS
            .iter()
            .flat_map(|family| (1..=4).map(move |length| (family, length)))
            .find_map(|((family, element, size), length)| {
                let is_named = cpp_name == format!("{family}{length}")
                    || cpp_name == format!("HIP_vector_type<{element}, {length}>");
                let align = if length == 3 { *size } else { (size * length).min(16) };
                is_named.then(|| {
                    (format!("{}{}{length}", family[..1].to_uppercase(), &family[1..]), align)
                })
            })?,
    };
    Some((format!("::hipshim::{name}"), align))
}

/// A source name without its parameter list, and that list if it has one.
pub fn split_parameters(name: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    let is_opening = |&(_, letter): &(usize, char)| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    };
    match name.char_indices().rev().find(is_opening) {
        Some((start, '(')) => (&name[..start], Some(&name[start + 1..name.len() - 1])),
        _ => (name, None),
    }
}

/// The words of a C++ name, between underscores: `ns::sum<float, 4>` gives `ns_sum_float_4`.
pub fn words(name: &str) -> String {
    let name = name.replace('*', " ptr ").replace('-', " minus ");
    let words: Vec<&str> = name
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .filter(|it| !it.is_empty())
        .collect();
    match words.join("_") {
        joined if joined.starts_with(|it: char| it.is_alphabetic() || it == '_') => joined,
        joined => format!("unnamed{joined}"),
    }
}

/// The names that are taken in one Rust scope.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn with(taken: &str) -> Self {
        Self(taken.split(' ').map(Into::into).collect())
    }

    /// An identifier for `name` that nothing else in the scope has.
    pub fn claim(&mut self, name: &str) -> String {
        let base = words(name) + if UNUSABLE.contains(&name) { "_" } else { "" };
        let mut unique = base.clone();
        for number in 2.. {
            if self.0.insert(unique.clone()) {
                break;
            }
            unique = format!("{base}_{number}");
        }
        if KEYWORDS.split_whitespace().any(|keyword| keyword == unique) {
            format!("r#{unique}")
        } else {
            unique
        }
    }
}

/// A `doc` attribute with a C++ comment's text, then `note`. No part of the comment becomes a doctest.
pub fn documentation(comment: &str, note: &str) -> String {
    let clean = |line: &str| {
        let line = line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '!']);
        let line = line.strip_prefix("< ").unwrap_or(line).replace("```", "`").replace("~~~", "~");
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let text = comment.lines().map(clean).collect::<Vec<_>>().join("\n");
    format!("#[doc = {:?}]\n", format!("{}\n\n{note}", text.trim()).trim())
}
