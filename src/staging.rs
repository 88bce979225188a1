//! Large copies between a GPU and ordinary host memory.
//!
//! A driver passes such a copy through pinned memory on one thread, which is slower than the bus.
//! Here several threads do, each with two pieces of pinned memory: one in flight, one being filled.

use crate::backend::{Direction, Handle, Memory};
use crate::context::Context;
use crate::{DeviceKind, Error, Result, lock};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

const MAX_THREADS: usize = 8;
const MAX_PIECE: usize = 2 << 20;
const MIN_PIECE: usize = 256 << 10;
/// Waking a thread takes about as long as copying this much.
const BYTES_PER_THREAD: usize = 768 << 10;
const LONGEST_SPIN: Duration = Duration::from_micros(500);
const HUGE_PAGE: usize = 2 << 20;

/// Apart from the program's own pool, whose threads may all be waiting for copies.
static HELPERS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let count =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count);
    builder.thread_name(|number| format!("hipshim-copy-{number}")).build().ok()
});

/// Pinned memory, and the end of the last copy that used it.
#[derive(Clone, Copy)]
struct Piece {
    address: u64,
    event: Handle,
}

/// A device's pairs of pieces. They are made when first needed, and last as long as the device.
#[derive(Default)]
pub struct Staging {
    idle: Mutex<Vec<[Piece; 2]>>,
    count: AtomicUsize,
}

fn new_pair(context: &Context) -> Option<[Piece; 2]> {
    let backend = &context.backend;
    let address = backend.allocate(Memory::Pinned, 2 * MAX_PIECE).ok()??;
    match [(); 2].map(|()| backend.create_event(false)) {
        [Ok(first), Ok(second)] => Some([
            Piece { address, event: first },
            Piece { address: address + MAX_PIECE as u64, event: second },
        ]),
        // SAFETY: nothing has used any of these.
        events => unsafe {
            events.into_iter().flatten().for_each(|event| drop(backend.destroy_event(event)));
            backend.free(Memory::Pinned, address).ok();
            None
        },
    }
}

/// Up to `wanted` pairs. There are none while other copies have them all.
fn take_pairs(context: &Context, wanted: usize) -> Vec<[Piece; 2]> {
    let Staging { idle, count } = &context.staging;
    let mut idle = lock(idle);
    while idle.len() < wanted
        && count.load(Ordering::Relaxed) < MAX_THREADS
        && let Some(pair) = new_pair(context)
    {
        count.fetch_add(1, Ordering::Relaxed);
        idle.push(pair);
    }
    let taken = wanted.min(idle.len());
    idle.drain(..taken).collect()
}

/// Deals the ranges of a copy to threads that each have a pair. `None` leaves it to the driver.
fn share(
    context: &Context,
    direction: Direction,
    bytes: usize,
    work: impl Fn([Piece; 2], &mut dyn Iterator<Item = Range<usize>>) -> Result<()> + Sync,
) -> Option<Result<()>> {
    let least = match (context.info().kind, direction) {
        (DeviceKind::Cpu, _) => return None,
        // NVIDIA's own staging is faster than a few threads that must first wake.
        (DeviceKind::Cuda, Direction::ToDevice) => 6 << 20,
        (DeviceKind::Cuda, _) => 4 << 20,
        // HIP's would make an upload wait for its stream.
        (DeviceKind::Rocm, _) => 0,
    };
    if bytes < least {
        return None;
    }
    let helpers = (bytes >= 2 * BYTES_PER_THREAD).then(|| HELPERS.as_ref()).flatten();
    let threads =
        helpers.map_or(1, |pool| pool.current_num_threads().min(bytes / BYTES_PER_THREAD));
    let pairs = take_pairs(context, threads);
    let (&own, others) = pairs.split_first()?;
    let step = (bytes / (4 * pairs.len())).clamp(MIN_PIECE, MAX_PIECE) / 4096 * 4096;
    let (next, busy, outcome) =
        (AtomicUsize::new(0), AtomicUsize::new(pairs.len()), Mutex::new(Ok(())));
    let claim = || Some(next.fetch_add(step, Ordering::Relaxed)).filter(|&start| start < bytes);
    let run = |pair| {
        let mut ranges = std::iter::from_fn(claim).map(|start| start..bytes.min(start + step));
        work(pair, &mut ranges).unwrap_or_else(|error| *lock(&outcome) = Err(error));
        busy.fetch_sub(1, Ordering::Release);
    };
    match helpers {
        Some(pool) => pool.in_place_scope(|scope| {
            others.iter().for_each(|&pair| scope.spawn(move |_| run(pair)));
            run(own);
            // The others are on their last pieces, which take less time than waking this thread would.
            let start = Instant::now();
            while busy.load(Ordering::Acquire) > 0 && start.elapsed() < LONGEST_SPIN {
                std::hint::spin_loop();
            }
        }),
        None => run(own),
    }
    lock(&context.staging.idle).extend(pairs);
    Some(lock(&outcome).clone())
}

