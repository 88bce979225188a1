//! Skips a job whose commands and inputs are the same as last time.

use crate::{Error, Result, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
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
    started: SystemTime,
    /// The contents of each input so far. Most are headers that every job shares.
    contents: Mutex<BTreeMap<String, Option<u64>>>,
}

fn hash_file(path: &str) -> Option<u64> {
    std::fs::read(path).ok().map(hash)
}

impl Cache {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), started: SystemTime::now(), contents: Mutex::default() }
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
        let old = std::fs::read(&stamp_path)
            .ok()
            .and_then(|bytes| rmp_serde::from_slice::<Stamp<T>>(&bytes).ok());
        if let Some(stamp) = old
            && stamp.key == key
            && stamp.inputs.iter().all(|(path, old)| old.is_some() && self.hash_input(path) == *old)
            && stamp.output.iter().all(|(path, old)| old.is_some() && hash_file(path) == *old)
        {
            return Ok(stamp.value);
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
        let inputs = inputs.into_iter().map(settled).collect();
        let output = output.map(|path| (path.clone(), hash_file(&path)));
        let stamp = Stamp { key, inputs, output, value };
        files::write(&stamp_path, rmp_serde::to_vec(&stamp).map_err(Error::output(&stamp_path))?)?;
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
    #[test]
    fn escapes_in_a_rule_are_resolved() {
        let paths = super::prerequisites("out: /a\\ b/$$x.cu \\\n  /c\\#d/é.h /e:f.h\n");
        assert_eq!(paths, ["/a b/$x.cu", "/c#d/é.h", "/e:f.h"]);
    }
}
