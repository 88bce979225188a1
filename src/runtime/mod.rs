//! The CUDA runtime API, for host code that hipshim-build compiled. `hipshim/runtime/` declares it.
//!
//! Its callers owe what CUDA's documentation asks of them. Each symbol has the prefix `hipshim_`, so
//! that a program can link NVIDIA's own runtime too.

/// Exports functions that return a status, and notes a failure as the thread's last error.
macro_rules! exports {
    ($(fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(export_name = concat!("hipshim_", stringify!($name)))]
        #[allow(non_snake_case, reason = "the names are CUDA's")]
        unsafe extern "C" fn $name($($parameter: $ty),*) -> u32 {
            $crate::runtime::status::conclude(|| $body)
        }
    )*};
}

mod arrays;
pub mod devices;
mod kernels;
pub mod memory;
mod registry;
pub mod status;
pub mod streams;

use crate::context::Context;
use crate::{DeviceKind, Result, Stream};
use status::{Outcome, Status};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, OnceLock};

/// Where a function leaves a result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn give<T>(place: Out<T>, value: T) -> Outcome {
    place.ok_or(Status::INVALID_VALUE)?.write(value);
    Ok(())
}

/// What the runtime keeps for each device.
#[derive(Default)]
pub struct DeviceState {
    null_stream: OnceLock<Stream>,
    /// Those that take turns with the null stream.
    blocking_streams: Mutex<Vec<Stream>>,
    /// A kernel's fault, which every later call returns.
    sticky_error: AtomicU32,
    /// Each `cudaLimit` that was set, on a device that has no use for it.
    limits: Mutex<[Option<usize>; 5]>,
}

thread_local! {
    /// The stream that stands for the null stream during `with_null_stream`.
    static STAND_IN: Cell<Option<*const Stream>> = const { Cell::new(None) };
}

fn stand_in() -> Option<Stream> {
    // SAFETY: `with_null_stream` borrows the stream for as long as the pointer is set.
    STAND_IN.get().map(|stream| unsafe { &*stream }.clone())
}

static NVIDIAS_LAST_ERROR: OnceLock<extern "C" fn() -> u32> = OnceLock::new();

/// Host code that nvcc built, in a build for NVIDIA alone, passes its `cudaGetLastError` at its start.
#[unsafe(export_name = "hipshim_use_nvidias_runtime")]
extern "C" fn use_nvidias_runtime(take_last_error: extern "C" fn() -> u32) {
    NVIDIAS_LAST_ERROR.get_or_init(|| take_last_error);
}

/// Runs `call` with this stream as the null stream, and returns the error that it leaves.
pub fn with_null_stream<R>(stream: &Stream, call: impl FnOnce() -> R) -> Result<R> {
    struct Restore(Option<*const Stream>, Option<&'static Context>);
    impl Drop for Restore {
        fn drop(&mut self) {
            STAND_IN.set(self.0);
            devices::CURRENT.set(self.1);
        }
    }
    let _restore =
        Restore(STAND_IN.replace(Some(stream)), devices::CURRENT.replace(Some(stream.context())));
    // NVIDIA's runtime has the driver's null stream.
    let nvidias_error =
        NVIDIAS_LAST_ERROR.get().filter(|_| stream.device_info().kind == DeviceKind::Cuda);
    let has_own_runtime = !stream.timeline().is_capturing()
        && (nvidias_error.is_some() || crate::targets().all(|target| target.contains('_')));
    let take_last = || {
        let nvidias = nvidias_error.map(|take| take()).filter(|&code| code != 0);
        status::take_last().or(nvidias.map(Status::new))
    };
    let null = has_own_runtime.then(|| streams::null_stream(stream.context())).transpose()?;
    null.iter().try_for_each(|null| null.join(stream))?;
    take_last();
    let result = call();
    null.iter().try_for_each(|null| stream.join(null))?;
    take_last().map_or(Ok(result), |status| Err(status.into()))
}
