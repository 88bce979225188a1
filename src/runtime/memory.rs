//! Allocations, copies and fills.

use super::status::{Outcome, Status};
use super::{Out, devices, give, streams};
use crate::allocation::Allocation;
use crate::backend::{Direction, Handle, Memory, Rows};
use crate::context::Context;
use crate::usage::Access;
use crate::{Result, Stream, lock};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The values of `cudaMemcpyKind`.
const HOST_TO_DEVICE: u32 = 1;
const DEVICE_TO_HOST: u32 = 2;
const DEVICE_TO_DEVICE: u32 = 3;
const DEFAULT: u32 = 4;

/// What host code owns, by address.
static ALLOCATIONS: Mutex<BTreeMap<u64, (Allocation, Memory)>> = Mutex::new(BTreeMap::new());

/// Hands memory to host code, which frees it with `cudaFree`.
pub fn adopt(allocation: Allocation, memory: Memory) -> u64 {
    let address = allocation.span().address;
    if address != 0 {
        lock(&ALLOCATIONS).insert(address, (allocation, memory));
    }
    address
}

/// Takes back what `adopt` was given.
pub fn reclaim(address: u64, is_wanted: impl Fn(Memory) -> bool) -> Option<Allocation> {
    let mut all = lock(&ALLOCATIONS);
    all.get(&address).filter(|(_, memory)| is_wanted(*memory))?;
    all.remove(&address).map(|(allocation, _)| allocation)
}

pub fn reset(context: &Context) {
    lock(&ALLOCATIONS)
        .retain(|_, (allocation, _)| !std::ptr::eq(allocation.span().context, context));
}

/// The kind and the device of the allocation that holds an address, and its bytes from there on.
fn holder(address: u64) -> Option<(Memory, &'static Context, usize)> {
    let all = lock(&ALLOCATIONS);
    let (&start, (allocation, memory)) = all.range(..=address).next_back()?;
    let rest =
        allocation.span().bytes.checked_sub((address - start) as usize).filter(|&it| it > 0)?;
    Some((*memory, allocation.span().context, rest))
}

/// Refuses null, and what runs out of its allocation. Returns the kind of memory, if it is known.
pub fn check_rows(rows: Rows, width: usize, height: usize) -> Outcome<Option<Memory>> {
    let end = rows.pitch.checked_mul(height - 1).and_then(|last| last.checked_add(width));
    match (holder(rows.address), end) {
        _ if rows.pitch < width => Err(Status::INVALID_PITCH),
        (Some((memory, _, rest)), Some(end)) if end <= rest => Ok(Some(memory)),
        (None, Some(_)) if rows.address != 0 => Ok(None),
        _ => Err(Status::INVALID_VALUE),
    }
}

fn kind_of(number: u32) -> Memory {
    match number {
        1 => Memory::Pinned,
        3 => Memory::Managed,
        _ => Memory::Device,
    }
}

fn queue(stream: &Stream, work: impl FnOnce(Handle) -> Result<()>) -> Outcome {
    Ok(stream.timeline().submit([], work)?)
}

exports! {
    fn allocate(out: Out<u64>, bytes: usize, kind: u32) {
        let out = out.ok_or(Status::INVALID_VALUE)?.write(0);
        *out = adopt(Allocation::new::<u8>(devices::usable()?, kind_of(kind), bytes)?, kind_of(kind));
        Ok(())
    }

    fn cudaMallocAsync(out: Out<u64>, bytes: usize, raw: usize) {
        let out = out.ok_or(Status::INVALID_VALUE)?.write(0);
        *out = adopt(Allocation::on_stream::<u8>(&streams::ready(raw)?, bytes)?, Memory::Device);
        Ok(())
    }

    fn free(address: u64, is_pinned: bool) {
        devices::usable()?;
        match reclaim(address, |memory| (memory == Memory::Pinned) == is_pinned) {
            Some(allocation) => Ok(streams::synchronize_all(allocation.span().context)?),
            None if address == 0 => Ok(()),
            None => Err(Status::INVALID_VALUE),
        }
    }

    fn cudaFreeAsync(address: u64, raw: usize) {
        let stream = streams::ready(raw)?;
        match reclaim(address, |memory| memory == Memory::Device) {
            Some(allocation) => Ok(stream.queue(1, &[(allocation.span(), Access::Write)], |_| Ok(()))?),
            None if address == 0 => Ok(()),
            None => Err(Status::INVALID_VALUE),
        }
    }

    fn memory_kind(kind: Out<u32>, ordinal: Out<i32>, address: u64) {
        let (number, device) = match holder(address) {
            Some((memory, context, _)) => ((1..=3).find(|&it| kind_of(it) == memory), context.info().ordinal as i32),
            None => (None, -2),
        };
        give(kind, number.unwrap_or(0)).and(give(ordinal, device))
    }

    fn copy(to: Rows, from: Rows, size: &[usize; 2], kind: u32, raw: usize, waits: bool) {
        let (stream, [width, height]) = (streams::ready(raw)?, *size);
        if kind > DEFAULT {
            return Err(Status::INVALID_DIRECTION);
        }
        if width == 0 || height == 0 {
            return Ok(());
        }
        let (target, source) = (check_rows(to, width, height)?, check_rows(from, width, height)?);
        let (context, is_dense) = (stream.context(), height == 1 || (to.pitch, from.pitch) == (width, width));
        let (target_at, source_at, bytes) = (to.address, from.address, width * height);
        let device = |address| Allocation::borrowed(context, address, bytes);
        if kind != DEVICE_TO_DEVICE {
            stream.refuse_captured_host()?;
        }
        // SAFETY: the caller owes both ranges until the copy is done.
        unsafe {
            match kind {
                _ if !is_dense => queue(&stream, |raw| context.backend.copy_rows(raw, to, from, width, height)),
                HOST_TO_DEVICE if waits && source.is_none() => {
                    // Earlier work may still write the source, if Rust code pinned it.
                    stream.synchronize()?;
                    Ok(stream.write_bytes(source_at as _, device(target_at).span())?)
                }
                DEVICE_TO_HOST if waits && target.is_none() => {
                    return Ok(stream.read_bytes(device(source_at).span(), Access::Read, target_at as _)?);
                }
                _ => queue(&stream, |raw| context.backend.copy(raw, Direction::Any, target_at, source_at, bytes)),
            }
        }?;
        if waits && kind != DEVICE_TO_DEVICE { Ok(stream.synchronize()?) } else { Ok(()) }
    }

    fn fill(to: Rows, value: i32, size: &[usize; 2], raw: usize, waits: bool) {
        let (stream, [width, height]) = (streams::ready(raw)?, *size);
        if width == 0 || height == 0 {
            return Ok(());
        }
        let (memory, backend) = (check_rows(to, width, height)?, &stream.context().backend);
        // SAFETY: the caller owes the range until the fill is done.
        queue(&stream, |raw| unsafe {
            if height == 1 {
                backend.set_bytes(raw, to.address, value as u8, width)
            } else {
                backend.set_rows(raw, to, value as u8, width, height)
            }
        })?;
        let host_can_look = memory.is_some_and(|memory| memory != Memory::Device);
        if waits && host_can_look { Ok(stream.synchronize()?) } else { Ok(()) }
    }
}
