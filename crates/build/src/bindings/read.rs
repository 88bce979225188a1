//! Reads declarations from the preprocessed text of a device pass.
#![allow(non_upper_case_globals, reason = "libclang's constants are matched by their own names")]

use super::declarations::{
    Body, Declarations, Definition, Kernel, Member, Reference, Type, TypeKey, Variable,
};
use super::libclang::{self, Cursor, Parsed};
use super::names::{split_parameters, twin};
use crate::interface::{pack, source_name};
use crate::{Result, cache};
use clang_sys::*;
use std::collections::{BTreeSet, HashMap};

const PROBE: &str = "hipshim_probe_";

/// As plain C++, a kernel has its device symbol. Its launch bounds survive as an annotation.
const FLAGS: [&str; 7] = [
    "-xc++",
    "-std=c++17",
    "-w",
    "-ferror-limit=0",
    "-fparse-all-comments",
    "-Damdgpu_flat_work_group_size(...)=annotate(\"bounds\")",
    "-Dlaunch_bounds(...)=annotate(\"bounds\")",
];

#[derive(Default)]
struct Reader<'p> {
    declarations: Declarations,
    /// Function templates, by qualified name.
    templates: HashMap<String, Cursor<'p>>,
    /// Templates' instances that only a skipped body would have completed.
    incomplete: BTreeSet<String>,
}

/// Finds what it can of the kernels and variables with these source names.
pub fn read(
    preprocessed: &str,
    wanted: &[String],
    standard: Option<&String>,
) -> Result<Declarations> {
    let flags: Vec<String> = FLAGS.into_iter().map(Into::into).chain(standard.cloned()).collect();
    let mut text = preprocessed.to_owned();
    // libclang does not list a template's instances, but an instance's symbol spells its parameters.
    for (number, name) in wanted.iter().enumerate() {
        if let (instance, Some(parameters)) = split_parameters(name)
            && instance.ends_with('>')
        {
            text += &format!("\nvoid {PROBE}{number}({parameters});");
        }
    }
    let mut completed = BTreeSet::new();
    loop {
        let parsed = Parsed::new(&text, &flags)?;
        let mut reader = Reader::default();
        reader.scope(parsed.root(), "", wanted);
        if reader.incomplete.is_subset(&completed) {
            return Ok(reader.declarations);
        }
        text.extend(
            reader
                .incomplete
                .difference(&completed)
                .map(|name| format!("\nstatic_assert(sizeof({name}));")),
        );
        completed.extend(reader.incomplete);
    }
}

impl<'p> Reader<'p> {
    fn scope(&mut self, scope: Cursor<'p>, prefix: &str, wanted: &[String]) {
        let is_wanted = |name: &String| wanted.binary_search(name).is_ok();
        for item in scope.children().into_iter().filter(|item| !item.is_invalid()) {
            match item.kind() {
                CXCursor_Namespace if !item.name().is_empty() => {
                    self.scope(item, &format!("{prefix}{}::", item.name()), wanted)
                }
                CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl => {
                    self.scope(item, prefix, wanted)
                }
                CXCursor_FunctionTemplate => {
                    self.templates.insert(format!("{prefix}{}", item.name()), item);
                }
                CXCursor_FunctionDecl => {
                    let probed = item
                        .name()
                        .strip_prefix(PROBE)
                        .and_then(|number| wanted.get(number.parse::<usize>().ok()?));
                    let (name, described) = match probed {
                        Some(name) => (
                            name.clone(),
                            name.split('<')
                                .next()
                                .and_then(|base| self.templates.get(base))
                                .copied(),
                        ),
                        None => (source_name(&item.symbol()), Some(item)),
                    };
                    if let Some(described) = described.filter(|_| is_wanted(&name)) {
                        let kernel = self.kernel(item, described);
                        self.declarations.kernels.insert(name, kernel);
                    }
                }
                CXCursor_VarDecl
                    if is_wanted(&format!("{prefix}{}", item.name()))
                        || is_wanted(&item.name()) =>
                {
                    let is_settable = item.linkage() == CXLinkage_External && !is_const(item.ty());
                    let (comment, reference) = (item.comment(), reference(item.ty().canonical()));
                    let ty = if reference.is_some() {
                        item.ty().canonical().first_template_argument()
                    } else {
                        item.ty()
                    };
                    let variable = (is_settable || reference.is_some()).then(|| Variable {
                        comment,
                        ty: self.ty(ty),
                        reference,
                    });
                    self.declarations.variables.insert(source_name(&item.symbol()), variable);
                }
                _ => {}
            }
        }
    }

