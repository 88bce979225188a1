//! The threads that help a launching thread with its blocks.

use crate::{Error, Result};
use std::num::NonZero;
use std::sync::LazyLock;

const MAX_THREADS: u32 = 4096;

pub struct Workers {
    /// A pool apart from the program's own, whose threads may all be waiting for launches.
    helpers: Option<rayon::ThreadPool>,
}

fn thread_count() -> Result<u32> {
    let setting = std::env::var_os("HIPSHIM_CPU_THREADS").unwrap_or_default();
    match setting.to_string_lossy().trim() {
        "" => Ok(std::thread::available_parallelism().map_or(1, NonZero::get) as u32),
        text => {
            text.parse().ok().filter(|count| (1..=MAX_THREADS).contains(count)).ok_or_else(|| {
                Error::NoDevice(format!(
                    "HIPSHIM_CPU_THREADS is `{text}`; set it to a number from 1 to {MAX_THREADS}"
                ))
            })
        }
    }
}

impl Workers {
    pub fn get() -> Result<&'static Self> {
        static WORKERS: LazyLock<Result<Workers>> = LazyLock::new(|| {
            let helpers = thread_count()? as usize - 1;
            let pool = || {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(helpers)
                    .thread_name(|it| format!("hipshim-{it}"))
                    .build()
            };
            let failure = |error| {
                Error::NoDevice(format!("the CPU device cannot start its threads: {error}"))
            };
            Ok(Workers { helpers: (helpers > 0).then(pool).transpose().map_err(failure)? })
        });
        WORKERS.as_ref().map_err(Clone::clone)
    }

    /// The helpers and the launching thread.
    pub fn count(&self) -> u32 {
        1 + self.helpers.as_ref().map_or(0, |pool| pool.current_num_threads() as u32)
    }

    /// Runs `work` on up to `most` helpers, as soon as they are free.
    pub fn call(&self, most: u64, work: impl Fn() + Clone + Send + 'static) {
        if let Some(pool) = &self.helpers {
            (0..most.min(pool.current_num_threads() as u64)).for_each(|_| pool.spawn(work.clone()));
        }
    }
}
