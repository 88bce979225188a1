use crate::backend::Handle;
use crate::context::Context;
use crate::timeline::Timeline;
use crate::{DeviceInfo, Event, Result, lock};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// Every live stream by its driver's handle, which is how C code names it.
static LIVE: Mutex<BTreeMap<usize, Weak<Owner>>> = Mutex::new(BTreeMap::new());

/// A queue of work that runs in order. Clones are the same queue.
///
/// Work on different streams may overlap, except where it uses the same memory and one side writes:
/// then the later waits for the earlier, with no event needed.
///
/// An error of queued work is returned by the stream's next wait: [`synchronize`](Self::synchronize),
/// or any call that hands results to the host. Dropping the last clone waits too.
#[derive(Clone)]
pub struct Stream(Arc<Owner>);

struct Owner(Arc<Timeline>);

impl Drop for Owner {
    fn drop(&mut self) {
        let (mut live, key) = (lock(&LIVE), self.0.handle.0 as usize);
        if live.get(&key).is_some_and(|owner| owner.strong_count() == 0) {
            live.remove(&key);
        }
        drop(live);
        if self.0.is_capturing() {
            drop(crate::Graph::finish(&self.0));
        }
        if let Err(error) = self.0.settle() {
            self.0.defer(error);
        }
        self.0.warn_of_lost_failure();
        self.0.context.release_idle();
        self.0.context.forget_finished_work();
    }
}

impl Stream {
    pub(crate) fn new(context: &'static Context) -> Result<Self> {
        Ok(Self::around(context, context.backend.create_stream()?, false))
    }

    pub(crate) fn around(context: &'static Context, handle: Handle, is_borrowed: bool) -> Self {
        let owner = Arc::new(Owner(Timeline::new(context, handle, is_borrowed)));
        // Every device has a null stream.
        if !handle.0.is_null() {
            lock(&LIVE).insert(handle.0 as usize, Arc::downgrade(&owner));
        }
        Self(owner)
    }

    /// The stream with this handle, which may be another library's.
    pub(crate) fn borrowed(context: &'static Context, handle: Handle) -> Self {
        let null = handle
            .0
            .is_null()
            .then(|| crate::runtime::streams::null_stream(context).ok())
            .flatten();
        null.cloned()
            .or_else(|| Self::with_handle(handle))
            .unwrap_or_else(|| Self::around(context, handle, true))
    }

    pub(crate) fn with_handle(handle: Handle) -> Option<Self> {
        lock(&LIVE).get(&(handle.0 as usize))?.upgrade().map(Self)
    }

    /// Those that are being captured have no work to wait for, and are left out.
    pub(crate) fn all_of(context: &Context) -> Vec<Self> {
        let mut all: Vec<Self> = lock(&LIVE).values().filter_map(Weak::upgrade).map(Self).collect();
        all.retain(|it| std::ptr::eq(it.context(), context) && !it.timeline().is_capturing());
        all
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.0
    }

    pub(crate) fn context(&self) -> &'static Context {
        self.timeline().context
    }

    /// The device that the stream runs on.
    pub fn device_info(&self) -> &DeviceInfo {
        self.context().info()
    }

    /// Waits for all queued work, and returns its first error.
    pub fn synchronize(&self) -> Result<()> {
        self.timeline().wait()
    }

    /// Marks the end of the work queued so far.
    pub fn record_event(&self) -> Result<Event> {
        Event::record(self.timeline())
    }

    /// Makes later work here wait for the event. For another device's event, this call waits.
    pub fn wait(&self, event: &Event) -> Result<()> {
        event.hold_back(self.timeline())
    }

    /// A new stream that starts after the work queued here so far.
    pub fn fork(&self) -> Result<Self> {
        let fork = Self::new(self.context())?;
        fork.join(self)?;
        Ok(fork)
    }

    /// Makes later work here wait for the work queued on `other` so far.
    pub fn join(&self, other: &Self) -> Result<()> {
        self.wait(&other.record_event()?)
    }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Stream on {}", self.device_info())
    }
}
