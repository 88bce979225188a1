use crate::Result;
use crate::backend::{Backend, Handle};
use crate::timeline::Timeline;
use std::sync::Arc;

/// A point in a stream's work, from [`Stream::record_event`](crate::Stream::record_event).
pub struct Event {
    handle: Handle,
    timeline: Arc<Timeline>,
    step: u64,
}

impl Event {
    pub(crate) fn record(timeline: &Arc<Timeline>) -> Result<Self> {
        timeline.refuse_if_capturing("record an event")?;
        let handle = timeline.context.backend.create_event(true)?;
        let event = Self { handle, timeline: timeline.clone(), step: timeline.queued() };
        // SAFETY: the event and the stream are alive and of one device.
        unsafe { event.backend().record_event(handle, timeline.handle) }?;
        Ok(event)
    }

    fn backend(&self) -> &dyn Backend {
        &*self.timeline.context.backend
    }

    pub(crate) fn hold_back(&self, waiter: &Arc<Timeline>) -> Result<()> {
        waiter.refuse_if_capturing("wait for an event")?;
        if waiter.context.check_owner(self.timeline.context).is_err() {
            return self.synchronize();
        }
        // SAFETY: the event and the stream are alive and of one device.
        let wait = |stream| unsafe { self.backend().wait_for_event(stream, self.handle) };
        waiter.submit([], wait)?;
        waiter.note_followed(&self.timeline, self.step);
        Ok(())
    }

    /// Waits for the work before the event. Like any wait, it returns its stream's first error.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is alive.
        unsafe { self.backend().synchronize_event(self.handle) }?;
        self.timeline.note_finished(self.step);
        if self.timeline.is_suspect() { self.timeline.wait() } else { Ok(()) }
    }

    /// Whether the work before the event is done.
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        unsafe { self.backend().is_event_done(self.handle) }
    }

    /// Waits for both events, and returns the milliseconds from this one to `end`.
    pub fn elapsed_ms(&self, end: &Self) -> Result<f32> {
        self.timeline.context.check_owner(end.timeline.context)?;
        self.synchronize()?;
        end.synchronize()?;
        // SAFETY: both events are alive, recorded and of one device.
        unsafe { self.backend().elapsed_ms(self.handle, end.handle) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: drivers keep an event for as long as queued work refers to it.
        unsafe { self.backend().destroy_event(self.handle) }.ok();
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Event on {}", self.timeline.context.info())
    }
}
