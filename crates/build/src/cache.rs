//! Skips a job whose commands and inputs are the same as last time.

use crate::{Error, Result, cargo, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What a job made, with the files that it read and wrote.
pub struct Made<T> {
    pub value: T,
    pub inputs: Vec<String>,
    pub output: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stamp<T> {
    key: u64,
    inputs: Vec<(String, Option<u64>)>,
    output: Option<(String, Option<u64>)>,
    value: T,
}

pub struct Cache {
    root: PathBuf,
    /// Where each result has a copy that outlasts `cargo clean`.
    spare_root: Option<PathBuf>,
    started: SystemTime,
    /// The contents of each input so far. Most are headers that every job shares.
    contents: Mutex<BTreeMap<String, Option<u64>>>,
}

fn hash_file(path: &str) -> Option<u64> {
    std::fs::read(path).ok().map(hash)
}

/// A record starts with the hash of its rest, so a damaged one counts as none.
fn read_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = std::fs::read(path).ok()?;
    let (sum, rest) = bytes.split_first_chunk()?;
    (*sum == hash(rest).to_le_bytes()).then(|| rmp_serde::from_slice(rest).ok())?
}

/// Builds that write one record at once, or are killed, can at worst damage it.
fn write_record(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = rmp_serde::to_vec(value).map_err(Error::output(path))?;
    files::write(path, [&hash(&bytes).to_le_bytes()[..], &bytes].concat())
}

impl Cache {
    pub fn new(root: &Path) -> Self {
        // Any other caller has a new folder each time, so its results would never be found again.
        let spare_root = cargo::variable("HIPSHIM_CACHE_DIR")
            .filter(|_| cargo::is_build_script())
            .map(Into::into);
        Self {
            root: root.into(),
            spare_root,
            started: SystemTime::now(),
            contents: Mutex::default(),
        }
    }

    fn hash_input(&self, path: &str) -> Option<u64> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        *contents.entry(path.into()).or_insert_with(|| hash_file(path))
    }

    /// Every file that a job has read, or was found to rest on.
    pub fn inputs(&self) -> BTreeSet<String> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }

    /// Runs `make` in the folder of `job`, unless its last run had the same `key` and files.
    pub fn get<T: Serialize + DeserializeOwned>(
        &self,
        job: impl Hash,
        key: impl Hash,
        make: impl FnOnce(&str) -> Result<Made<T>>,
    ) -> Result<T> {
        let folder = self.root.join(format!("{:016x}", hash(job)));
        let stamp_path = folder.join("stamp");
        let key = hash((env!("HIPSHIM_FINGERPRINT"), key));
        let is_current = |stamp: &Stamp<T>| {
            stamp.key == key
                && stamp
                    .inputs
                    .iter()
                    .all(|(path, old)| old.is_some() && self.hash_input(path) == *old)
        };
        if let Some(stamp) = read_record::<Stamp<T>>(&stamp_path).filter(is_current)
            && stamp.output.iter().all(|(path, old)| old.is_some() && hash_file(path) == *old)
        {
            return Ok(stamp.value);
        }
        let spare_path = self
            .spare_root
            .as_ref()
            .map(|root| root.join(format!("{:016x}", hash((&folder, key)))));
        if let Some((stamp, output)) =
            spare_path.as_deref().and_then(read_record::<(Stamp<T>, ByteBuf)>)
            && is_current(&stamp)
        {
            stamp.output.iter().try_for_each(|(path, _)| files::write(Path::new(path), &output))?;
            return write_record(&stamp_path, &stamp).map(|()| stamp.value);
        }

        // Every file of an old run goes, so that a compiler that fails cannot leave one behind.
        std::fs::remove_dir_all(&folder).ok();
        files::create_folder(&folder)?;
        let Made { value, inputs, output } = make(&files::text_of(&folder)?)?;
        let settled = |path: String| {
            // A file that was saved while the compiler ran may not be what it read.
            let modified = std::fs::metadata(&path).and_then(|metadata| metadata.modified());
            let is_unsettled = modified
                .is_ok_and(|time| (self.started..SystemTime::now()).contains(&time))
                && !Path::new(&path).starts_with(&self.root);
            let contents = self.hash_input(&path).filter(|_| !is_unsettled);
            (path, contents)
        };
        // The key decides what the job wrote for its own use.
        let inputs = inputs
            .into_iter()
            .filter(|path| !Path::new(path).starts_with(&folder))
            .map(settled)
            .collect();
        let output = output.map(|path| (path.clone(), hash_file(&path)));
        let stamp = Stamp { key, inputs, output, value };
        write_record(&stamp_path, &stamp)?;
        if let Some(path) = spare_path {
            let output =
                stamp.output.as_ref().map(|(path, _)| files::read(Path::new(path))).transpose()?;
            write_record(&path, &(&stamp, ByteBuf::from(output.unwrap_or_default())))?;
        }
        Ok(stamp.value)
    }
}

/// The prerequisites of a Make rule, as compilers write it.
pub fn prerequisites(rule: &str) -> Vec<String> {
    let mut paths = vec![String::new()];
    let mut letters = rule.split_once(':').map_or("", |(_, rest)| rest).chars().peekable();
    while let Some(letter) = letters.next() {
        let last = paths.len() - 1;
        match (letter, letters.peek()) {
            ('\\', Some(' ' | '#')) | ('$', Some('$')) => paths[last].extend(letters.next()),
            ('\\', Some('\n')) => {}
            (' ' | '\n', _) => paths.push(String::new()),
            _ => paths[last].push(letter),
        }
    }
    paths.retain(|path| !path.is_empty());
    paths
}

#[cfg(test)]
mod tests {
    use super::{Cache, Made, files};
    use std::path::Path;

    #[test]
    fn a_spare_result_serves_until_it_or_its_input_changes() {
        let folder = tempfile::tempdir().unwrap();
        let [root, spare, input] = ["out", "spare", "input"].map(|name| folder.path().join(name));
        // Gives the number of the run that made the result.
        let clean_build = |run: u8, key: u8| {
            std::fs::remove_dir_all(&root).ok();
            let cache = Cache { spare_root: Some(spare.clone()), ..Cache::new(&root) };
            let make = |folder: &str| {
                let path = format!("{folder}/code");
                files::write(Path::new(&path), [run])?;
                Ok(Made {
                    value: path.clone(),
                    inputs: vec![files::text_of(&input)?],
                    output: Some(path),
                })
            };
            std::fs::read(cache.get("job", key, make).unwrap()).unwrap()[0]
        };
        files::write(&input, "a").unwrap();
        assert_eq!([clean_build(1, 0), clean_build(2, 1), clean_build(3, 0)], [1, 2, 1]);
        files::write(&input, "b").unwrap();
        assert_eq!([clean_build(4, 0), clean_build(5, 0)], [4, 4]);
        for entry in std::fs::read_dir(&spare).unwrap() {
            let path = entry.unwrap().path();
            let mut bytes = files::read(&path).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            files::write(&path, bytes).unwrap();
        }
        assert_eq!(clean_build(6, 0), 6);
    }
    #[test]
    fn escapes_in_a_rule_are_resolved() {
        let paths = super::prerequisites("out: /a\\ b/$$x.cu \\\n  /c\\#d/é.h /e:f.h\n");
        assert_eq!(paths, ["/a b/$x.cu", "/c#d/é.h", "/e:f.h"]);
    }
}
