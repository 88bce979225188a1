//! The CPU device. It does each piece of work before the call that queues it returns.

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("hipshim's `cpu` feature needs Linux on x86-64");

#[allow(dead_code, reason = "lowered kernels, not Rust, make these values and read these fields")]
mod abi;
mod check;
mod fiber;
mod frame;
mod grid;
mod library;
mod memory;
mod printf;
mod services;
mod workers;

use super::{Backend, Direction, FunctionLimits, Handle, Launch, Memory};
use crate::{DeviceInfo, DeviceKind, Result, lock};
use library::{Kernel, Library};
use memory::Heap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use workers::Workers;

/// Held while a stream works, which keeps the order between threads that share it.
type Turn = Mutex<()>;
type Moment = Mutex<Instant>;

pub struct Cpu {
    info: DeviceInfo,
    heap: Arc<Heap>,
    workers: &'static Workers,
}

fn into_handle<T>(value: T) -> Handle {
    Handle(Box::into_raw(Box::new(value)).cast())
}

/// # Safety
///
/// The handle must be a live one of a `T`.
unsafe fn of_handle<'a, T>(handle: Handle) -> &'a T {
    // SAFETY: by the caller's promise.
    unsafe { &*handle.0.cast() }
}

/// # Safety
///
/// The handle must be from `into_handle` of a `T`, and is not used again.
unsafe fn drop_handle<T>(handle: Handle) -> Result<()> {
    // SAFETY: by the caller's promise.
    drop(unsafe { Box::from_raw(handle.0.cast::<T>()) });
    Ok(())
}

/// # Safety
///
/// The stream must be alive.
unsafe fn in_turn<T>(stream: Handle, work: impl FnOnce() -> T) -> Result<T> {
    // SAFETY: by the caller's promise.
    let _turn = lock(unsafe { of_handle::<Turn>(stream) });
    Ok(work())
}

impl Cpu {
    pub fn open(wave_size: u32) -> Result<Self> {
        let workers = Workers::get()?;
        // An AMD GPU's limits, so that a launch that passes here passes there.
        let info = DeviceInfo {
            kind: DeviceKind::Cpu,
            ordinal: 0,
            name: "CPU".into(),
            target: format!("cpu:wave{wave_size}"),
            wave_size,
            multiprocessors: workers.count(),
            max_block_dim: (1024, 1024, 1024),
            max_grid_dim: (i32::MAX as u32, 65535, 65535),
            max_grid_threads: u32::MAX.into(),
            max_shared_bytes: 64 << 10,
        };
        Ok(Self { info, heap: Arc::default(), workers })
    }
}

// SAFETY: work is done before its call returns, one piece at a time on each stream.
unsafe impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, _: Memory, bytes: usize) -> Result<Option<u64>> {
        Ok(self.heap.allocate(bytes, memory::Owner::Host))
    }

    unsafe fn free(&self, _: Memory, address: u64) -> Result<()> {
        self.heap.free(address, memory::Owner::Host);
        Ok(())
    }

    unsafe fn copy(
        &self,
        stream: Handle,
        _: Direction,
        to: u64,
        from: u64,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the seam's caller owes a live stream, and live ranges that lie apart.
        unsafe { in_turn(stream, || (to as *mut u8).copy_from_nonoverlapping(from as _, bytes)) }
    }

    unsafe fn set_zero(&self, stream: Handle, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the seam's caller owes a live stream and a live range.
        unsafe { in_turn(stream, || (to as *mut u8).write_bytes(0, bytes)) }
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(into_handle(Turn::default()))
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the seam's caller gives up a live stream.
        unsafe { drop_handle::<Turn>(stream) }
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        // SAFETY: the seam's caller owes a live stream.
        unsafe { in_turn(stream, || ()) }
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        Ok(into_handle(Moment::new(Instant::now())))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the seam's caller gives up a live event.
        unsafe { drop_handle::<Moment>(event) }
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the seam's caller owes live handles.
        unsafe { in_turn(stream, || *lock(of_handle::<Moment>(event)) = Instant::now()) }
    }

    unsafe fn wait_for_event(&self, _: Handle, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn synchronize_event(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn is_event_done(&self, _: Handle) -> Result<bool> {
        Ok(true)
    }

    unsafe fn elapsed_ms(&self, start: Handle, end: Handle) -> Result<f32> {
        // SAFETY: the seam's caller owes live events.
        let [start, end] = [start, end].map(|event| *lock(unsafe { of_handle::<Moment>(event) }));
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }

    unsafe fn load_module(&self, code: &[u8]) -> Result<Handle> {
        // SAFETY: this device is given only code that hipshim-build lowered.
        unsafe { Library::load(code) }.map(into_handle)
    }

    unsafe fn unload_module(&self, module: Handle) -> Result<()> {
        // SAFETY: the seam's caller gives up a live module.
        unsafe { drop_handle::<Library>(module) }
    }

    unsafe fn function(&self, module: Handle, symbol: &CStr) -> Result<(Handle, FunctionLimits)> {
        // SAFETY: the seam's caller owes a live module, and keeps it for as long as the function.
        let kernel = unsafe { of_handle::<Library>(module).kernel(symbol) }?;
        Ok((Handle(std::ptr::from_ref(kernel).cast_mut().cast()), kernel.limits()))
    }

    unsafe fn variable(&self, module: Handle, symbol: &CStr) -> Result<u64> {
        // SAFETY: the seam's caller owes a live module.
        unsafe { of_handle::<Library>(module) }.variable(symbol)
    }

    unsafe fn blocks_per_multiprocessor(&self, _: Handle, threads: u32, _: u32) -> Result<u32> {
        Ok(grid::blocks_per_worker(threads))
    }

    unsafe fn launch(&self, stream: Handle, function: Handle, launch: &Launch) -> Result<()> {
        // SAFETY: the seam's caller owes live handles, the kernel's arguments, and a sound kernel.
        unsafe { in_turn(stream, || grid::run(self, of_handle::<Kernel>(function), launch)) }?
    }
}
