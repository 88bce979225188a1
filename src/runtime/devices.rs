//! The devices as CUDA numbers them: those of the back end that `Device::best` takes.

use super::status::{Outcome, Status, check_sticky};
use super::{Out, arrays, give, memory, registry, streams};
use crate::context::Context;
use crate::{Device, DeviceKind, Result, backend};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

/// The number of hipshim's own attribute: the lanes of a hardware wave.
const WAVE_SIZE: i32 = 10_000;

static BEST: OnceLock<Result<&'static Context>> = OnceLock::new();

thread_local! {
    pub static CURRENT: Cell<Option<&'static Context>> = const { Cell::new(None) };
}

pub fn current() -> Result<&'static Context> {
    CURRENT.get().map_or_else(|| BEST.get_or_init(|| Ok(Device::best()?.context())).clone(), Ok)
}

pub fn current_if_open() -> Option<&'static Context> {
    CURRENT.get().or_else(|| BEST.get()?.as_ref().ok().copied())
}

/// The current device, unless a fault has stopped it.
pub fn usable() -> Outcome<&'static Context> {
    let context = current()?;
    check_sticky().map(|()| context)
}

pub fn count() -> Result<usize> {
    backend::count(current()?.info().kind)
}

pub fn numbered(ordinal: i32) -> Outcome<&'static Context> {
    let own = current()?;
    let info = own.info();
    match usize::try_from(ordinal) {
        Ok(ordinal) if ordinal == info.ordinal => Ok(own),
        Ok(ordinal) if ordinal < count()? => Ok(Context::open(info.kind, ordinal, info.wave_size)?),
        _ => Err(Status::INVALID_DEVICE),
    }
}

/// A `cudaDeviceAttr`, as a `.cu` kernel finds it.
pub fn attribute(context: &Context, number: i32) -> Outcome<i32> {
    let info = context.info();
    let capability = info.target.strip_prefix("sm_").and_then(|it| it.parse().ok()).unwrap_or(89);
    let (block, grid, is_nvidia) =
        (info.max_block_dim, info.max_grid_dim, info.kind == DeviceKind::Cuda);
    let value = match number {
        1 => 1024,
        2..=4 => [block.0, block.1, block.2][number as usize - 2],
        5..=7 => [grid.0, grid.1, grid.2][number as usize - 5],
        // Shared memory: without asking, on a multiprocessor, and at most.
        8 => info.max_shared_bytes.min(48 << 10),
        81 => info.max_shared_bytes + if is_nvidia { 1024 } else { 0 },
        97 => info.max_shared_bytes,
        // Constant memory, and the registers of a block and of a multiprocessor.
        9 | 12 | 82 => 65536,
        10 => 32,
        11 => i32::MAX as u32,
        13 => info.clock_khz,
        14 | 30 => backend::ALIGN as u32,
        16 => info.multiprocessors,
        // Textures, in 1D, 2D and 3D.
        21 | 22 => 131072,
        23 => 65536,
        24..=26 => 16384,
        36 => info.memory_clock_khz,
        37 => info.memory_bus_bits,
        38 => info.cache_bytes,
        39 => info.threads_per_multiprocessor,
        51 => crate::texture::PITCH_ALIGN as u32,
        75 => capability / 10,
        76 => capability % 10,
        106 => info.threads_per_multiprocessor / 64,
        // Overlapped copies, mapped memory, concurrent kernels, a copy engine, unified addresses,
        // managed memory, cooperative launches and memory pools.
        15 | 19 | 31 | 40 | 41 | 83 | 95 | 115 => 1,
        WAVE_SIZE => info.wave_size,
        // What hipshim does not offer, it reports as absent.
        17..150 => 0,
        _ => return Err(Status::INVALID_VALUE),
    };
    Ok(value.min(i32::MAX as u32) as i32)
}

/// Sets a `cudaLimit` if there is a value, and returns it. AMD and the CPU size these themselves.
pub fn limit(context: &Context, number: u32, value: Option<usize>) -> Outcome<usize> {
    const DEFAULTS: [usize; 5] = [1024, 1 << 20, 8 << 20, 2, 2048];
    if let Some(real) = context.backend.limit(number, value) {
        return Ok(real?);
    }
    let mut limits = crate::lock(&context.runtime.limits);
    let kept = limits.get_mut(number as usize).ok_or(Status::new(215))?;
    *kept = value.or(*kept);
    Ok(kept.unwrap_or(DEFAULTS[number as usize]))
}

fn c_text(text: &str) -> [u8; 256] {
    std::array::from_fn(|index| {
        text.as_bytes().get(index).copied().filter(|_| index < 255).unwrap_or(0)
    })
}

exports! {
    fn cudaGetDeviceCount(out: Out<i32>) {
        let found = count();
        give(out, *found.as_ref().unwrap_or(&0) as i32)?;
        Ok(found.map(drop)?)
    }

    fn cudaGetDevice(out: Out<i32>) {
        give(out, current()?.info().ordinal as i32)
    }

    fn cudaSetDevice(ordinal: i32) {
        numbered(ordinal).map(|context| CURRENT.set(Some(context)))
    }

    fn device_attribute(out: Out<i32>, number: i32, ordinal: i32) {
        give(out, attribute(numbered(ordinal)?, number)?)
    }

    fn device_identity(name: Out<[u8; 256]>, target: Out<[u8; 256]>, ordinal: i32) {
        let info = numbered(ordinal)?.info();
        give(name, c_text(&info.name)).and(give(target, c_text(&info.target)))
    }

    fn device_memory(free: Out<usize>, total: Out<usize>, ordinal: i32) {
        let found = numbered(ordinal)?.memory_info()?;
        give(free, found.0).and(give(total, found.1))
    }

    fn cudaDeviceGetLimit(out: Out<usize>, number: u32) {
        give(out, limit(usable()?, number, None)?)
    }

    fn cudaDeviceSetLimit(number: u32, value: usize) {
        limit(usable()?, number, Some(value)).map(drop)
    }

    fn cudaDeviceSynchronize() {
        Ok(streams::synchronize_all(usable()?)?)
    }

    fn cudaDeviceReset() {
        // The device is shared with Rust code, so only what host code made goes.
        let context = current()?;
        streams::synchronize_all(context).ok();
        streams::reset(context);
        arrays::reset(context);
        memory::reset(context);
        registry::reset(context);
        context.runtime.sticky_error.store(0, Relaxed);
        super::status::take_last();
        Ok(())
    }
}
