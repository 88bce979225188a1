//! Writes Rust definitions for C++ structs and enums, with checks of their layout.

use super::ALLOW;
use super::declarations::{Body, Definition, Member, Type, TypeKey};
use super::names::{Scope, documentation};
use std::collections::BTreeMap;

/// Names that the generated code itself uses.
const RESERVED: &str =
    "Kernels IMAGE host bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

pub struct Types<'a> {
    definitions: BTreeMap<&'a TypeKey, &'a Definition>,
    mapped: &'a BTreeMap<String, String>,
    names: BTreeMap<&'a TypeKey, String>,
}

impl<'a> Types<'a> {
    pub fn new(
        definitions: BTreeMap<&'a TypeKey, &'a Definition>,
        mapped: &'a BTreeMap<String, String>,
    ) -> Self {
        let mut scope = Scope::with(RESERVED);
        let name = |&key: &&'a TypeKey| {
            // libclang names an unnamed type by its place in the source.
            let own = key.name.split('(').next().unwrap_or_default().to_owned()
                + if key.name.contains('(') { " Unnamed" } else { "" };
            (key, mapped.get(&key.name).cloned().unwrap_or_else(|| scope.claim(&own)))
        };
        Self { names: definitions.keys().map(name).collect(), definitions, mapped }
    }

    /// The Rust type of a value in device memory.
    pub fn stored(&self, ty: &Type) -> String {
        match ty {
            Type::Unknown => "::hipshim::Void".into(),
            Type::Bool => "::hipshim::Bool".into(),
            Type::Object(_) => "u64".into(),
            Type::Plain { path, .. } => path.clone(),
            Type::Pointer { to, .. } => format!("::hipshim::DevicePtr<{}>", self.stored(to)),
            Type::Array(element, length) => format!("[{}; {length}]", self.stored(element)),
            Type::Defined(key) => self.names[key].clone(),
        }
    }

    /// The Rust type that stands for a kernel's parameter.
    pub fn parameter(&self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Object(name) => format!("::hipshim::param::{name}"),
            Type::Pointer { to, is_const } => {
                let kind = if *is_const { "Const" } else { "Mut" };
                match **to {
                    Type::Unknown => format!("::hipshim::param::{kind}Void"),
                    _ => format!("::hipshim::param::{kind}Ptr<{}>", self.stored(to)),
                }
            }
            _ => self.stored(ty),
        }
    }

    fn align(&self, ty: &Type) -> u64 {
        match ty {
            Type::Unknown | Type::Bool => 1,
            Type::Plain { align, .. } => *align,
            Type::Pointer { .. } | Type::Object(_) => 8,
            Type::Array(element, _) => self.align(element),
            Type::Defined(key) => self.definitions[key].align,
        }
    }

    /// Whether `test` holds for each struct and enum inside a value of the type.
    fn all_within(&self, ty: &Type, test: &impl Fn(&TypeKey) -> bool) -> bool {
        match ty {
            Type::Array(element, _) => self.all_within(element, test),
            Type::Defined(key) => {
                test(key)
                    && self
                        .fields(self.definitions[key])
                        .iter()
                        .all(|field| self.all_within(&field.ty, test))
            }
            _ => true,
        }
    }

    /// A struct's fields, with bytes wherever Rust's own padding would not give C++'s layout.
    fn fields(&self, definition: &Definition) -> Vec<Member> {
        let Body::Struct { fields, is_complete } = &definition.body else { return Vec::new() };
        let (mut all, mut end) = (Vec::new(), 0u64);
        let mut pad = |all: &mut Vec<Member>, offset: u64, align: u64, size: u64| {
            if offset > end && !(*is_complete && end.next_multiple_of(align) == offset) {
                let comment =
                    "Padding, or what Rust has no fields for: a union, bit fields or a base class."
                        .into();
                all.push(Member {
                    name: format!("bytes_{end}"),
                    comment,
                    ty: Type::bytes(offset - end),
                    offset: end,
                    size: offset - end,
                });
            }
            end = offset + size;
        };
        for field in fields {
            // A packed field that Rust cannot place becomes its bytes.
            let is_aligned = field.offset % self.align(&field.ty) == 0
                && self.align(&field.ty) <= definition.align;
            let can_pack = definition.align == 1 && self.is_packable(&field.ty);
            let ty =
                if is_aligned || can_pack { field.ty.clone() } else { Type::bytes(field.size) };
            pad(&mut all, field.offset, self.align(&ty).min(definition.align), field.size);
            all.push(Member { ty, ..field.clone() });
        }
        pad(&mut all, definition.size, definition.align, 0);
        all
    }

    /// Rust refuses a type with a stated alignment inside a packed one.
    fn is_packable(&self, ty: &Type) -> bool {
        match ty {
            Type::Plain { path, .. } => !path.starts_with("::"),
            Type::Array(element, _) => self.is_packable(element),
            Type::Defined(key) => {
                self.definitions[key].align == 1
                    || matches!(self.definitions[key].body, Body::Enum { .. })
            }
            _ => true,
        }
    }

    pub fn write_all(&self) -> String {
        self.definitions.iter().map(|(key, definition)| self.write(key, definition)).collect()
    }

    fn write(&self, key: &TypeKey, definition: &Definition) -> String {
        let (name, Definition { comment, size, align, body }) = (&self.names[key], definition);
        let mut checks = vec![
            format!("::core::mem::size_of::<{name}>() == {size}"),
            format!("::core::mem::align_of::<{name}>() == {align}"),
        ];
        let mut text = String::new();
        let is_generated = |key: &TypeKey| !self.mapped.contains_key(&key.name);
        if is_generated(key) {
            let ty = Type::Defined(key.clone());
            text += &(documentation(comment, &format!("`{}` in the kernels' source.", key.name))
                + ALLOW);
            text += &match body {
                Body::Enum { base, constants } => write_enum(name, base, constants),
                Body::Struct { .. } => self.write_struct(
                    name,
                    definition,
                    self.all_within(&ty, &is_generated),
                    &mut checks,
                ),
            };
            let has_no_padding = |key: &TypeKey| {
                let definition = self.definitions[key];
                let filled: u64 = self.fields(definition).iter().map(|field| field.size).sum();
                is_generated(key)
                    && (filled == definition.size || matches!(definition.body, Body::Enum { .. }))
            };
            let contract =
                if self.all_within(&ty, &has_no_padding) { "Pod" } else { "AnyBitPattern" };
            for contract in ["Zeroable", contract] {
                text += &format!(
                    "// SAFETY: every field has this trait.\nunsafe impl ::hipshim::bytemuck::{contract} for {name} {{}}\n"
                );
            }
            text += &format!(
                "impl ::core::default::Default for {name} {{\n    fn default() -> Self {{ ::hipshim::bytemuck::Zeroable::zeroed() }}\n}}\n"
            );
        }
        let message = format!(
            "`{name}` does not have the layout of the kernels' `{}`: {size} bytes, aligned to {align}",
            key.name
        );
        text + &format!(
            "{ALLOW}const _: () = {{\n    const fn is_element<T: ::hipshim::Element>() {{}}\n    is_element::<{name}>();\n    \
             ::core::assert!({}, \"{{}}\", {message:?});\n}};\n",
            checks.join(" && ")
        )
    }

    fn write_struct(
        &self,
        name: &str,
        definition: &Definition,
        can_compare: bool,
        checks: &mut Vec<String>,
    ) -> String {
        let representation = if definition.align == 1 {
            "packed".into()
        } else {
            format!("align({})", definition.align)
        };
        let derived = if can_compare { ", Debug, PartialEq" } else { "" };
        let mut text = format!(
            "#[repr(C, {representation})]\n#[derive(Clone, Copy{derived})]\npub struct {name} {{\n"
        );
        let mut scope = Scope::default();
        for field in self.fields(definition) {
            let field_name = scope.claim(&field.name);
            checks
                .push(format!("::core::mem::offset_of!({name}, {field_name}) == {}", field.offset));
            let documentation =
                documentation(&field.comment, &format!("At byte {}.", field.offset));
            text +=
                &format!("    {documentation}    pub {field_name}: {},\n", self.stored(&field.ty));
        }
        text + "}\n"
    }
}

/// Device memory can hold any value, so an enum is an integer with constants.
fn write_enum(name: &str, base: &str, constants: &[(String, String, i64)]) -> String {
    let mut scope = Scope::default();
    let constant = |(constant, comment, value): &(String, String, i64)| {
        let documentation = documentation(comment, &format!("`{constant}`"));
        format!(
            "    {documentation}    pub const {}: Self = Self({value}_i64 as {base});\n",
            scope.claim(constant)
        )
    };
    format!(
        "#[repr(transparent)]\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub struct {name}(pub {base});\n{ALLOW}impl {name} {{\n{}}}\n",
        constants.iter().map(constant).collect::<String>()
    )
}
