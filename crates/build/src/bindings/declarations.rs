//! The C++ declarations behind a unit's kernels and variables.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Declarations {
    /// By source name.
    pub kernels: BTreeMap<String, Kernel>,
    /// `None` for a variable that is constant or private to its file, which the host cannot set.
    pub variables: BTreeMap<String, Option<Variable>>,
    pub types: BTreeMap<TypeKey, Definition>,
}

impl Declarations {
    pub fn has(&self, name: &str) -> bool {
        self.kernels.contains_key(name) || self.variables.contains_key(name)
    }

    pub fn add(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        self.variables.extend(other.variables);
        self.types.extend(other.types);
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub comment: String,
    pub parameters: Vec<Member>,
    pub result: Type,
    pub has_launch_bounds: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Variable {
    pub comment: String,
    /// The texel of a reference.
    pub ty: Type,
    pub reference: Option<Reference>,
}

/// The rest of a texture or surface reference's declaration, in CUDA's numbers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reference {
    pub is_surface: bool,
    pub shape: i32,
    pub is_normalized: bool,
    /// Negative for any.
    pub filter: i32,
}

/// A parameter or a field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub comment: String,
    pub ty: Type,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Type {
    /// `void`, a function, or a type that is only declared.
    Unknown,
    Bool,
    /// A texture or surface object, by the name of its parameter's type.
    Object(String),
    /// A number or a vector, by its Rust path.
    Plain {
        path: String,
        align: u64,
    },
    Pointer {
        to: Box<Type>,
        is_const: bool,
    },
    Array(Box<Type>, u64),
    Defined(TypeKey),
}

impl Type {
    pub fn bytes(size: u64) -> Self {
        Self::Array(Box::new(Self::Plain { path: "u8".into(), align: 1 }), size)
    }
}

/// Two files may give one name to different types.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeKey {
    pub name: String,
    pub layout: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    pub comment: String,
    pub size: u64,
    pub align: u64,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    /// `is_complete` is false where bytes between the fields hold data too.
    Struct { fields: Vec<Member>, is_complete: bool },
    /// Each constant's name, comment and value.
    Enum { base: String, constants: Vec<(String, String, i64)> },
}
