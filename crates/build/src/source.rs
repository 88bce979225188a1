//! Source files and their dialects.

use crate::{Error, Result, files};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
    Hip,
}

impl Dialect {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "cu" => Some(Self::Cuda),
            "hip" => Some(Self::Hip),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The path as the user wrote it.
    pub name: String,
    /// The absolute path.
    pub path: String,
    pub dialect: Dialect,
}

impl Source {
    pub fn new(path: &Path) -> Result<Self> {
        // C++ that is named on its own is taken as nvcc's `-x cu` would.
        let is_cpp = path.extension().is_some_and(|it| {
            ["cpp", "cc", "cxx"].iter().any(|known| it.eq_ignore_ascii_case(known))
        });
        let Some(dialect) = Dialect::of(path).or(is_cpp.then_some(Dialect::Cuda)) else {
            let path = path.display();
            return Err(Error::Input(format!(
                "{path} has no dialect: name it .cu for CUDA or .hip for HIP"
            )));
        };
        std::fs::File::open(path).map_err(Error::io(path))?;
        Ok(Self { name: path.display().to_string(), path: files::text_of(path)?, dialect })
    }

    /// The sources in a folder and below it, by name. Hidden files, such as editors leave, are not.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut sources = Vec::new();
        for entry in walkdir::WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry.map_err(|error| Error::io(folder)(error.into()))?;
            if entry.file_type().is_file() && Dialect::of(entry.path()).is_some() {
                sources.push(Self::new(entry.path())?);
            }
        }
        if sources.is_empty() {
            return Err(Error::Input(format!("{} has no .cu or .hip file", folder.display())));
        }
        Ok(sources)
    }
}
