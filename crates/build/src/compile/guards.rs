//! Finds the kernels that `#if __CUDA_ARCH__` hides.

use super::{Compiler, Job, Pass};
use crate::cache::Made;
use crate::source::Source;
use crate::{Result, Target, files, rewrite};
use std::collections::BTreeMap;
use std::path::Path;

const OTHER_ARCHITECTURES: [u32; 7] = [1200, 1000, 900, 890, 750, 600, 500];

impl Compiler {
    /// Each hidden kernel, with an architecture that has it. Preprocessing suffices, so it need not compile.
    pub fn hidden_kernels(
        &self,
        source: &Source,
        target: &Target,
    ) -> Result<BTreeMap<String, u32>> {
        if !self.needs(source).architecture {
            return Ok(BTreeMap::new());
        }
        let made = self.cache.get(("guards", &source.path), self.key(target), |folder| {
            let mut job = Job::new(folder, target);
            let (header, output) = (job.file("architecture.h"), job.file("guards.ii"));
            let mut kernels = |claim: String| {
                files::write(Path::new(&header), claim)?;
                // Text that does not even preprocess shows no kernels.
                let outcome = self.run_hipcc_on_original(
                    source,
                    Pass::Device,
                    &["-E", "-w", "-include", &header],
                    &output,
                    &mut job,
                );
                Ok(outcome
                    .and_then(|()| files::read(Path::new(&output)))
                    .ok()
                    .map(|text| rewrite::kernel_names(&text)))
            };
            let mut hidden = BTreeMap::new();
            if let Some(visible) = kernels(String::new())? {
                for number in OTHER_ARCHITECTURES {
                    let others: Result<_> =
                        kernels(format!("#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {number}\n"));
                    hidden.extend(
                        others?
                            .unwrap_or_default()
                            .difference(&visible)
                            .map(|name| (name.clone(), number)),
                    );
                }
            }
            Ok(Made::value(hidden, job.inputs))
        });
        Ok(made?.value)
    }
}
