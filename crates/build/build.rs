//! Embeds the device headers, and fingerprints them and this crate's code so that a change outdates caches.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files(folder: &str) -> io::Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let entries = entries.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut fingerprint = DefaultHasher::new();
    for path in [files("src")?, files("device")?].concat() {
        fs::read(path)?.hash(&mut fingerprint);
    }
    println!("cargo::rustc-env=HIPSHIM_FINGERPRINT={:x}", fingerprint.finish());

    let mut headers = String::new();
    for path in files("device")? {
        headers += &format!(
            "({:?}, include_str!({:?})),\n",
            path.strip_prefix("device")?,
            std::path::absolute(&path)?
        );
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("headers.rs"), format!("&[{headers}]"))?)
}
