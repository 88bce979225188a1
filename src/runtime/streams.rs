//! Streams and events. A `cudaStream_t` is the driver's own handle.

use super::status::{Outcome, Status, check_sticky};
use super::{Out, devices, give, stand_in};
use crate::backend::Handle;
use crate::context::Context;
use crate::{DeviceKind, Event, Result, Stream, lock};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// The null stream, `cudaStreamLegacy` and `cudaStreamPerThread`.
const LAST_SPECIAL: usize = 2;
const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;

/// The streams that host code made.
static STREAMS: Mutex<BTreeMap<usize, Stream>> = Mutex::new(BTreeMap::new());
/// Each event's last record, and whether it is timed.
type Slot = (Option<Arc<Event>>, bool);
static EVENTS: Mutex<BTreeMap<usize, Slot>> = Mutex::new(BTreeMap::new());

/// On a GPU it is the driver's own, which other libraries use by default.
pub fn null_stream(context: &'static Context) -> Result<&'static Stream> {
    let known = &context.runtime.null_stream;
    if let Some(stream) = known.get() {
        return Ok(stream);
    }
    let stream = match context.info().kind {
        DeviceKind::Cpu => Stream::new(context)?,
        _ => Stream::around(context, Handle(std::ptr::null_mut()), true),
    };
    Ok(known.get_or_init(|| stream))
}

/// The stream with this handle, made to wait as CUDA's rule for the null stream says.
pub fn ready(raw: usize) -> Outcome<Stream> {
    let follow = |later: &Stream, earlier: &Stream| match earlier.timeline().queued() {
        step if earlier.timeline().has_finished(step) => Ok(()),
        step => later.timeline().follow(earlier.timeline(), step),
    };
    if raw > LAST_SPECIAL {
        let stream = Stream::with_handle(Handle(raw as _)).ok_or(Status::INVALID_HANDLE)?;
        check_sticky()?;
        if lock(&stream.context().runtime.blocking_streams)
            .iter()
            .any(|it| it.raw() == stream.raw())
        {
            follow(&stream, &current_null(stream.context())?)?;
        }
        return Ok(stream);
    }
    let context = devices::usable()?;
    let null = current_null(context)?;
    lock(&context.runtime.blocking_streams)
        .iter()
        .try_for_each(|blocking| follow(&null, blocking))?;
    Ok(null)
}

fn current_null(context: &'static Context) -> Result<Stream> {
    match stand_in().filter(|stream| std::ptr::eq(stream.context(), context)) {
        Some(stream) => Ok(stream),
        None => null_stream(context).cloned(),
    }
}

/// Waits for every stream of the device. The failures of Rust's own streams stay theirs.
pub fn synchronize_all(context: &'static Context) -> Result<()> {
    let settled: Vec<_> =
        Stream::all_of(context).iter().map(|stream| stream.timeline().settle()).collect();
    let mut own = vec![current_null(context)?, null_stream(context)?.clone()];
    own.extend(lock(&STREAMS).values().filter(|it| std::ptr::eq(it.context(), context)).cloned());
    let waited: Vec<_> = own.iter().map(Stream::synchronize).collect();
    waited.into_iter().chain(settled).collect()
}

pub fn reset(context: &Context) {
    lock(&context.runtime.blocking_streams).clear();
    lock(&STREAMS).retain(|_, stream| !std::ptr::eq(stream.context(), context));
}

fn slot(event: usize) -> Outcome<Slot> {
    lock(&EVENTS).get(&event).cloned().ok_or(Status::INVALID_HANDLE)
}

fn if_done(is_done: bool) -> Outcome {
    if is_done { Ok(()) } else { Err(Status::NOT_READY) }
}

exports! {
    fn cudaStreamCreateWithFlags(out: Out<usize>, flags: u32) {
        let context = devices::usable()?;
        let stream = Stream::new(context)?;
        give(out.filter(|_| flags <= NON_BLOCKING), stream.raw() as usize)?;
        lock(&context.runtime.blocking_streams).extend((flags != NON_BLOCKING).then(|| stream.clone()));
        lock(&STREAMS).insert(stream.raw() as usize, stream);
        Ok(())
    }

    fn cudaStreamDestroy(raw: usize) {
        let stream = lock(&STREAMS).remove(&raw).ok_or(Status::INVALID_HANDLE)?;
        lock(&stream.context().runtime.blocking_streams).retain(|it| it.raw() != stream.raw());
        Ok(stream.synchronize()?)
    }

    fn cudaStreamSynchronize(raw: usize) {
        Ok(ready(raw)?.synchronize()?)
    }

    fn cudaStreamQuery(raw: usize) {
        let stream = ready(raw)?;
        stream.timeline().refuse_if_capturing("be queried")?;
        // SAFETY: the stream is alive.
        if_done(unsafe { stream.context().backend.is_stream_done(stream.timeline().handle) }?)?;
        if stream.timeline().is_suspect() { Ok(stream.synchronize()?) } else { Ok(()) }
    }

    fn cudaStreamIsCapturing(raw: usize, out: Out<u32>) {
        give(out, ready(raw)?.timeline().is_capturing().into())
    }

    fn cudaStreamWaitEvent(raw: usize, event: usize, _flags: u32) {
        let stream = ready(raw)?;
        Ok(slot(event)?.0.map_or(Ok(()), |event| stream.wait(&event))?)
    }

    fn cudaEventCreateWithFlags(out: Out<usize>, flags: u32) {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let event = NEXT.fetch_add(1, Ordering::Relaxed);
        give(out, event)?;
        lock(&EVENTS).insert(event, (None, flags & DISABLE_TIMING == 0));
        Ok(())
    }

    fn cudaEventDestroy(event: usize) {
        lock(&EVENTS).remove(&event).map(drop).ok_or(Status::INVALID_HANDLE)
    }

    fn cudaEventRecord(event: usize, raw: usize) {
        let record = ready(raw)?.record_event()?;
        lock(&EVENTS).get_mut(&event).ok_or(Status::INVALID_HANDLE)?.0 = Some(record.into());
        Ok(())
    }

    fn cudaEventSynchronize(event: usize) {
        check_sticky()?;
        Ok(slot(event)?.0.map_or(Ok(()), |event| event.synchronize())?)
    }

    fn cudaEventQuery(event: usize) {
        if_done(slot(event)?.0.map_or(Ok(true), |event| event.is_complete())?)
    }

    fn cudaEventElapsedTime(out: Out<f32>, start: usize, end: usize) {
        let ((Some(start), true), (Some(end), true)) = (slot(start)?, slot(end)?) else {
            return Err(Status::INVALID_HANDLE);
        };
        if_done(start.is_complete()? && end.is_complete()?)?;
        give(out, start.elapsed_ms(&end)?)
    }
}
