//! The device headers, which this crate carries and unpacks for the compilers.

use crate::{Result, files};
use std::path::Path;

pub const FOLDER: &str = "hipshim-headers";

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Returns the folder that holds them.
pub fn unpack(parent: &Path) -> Result<String> {
    let root = parent.join(FOLDER);
    for (name, text) in FILES {
        files::write(&root.join(name), text)?;
    }
    files::text_of(&root)
}
