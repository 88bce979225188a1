//! A back end that runs nothing and lists its calls, to test the order that the layer above asks for.
//!
//! The CPU device cannot show that, since it never has work in flight.

use super::{Backend, Direction, FunctionLimits, Handle, Launch, Memory};
use crate::context::Context;
use crate::{Device, DeviceInfo, DeviceKind, Error, Result, lock};
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, call: &str, stream: Handle) -> Result<()> {
        lock(&self.0).push(format!("{call} {}", stream.0 as usize));
        Ok(())
    }

    /// The calls since the last time, each with its stream's number.
    fn take(&self) -> String {
        std::mem::take(&mut *lock(&self.0)).join(", ")
    }
}

struct Recorder {
    info: DeviceInfo,
    log: Log,
    streams: AtomicUsize,
}

const NONE: Handle = Handle(std::ptr::null_mut());

/// Methods that have one answer, whatever they are given.
macro_rules! answers {
    ($($name:ident($($parameter:ty),*) -> $result:ty = $answer:expr;)*) => {
        $(unsafe fn $name(&self, $(_: $parameter),*) -> Result<$result> { $answer })*
    };
}

fn no_code<T>() -> Result<T> {
    Err(Error::NoCode("the recorder runs nothing".into()))
}

// SAFETY: it never touches memory.
unsafe impl Backend for Recorder {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, _: Memory, bytes: usize) -> Result<Option<u64>> {
        Ok(Some(vec![0u64; bytes].leak().as_mut_ptr() as u64))
    }

    unsafe fn free(&self, _: Memory, _: u64) -> Result<()> {
        self.log.add("free", NONE)
    }

    unsafe fn copy(&self, stream: Handle, _: Direction, _: u64, _: u64, _: usize) -> Result<()> {
        self.log.add("copy", stream)
    }

    unsafe fn set_zero(&self, stream: Handle, _: u64, _: usize) -> Result<()> {
        self.log.add("zero", stream)
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(Handle((self.streams.fetch_add(1, Ordering::Relaxed) + 1) as _))
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        self.log.add("wait", stream)
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        Ok(NONE)
    }

    unsafe fn record_event(&self, _: Handle, stream: Handle) -> Result<()> {
        self.log.add("mark", stream)
    }

    unsafe fn wait_for_event(&self, stream: Handle, _: Handle) -> Result<()> {
        self.log.add("follow", stream)
    }

    answers! {
        destroy_stream(Handle) -> () = Ok(());
        destroy_event(Handle) -> () = Ok(());
        synchronize_event(Handle) -> () = Ok(());
        is_event_done(Handle) -> bool = Ok(false);
        elapsed_ms(Handle, Handle) -> f32 = no_code();
        load_module(&[u8]) -> Handle = no_code();
        unload_module(Handle) -> () = no_code();
        function(Handle, &CStr) -> (Handle, FunctionLimits) = no_code();
        variable(Handle, &CStr) -> u64 = no_code();
        blocks_per_multiprocessor(Handle, u32, u32) -> u32 = no_code();
        launch(Handle, Handle, &Launch) -> () = no_code();
    }
}

fn open() -> Result<(Device, Log)> {
    let (log, limit) = (Log::default(), (1, 1, 1));
    let info = DeviceInfo {
        kind: DeviceKind::Rocm,
        ordinal: 0,
        name: "recorder".into(),
        target: "none".into(),
        wave_size: 64,
        multiprocessors: 1,
        max_block_dim: limit,
        max_grid_dim: limit,
        max_grid_threads: 1,
        max_shared_bytes: 0,
    };
    Ok((
        Device::of(Context::new(Box::new(Recorder {
            info,
            log: log.clone(),
            streams: AtomicUsize::new(0),
        })))?,
        log,
    ))
}

#[test]
fn only_conflicting_work_on_another_stream_waits() -> Result<()> {
    let (device, log) = open()?;
    let (first, second) = (device.default_stream(), device.new_stream()?);
    let mut shared = first.alloc_zeros::<u8>(1)?;
    let _own_copy = first.clone_dtod(&shared)?;
    assert_eq!(log.take(), "zero 1, copy 1");

    let _copies =
        [second.clone_dtod(&shared)?, second.clone_dtod(&shared)?, first.clone_dtod(&shared)?];
    assert_eq!(log.take(), "mark 1, follow 2, copy 2, copy 2, copy 1");

    first.memset_zeros(&mut shared)?;
    assert_eq!(log.take(), "mark 2, follow 1, zero 1");
    Ok(())
}

#[test]
fn memory_is_freed_only_after_the_work_that_uses_it() -> Result<()> {
    let (device, log) = open()?;
    let (owner, reader) = (device.default_stream(), device.new_stream()?);
    let source = owner.alloc_zeros::<u8>(1)?;
    let _copy = reader.clone_dtod(&source)?;
    log.take();
    drop(source);
    owner.synchronize()?;
    reader.synchronize()?;
    assert_eq!(log.take(), "wait 1, wait 2, free 0");
    Ok(())
}

#[test]
fn the_host_waits_for_the_copies_that_conflict() -> Result<()> {
    let (device, log) = open()?;
    let (stream, mut pinned) = (device.default_stream(), device.alloc_pinned::<u8>(1)?);
    let mut buffer = stream.clone_htod(&pinned)?;
    pinned.as_slice()?;
    assert_eq!(log.take(), "copy 1");

    pinned.as_mut_slice()?;
    stream.memcpy_htod(&[1], &mut buffer)?;
    assert_eq!(log.take(), "wait 1, copy 1, wait 1");
    Ok(())
}
