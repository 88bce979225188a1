//! Reads a command line in nvcc's manner, which clap cannot describe.

use crate::Result;
use hipshim_build::{Backends, Build, Target};
use std::path::PathBuf;

#[derive(Default)]
pub struct Arguments {
    /// It has the flags, but no sources or targets yet.
    pub build: Build,
    pub paths: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub targets: Vec<String>,
    /// Those of the subcommand's own switches that were given.
    pub switches: Vec<String>,
    /// What follows `--`.
    pub rest: Vec<String>,
}

impl Arguments {
    pub fn read(words: &[String], switches: &[&str]) -> Result<Self> {
        let (mut all, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or(format!("{word} lacks its value"));
            match word.as_str() {
                _ if all.build.awaits_value() => _ = all.build.flag(word),
                "--" => all.rest.extend(words.by_ref().cloned()),
                "-o" | "--output-file" => all.output = Some(value()?.into()),
                "-O" => _ = all.build.flag(&format!("-O{}", value()?)),
                "--offload-arch" => all.targets.push(value()?.clone()),
                "--rdc" => _ = all.build.rdc(true),
                switch if switches.contains(&switch) => all.switches.push(word.clone()),
                _ if !word.starts_with('-') => all.paths.push(word.into()),
                _ => match (word.strip_prefix("--offload-arch="), word.strip_prefix("-o")) {
                    (Some(list), _) => all.targets.push(list.into()),
                    (_, Some(path)) => all.output = Some(path.into()),
                    _ => _ = all.build.flag(word),
                },
            }
        }
        if all.paths.is_empty() { Err("no source is named".into()) } else { Ok(all) }
    }

    pub fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|it| it == switch)
    }

    /// The targets given, or else those of the default ones that `is_wanted` takes.
    pub fn choose_targets(&mut self, is_wanted: impl Fn(&Target) -> bool) -> Result<()> {
        if self.targets.is_empty() {
            // HIPSHIM_ARCH may name targets of every kind, and only then is no other toolchain sought.
            let is_listed = std::env::var_os("HIPSHIM_ARCH").is_some_and(|list| !list.is_empty());
            let defaults = hipshim_build::default_targets(Backends {
                rocm: true,
                cuda: is_listed,
                cpu: true,
            })?;
            self.targets.extend(defaults.iter().filter(|it| is_wanted(it)).map(Target::to_string));
        }
        if self.targets.is_empty() {
            return Err(
                "no AMD target is set: pass --offload-arch, such as --offload-arch=gfx942".into()
            );
        }
        self.build.targets(&self.targets);
        Ok(())
    }
}

pub fn is_amd(target: &Target) -> bool {
    matches!(target, Target::Amd(_))
}