/// Queues a copy from a piece or to it, and marks its end.
///
/// # Safety
///
/// As for [`Backend::copy`](crate::backend::Backend::copy).
unsafe fn send(
    context: &Context,
    stream: Handle,
    piece: Piece,
    direction: Direction,
    device: u64,
    bytes: usize,
) -> Result<()> {
    let backend = &context.backend;
    let is_upload = matches!(direction, Direction::ToDevice);
    let (to, from) = if is_upload { (device, piece.address) } else { (piece.address, device) };
    // SAFETY: by the caller's promise. Without its event, a piece is free only after the whole stream.
    unsafe {
        let queued = backend.copy(stream, direction, to, from, bytes);
        let marked = queued.and_then(|()| backend.record_event(piece.event, stream));
        marked.inspect_err(|_| drop(backend.synchronize(stream)))
    }
}

/// Queues a copy to the device, and is done with `from` when it returns.
///
/// # Safety
///
/// The stream must be alive, and both ranges valid; `to` until the copy is done.
pub unsafe fn upload(
    context: &Context,
    stream: Handle,
    to: u64,
    from: *const u8,
    bytes: usize,
) -> Result<()> {
    let (backend, host) = (&context.backend, from as usize);
    // SAFETY: by the caller's promise. A piece is written only after its last copy is done.
    unsafe {
        let staged = share(context, Direction::ToDevice, bytes, |pair, ranges| {
            for (range, piece) in ranges.zip(pair.into_iter().cycle()) {
                backend.synchronize_event(piece.event)?;
                (piece.address as *mut u8)
                    .copy_from_nonoverlapping((host + range.start) as _, range.len());
                send(
                    context,
                    stream,
                    piece,
                    Direction::ToDevice,
                    to + range.start as u64,
                    range.len(),
                )?;
            }
            Ok(())
        });
        staged.unwrap_or_else(|| {
            backend
                .copy(stream, Direction::ToDevice, to, host as u64, bytes)
                .and(backend.synchronize(stream))
        })
    }
}

/// Copies to the host. It is done with `to` when it returns.
///
/// # Safety
///
/// The stream must be alive, and both ranges valid.
pub unsafe fn download(
    context: &Context,
    stream: Handle,
    to: *mut u8,
    from: u64,
    bytes: usize,
) -> Result<()> {
    let (backend, host) = (&context.backend, to as usize);
    // SAFETY: by the caller's promise. A piece is read only after its copy is done.
    unsafe {
        let receive = |(range, piece): (Range<usize>, Piece)| {
            backend.synchronize_event(piece.event)?;
            ((host + range.start) as *mut u8)
                .copy_from_nonoverlapping(piece.address as _, range.len());
            Ok(())
        };
        let staged = share(context, Direction::ToHost, bytes, |pair, ranges| {
            let mut in_flight = None;
            for (range, piece) in ranges.zip(pair.into_iter().cycle()) {
                // An upload on another stream may still read it.
                backend.synchronize_event(piece.event)?;
                send(
                    context,
                    stream,
                    piece,
                    Direction::ToHost,
                    from + range.start as u64,
                    range.len(),
                )?;
                in_flight.replace((range, piece)).map_or(Ok(()), receive)?;
            }
            in_flight.map_or(Ok(()), receive)
        });
        staged.unwrap_or_else(|| {
            backend
                .copy(stream, Direction::ToHost, host as u64, from, bytes)
                .and(backend.synchronize(stream))
        })
    }
}

/// An empty vector for a download. Faulting small pages in would take longer than the copy.
pub fn vector_with_room<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::<T>::new();
    values
        .try_reserve_exact(len)
        .map_err(|_| Error::OutOfMemory { len, element_size: size_of::<T>() })?;
    let start = values.as_ptr() as usize;
    let (first, end) =
        (start.next_multiple_of(HUGE_PAGE), (start + len * size_of::<T>()) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        // SAFETY: the range lies within the vector, and the advice changes no contents.
        unsafe { libc::madvise(first as _, end - first, libc::MADV_HUGEPAGE) };
    }
    Ok(values)
}
