//! Runs jobs in parallel, within Cargo's limit.

use crate::{Error, Result, cargo};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock, mpsc};
use std::{io, thread};

/// Lowering and libclang both recurse as deep as the source is long.
const STACK_BYTES: usize = 512 << 20;

static JOB_SERVER: LazyLock<io::Result<jobserver::Client>> = LazyLock::new(|| {
    // SAFETY: nothing else in a build script opens or closes the descriptors that Cargo hands down.
    let inherited =
        cargo::is_build_script().then(|| unsafe { jobserver::Client::from_env() }).flatten();
    inherited.map_or_else(|| jobserver::Client::new(thread::available_parallelism()?.get() - 1), Ok)
});

/// The results in the order of `items`, or the error of the first that failed.
pub fn run_all<T: Sync, R: Send + Sync>(
    items: &[T],
    job: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let results: Vec<OnceLock<Result<R>>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            if results[index].get_or_init(|| job(item)).is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
        }
    };
    run_workers(items.len(), &work).map_err(Error::io(Path::new("the job server")))?;
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Starts one worker on this process's own token, and one more for each that the server grants.
fn run_workers(most: usize, work: &(impl Fn() + Sync)) -> io::Result<()> {
    let client =
        JOB_SERVER.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
    let (sender, tokens) = mpsc::channel();
    let helper = client.clone().into_helper_thread(move |token| drop(sender.send(token)))?;
    (1..most).for_each(|_| helper.request_token());
    let worker = || thread::Builder::new().stack_size(STACK_BYTES);
    thread::scope(|scope| {
        // Dropping the helper closes the channel, which ends the loop below.
        worker().spawn_scoped(scope, move || {
            let _helper = helper;
            work();
        })?;
        for token in tokens {
            worker().spawn_scoped(scope, move || {
                let _token = token;
                work();
            })?;
        }
        Ok(())
    })
}
