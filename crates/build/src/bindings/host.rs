//! Declares the `extern "C"` functions of host code, with the same types as the kernels.

use super::ALLOW;
use super::declarations::{Declarations, Member, Type};
use super::names::{Scope, documentation};
use super::types::Types;

fn c_type(ty: &Type, types: &Types) -> String {
    match ty {
        Type::Unknown => "::core::ffi::c_void".into(),
        Type::Bool => "bool".into(),
        Type::Pointer { to, is_const } => {
            format!("*{} {}", if *is_const { "const" } else { "mut" }, c_type(to, types))
        }
        _ => types.stored(ty),
    }
}

/// Rust would pass these in other registers than C++ does.
fn is_passed_differently(ty: &Type) -> bool {
    matches!(ty, Type::Array(..))
}

pub fn write(all: &[Declarations], types: &Types, warn: impl Fn(&str)) -> String {
    let (mut text, mut names) = (String::new(), Scope::with(""));
    for (symbol, function) in all.iter().flat_map(|object| &object.kernels) {
        if function
            .parameters
            .iter()
            .map(|it| &it.ty)
            .chain([&function.result])
            .any(is_passed_differently)
        {
            warn(&format!(
                "`{symbol}` gets no binding: Rust cannot pass one of its types by value"
            ));
            continue;
        }
        let mut scope = Scope::with("");
        let parameter = |Member { name, ty, .. }: &Member| {
            format!(
                "{}: {}",
                scope.claim(if name.is_empty() { "unnamed" } else { name }),
                c_type(ty, types)
            )
        };
        let parameters = function.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let result = match &function.result {
            Type::Unknown => String::new(),
            ty => format!(" -> {}", c_type(ty, types)),
        };
        let comment = documentation(&function.comment, "");
        text += &format!(
            "{comment}#[link_name = {symbol:?}]\npub fn {}({parameters}){result};\n",
            names.claim(symbol)
        );
    }
    format!(
        "/// The `extern \"C\"` functions of the host code.\n{ALLOW}#[allow(unused_imports)]\npub mod host {{\nuse super::*;\nunsafe extern \"C\" {{\n{text}}}\n}}\n"
    )
}
