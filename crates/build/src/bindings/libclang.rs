//! The few calls of libclang that reading declarations needs, made safe.

use crate::{Error, Result};
use clang_sys::*;
use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

/// Makes libclang callable on this thread.
fn load_library() -> Result<()> {
    static LIBRARY: Mutex<Option<Arc<SharedLibrary>>> = Mutex::new(None);
    let mut library = LIBRARY.lock().unwrap_or_else(PoisonError::into_inner);
    if library.is_none() {
        *library = Some(Arc::new(load_manually().map_err(|cause| Error::Toolchain {
            problem: format!("Typed bindings need libclang: {cause}"),
            fix: "Install it (Debian and Ubuntu: apt install libclang-dev), or set LIBCLANG_PATH to its folder.".into(),
        })?));
    }
    set_library(library.clone());
    Ok(())
}

/// The version of the libclang that types the bindings.
pub fn libclang_version() -> Result<String> {
    load_library()?;
    // SAFETY: the library is loaded, and the call takes nothing.
    Ok(text(unsafe { clang_getClangVersion() }))
}

fn text(string: CXString) -> String {
    // SAFETY: libclang just returned the string; it is copied before it is freed, once.
    unsafe {
        let pointer = clang_getCString(string);
        let text = if pointer.is_null() {
            String::new()
        } else {
            CStr::from_ptr(pointer).to_string_lossy().into()
        };
        clang_disposeString(string);
        text
    }
}

/// Parsed C++, without function bodies. Errors in it only mark declarations as invalid.
pub struct Parsed {
    index: CXIndex,
    unit: CXTranslationUnit,
}

impl Parsed {
    pub fn new(source: &str, flags: &[String]) -> Result<Self> {
        load_library()?;
        let flags: Vec<CString> =
            flags.iter().filter_map(|flag| CString::new(flag.as_str()).ok()).collect();
        let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        let name = c"declarations.cpp".as_ptr();
        let mut file = CXUnsavedFile {
            Filename: name,
            Contents: source.as_ptr().cast(),
            Length: source.len() as _,
        };
        let options = CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing;
        // SAFETY: the library is loaded, and each pointer has its stated length until the call returns.
        let parsed = unsafe {
            let index = clang_createIndex(0, 0);
            Self {
                index,
                unit: clang_parseTranslationUnit(
                    index,
                    name,
                    flags.as_ptr(),
                    flags.len() as _,
                    &mut file,
                    1,
                    options,
                ),
            }
        };
        if parsed.unit.is_null() {
            let fix =
                "Set LIBCLANG_PATH to the folder of a libclang as new as the compiler.".into();
            return Err(Error::Toolchain {
                problem: "libclang cannot parse the kernels' declarations.".into(),
                fix,
            });
        }
        Ok(parsed)
    }

    pub fn root(&self) -> Cursor<'_> {
        // SAFETY: the unit is alive, and the cursor borrows it.
        Cursor(unsafe { clang_getTranslationUnitCursor(self.unit) }, PhantomData)
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        // SAFETY: no cursor outlives `self`, and libclang ignores a null unit.
        unsafe {
            clang_disposeTranslationUnit(self.unit);
            clang_disposeIndex(self.index);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'p>(CXCursor, PhantomData<&'p Parsed>);

#[derive(Clone, Copy)]
pub struct Type<'p>(CXType, PhantomData<&'p Parsed>);

/// Methods that ask libclang one thing about `self`.
macro_rules! queries {
    ($($name:ident -> $result:ty = $function:ident then $convert:expr;)*) => {$(
        pub fn $name(self) -> $result {
            // SAFETY: `self` borrows its unit, on the thread that loaded the library, and libclang
            // answers a query that does not apply with an invalid value.
            $convert(unsafe { $function(self.0) })
        }
    )*};
}

fn cursor<'p>(raw: CXCursor) -> Cursor<'p> {
    Cursor(raw, PhantomData)
}

fn ty<'p>(raw: CXType) -> Type<'p> {
    Type(raw, PhantomData)
}

fn is_set(flag: u32) -> bool {
    flag != 0
}

/// libclang's errors are negative.
fn amount(value: i64) -> Option<u64> {
    value.try_into().ok()
}

fn collect<'p>(visit: impl FnOnce(*mut c_void)) -> Vec<Cursor<'p>> {
    let mut found: Vec<CXCursor> = Vec::new();
    visit((&raw mut found).cast());
    found.into_iter().map(cursor).collect()
}

extern "C" fn push(found: CXCursor, list: CXClientData) -> CXVisitorResult {
    // SAFETY: `collect` passes its own vector, which nothing else uses during the visit.
    unsafe { (*list.cast::<Vec<CXCursor>>()).push(found) };
    CXVisit_Continue
}

impl<'p> Cursor<'p> {
    queries! {
        kind -> CXCursorKind = clang_getCursorKind then std::convert::identity;
        name -> String = clang_getCursorSpelling then text;
        symbol -> String = clang_Cursor_getMangling then text;
        comment -> String = clang_Cursor_getRawCommentText then text;
        ty -> Type<'p> = clang_getCursorType then ty;
        aliased_type -> Type<'p> = clang_getTypedefDeclUnderlyingType then ty;
        result_type -> Type<'p> = clang_getCursorResultType then ty;
        enum_base -> Type<'p> = clang_getEnumDeclIntegerType then ty;
        enum_value -> i64 = clang_getEnumConstantDeclValue then std::convert::identity;
        offset_bits -> Option<u64> = clang_Cursor_getOffsetOfField then amount;
        is_bit_field -> bool = clang_Cursor_isBitField then is_set;
        is_invalid -> bool = clang_isInvalidDeclaration then is_set;
        linkage -> CXLinkageKind = clang_getCursorLinkage then std::convert::identity;
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn visit(
            child: CXCursor,
            _: CXCursor,
            list: CXClientData,
        ) -> CXChildVisitResult {
            push(child, list);
            CXChildVisit_Continue
        }
        // SAFETY: as in `queries`; `visit` gets the list that it expects.
        collect(|list| _ = unsafe { clang_visitChildren(self.0, visit, list) })
    }
}

impl<'p> Type<'p> {
    queries! {
        name -> String = clang_getTypeSpelling then text;
        canonical -> Self = clang_getCanonicalType then ty;
        named -> Self = clang_Type_getNamedType then ty;
        pointee -> Self = clang_getPointeeType then ty;
        element -> Self = clang_getElementType then ty;
        length -> Option<u64> = clang_getNumElements then amount;
        size -> Option<u64> = clang_Type_getSizeOf then amount;
        align -> Option<u64> = clang_Type_getAlignOf then amount;
        is_const -> bool = clang_isConstQualifiedType then is_set;
        declaration -> Cursor<'p> = clang_getTypeDeclaration then cursor;
    }

    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    pub fn first_template_argument(self) -> Self {
        // SAFETY: as in `queries`.
        ty(unsafe { clang_Type_getTemplateArgumentAsType(self.0, 0) })
    }

    /// The fields of a record, also those of a template's instance.
    pub fn fields(self) -> Vec<Cursor<'p>> {
        // SAFETY: as in `queries`; `push` gets the list that it expects.
        collect(|list| _ = unsafe { clang_Type_visitFields(self.0, push, list) })
    }
}