    /// `typed` has the parameters' types, and `described` has all else.
    fn kernel(&mut self, typed: Cursor, described: Cursor) -> Kernel {
        fn parameters(function: Cursor<'_>) -> Vec<Cursor<'_>> {
            function
                .children()
                .into_iter()
                .filter(|child| child.kind() == CXCursor_ParmDecl)
                .collect()
        }
        let mut names = parameters(described).into_iter().map(Cursor::name);
        let (mut types, mut layouts) = (Vec::new(), Vec::new());
        for ty in parameters(typed).into_iter().map(Cursor::ty) {
            let (ty, layout) = match self.ty(ty) {
                pointer @ Type::Pointer { .. } => (pointer, (8, 8)),
                Type::Array(to, _) if is_array(ty.canonical()) => {
                    (Type::Pointer { to, is_const: is_const(ty) }, (8, 8))
                }
                value => (value, (ty.size().unwrap_or(0), ty.align().unwrap_or(1))),
            };
            types.push(ty);
            layouts.push(layout);
        }
        let member = |(ty, place): (Type, crate::interface::Parameter)| Member {
            name: names.next().unwrap_or_default(),
            comment: String::new(),
            ty,
            offset: place.offset,
            size: place.size,
        };
        Kernel {
            comment: described.comment(),
            parameters: types.into_iter().zip(pack(layouts)).map(member).collect(),
            result: self.ty(typed.result_type()),
            has_launch_bounds: described
                .children()
                .iter()
                .any(|it| it.kind() == CXCursor_AnnotateAttr && it.name() == "bounds"),
        }
    }

    fn ty(&mut self, ty: libclang::Type) -> Type {
        let plain = |path: String| Type::Plain { path, align: ty.size().unwrap_or(1) };
        let bits = ty.size().unwrap_or(0) * 8;
        match ty.kind() {
            CXType_Elaborated => self.ty(ty.named()),
            CXType_Typedef => match ty.declaration().name().as_str() {
                "size_t" | "uintptr_t" => plain("usize".into()),
                "ssize_t" | "ptrdiff_t" | "intptr_t" => plain("isize".into()),
                "cudaTextureObject_t" | "CUtexObject" => Type::Object("TextureObject".into()),
                "cudaSurfaceObject_t" | "CUsurfObject" => Type::Object("SurfaceObject".into()),
                _ => self.ty(ty.declaration().aliased_type()),
            },
            CXType_Bool => Type::Bool,
            CXType_Char_U..=CXType_UInt128 => plain(format!("u{bits}")),
            CXType_Char_S..=CXType_Int128 => plain(format!("i{bits}")),
            CXType_Float | CXType_Double => plain(format!("f{bits}")),
            CXType_Half | CXType_Float16 => plain("::hipshim::f16".into()),
            CXType_BFloat16 => plain("::hipshim::bf16".into()),
            CXType_Pointer | CXType_LValueReference => Type::Pointer {
                to: Box::new(self.ty(ty.pointee())),
                is_const: is_const(ty.pointee()),
            },
            CXType_ConstantArray | CXType_IncompleteArray => {
                Type::Array(Box::new(self.ty(ty.element())), ty.length().unwrap_or(0))
            }
            CXType_Vector | CXType_ExtVector | CXType_Complex => Type::Array(
                Box::new(self.ty(ty.element())),
                bits / 8 / ty.element().size().unwrap_or(1),
            ),
            CXType_Record | CXType_Enum => self.defined(ty.declaration()),
            CXType_Void | CXType_FunctionProto => Type::Unknown,
            kind if kind != ty.canonical().kind() => self.ty(ty.canonical()),
            _ => ty.size().map_or(Type::Unknown, Type::bytes),
        }
    }

    fn defined(&mut self, declaration: Cursor) -> Type {
        let ty = declaration.ty().canonical();
        let name = ty.name().replace("(anonymous namespace)::", "");
        if let Some((path, align)) = twin(&name) {
            return Type::Plain { path, align };
        }
        let (Some(size), Some(align)) = (ty.size(), ty.align()) else {
            self.incomplete.extend(name.ends_with('>').then_some(name));
            return Type::Unknown;
        };
        let members = if ty.kind() == CXType_Enum { declaration.children() } else { ty.fields() };
        let spelling =
            |member: &Cursor| (member.name(), member.ty().canonical().name(), member.enum_value());
        let key = TypeKey {
            name,
            layout: cache::hash((size, align, members.iter().map(spelling).collect::<Vec<_>>())),
        };
        if !self.declarations.types.contains_key(&key) {
            // A struct may point to its own kind, so it is known before its fields are read.
            let body = Body::Struct { fields: Vec::new(), is_complete: false };
            let mut definition = Definition { comment: declaration.comment(), size, align, body };
            self.declarations.types.insert(key.clone(), definition.clone());
            match declaration.kind() {
                CXCursor_EnumDecl => definition.body = self.enum_body(declaration, &members),
                CXCursor_UnionDecl => {}
                _ => definition.body = self.struct_body(declaration, &members),
            }
            self.declarations.types.insert(key.clone(), definition);
        }
        Type::Defined(key)
    }

    fn enum_body(&mut self, declaration: Cursor, members: &[Cursor]) -> Body {
        let base = match self.ty(declaration.enum_base().canonical()) {
            Type::Plain { path, .. } => path,
            _ => "u8".into(),
        };
        let constants = members.iter().filter(|member| member.kind() == CXCursor_EnumConstantDecl);
        Body::Enum {
            base,
            constants: constants.map(|it| (it.name(), it.comment(), it.enum_value())).collect(),
        }
    }

    fn struct_body(&mut self, declaration: Cursor, members: &[Cursor]) -> Body {
        let mut fields = Vec::new();
        for field in members.iter().filter(|field| !field.is_bit_field()) {
            if let (Some(bits), Some(size)) = (field.offset_bits(), field.ty().size()) {
                fields.push(Member {
                    name: field.name(),
                    comment: field.comment(),
                    ty: self.ty(field.ty()),
                    offset: bits / 8,
                    size,
                });
            }
        }
        let is_complete = fields.len() == members.len();
        // What lies before the first field belongs to a base class, or points to virtual functions.
        let start =
            fields.first().map_or(declaration.ty().size().unwrap_or(0), |first| first.offset);
        let children = declaration.children();
        if let [base] = children
            .iter()
            .filter(|child| child.kind() == CXCursor_CXXBaseSpecifier)
            .collect::<Vec<_>>()[..]
            && let (Some(size), Some(align)) =
                (base.ty().size(), fields.first().map_or(Some(1), |_| members[0].ty().align()))
            && size.next_multiple_of(align) == start
        {
            fields.insert(
                0,
                Member {
                    name: "base".into(),
                    comment: String::new(),
                    ty: self.ty(base.ty()),
                    offset: 0,
                    size,
                },
            );
        }
        Body::Struct {
            is_complete: is_complete && fields.first().is_some_and(|first| first.offset == 0),
            fields,
        }
    }
}

/// Reads the `Declared` member that `hipshim/textures/references.h` gives a reference.
fn reference(ty: libclang::Type) -> Option<Reference> {
    let declared = ty.fields().last()?.ty().canonical().name();
    let numbers = declared.strip_prefix("hipshim::detail::Declared<")?.strip_suffix('>')?;
    let mut numbers = numbers.split(", ").map(|number| number.parse().ok());
    let (shape, is_normalized, filter) =
        (numbers.next()??, numbers.next()?? != 0, numbers.next()??);
    Some(Reference { is_surface: ty.name().starts_with("surface"), shape, is_normalized, filter })
}

fn is_array(ty: libclang::Type) -> bool {
    matches!(ty.kind(), CXType_ConstantArray | CXType_IncompleteArray)
}

/// An array is constant where its elements are.
fn is_const(ty: libclang::Type) -> bool {
    ty.canonical().is_const() || (is_array(ty.canonical()) && is_const(ty.canonical().element()))
}
