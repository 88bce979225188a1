//! A stream's queue: the numbers of its steps, its order with other streams, and its failures.

use crate::backend::Handle;
use crate::builtin::IndexReports;
use crate::context::Context;
use crate::usage::{Access, Usage};
use crate::{Error, Result, lock};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};

/// Another stream that this one has waited for.
struct Followed {
    timeline: Weak<Timeline>,
    step: u64,
    /// Whether it may hold a failure that spoils this stream's results too.
    is_suspect: bool,
}

struct Failure {
    error: Error,
    is_reported: bool,
}

pub struct Timeline {
    pub context: &'static Context,
    pub handle: Handle,
    /// A step gets its number after it is queued, so a wait covers every number that it saw before.
    queued: AtomicU64,
    finished: AtomicU64,
    followed: Mutex<Vec<Followed>>,
    /// The first failure since the last wait.
    failure: Mutex<Option<Failure>>,
    has_failure: AtomicBool,
    pub index_reports: IndexReports,
}

impl Timeline {
    pub fn new(context: &'static Context) -> Result<Arc<Self>> {
        let (queued, finished, followed, failure, has_failure, index_reports) = Default::default();
        let handle = context.backend.create_stream()?;
        Ok(Arc::new(Self {
            context,
            handle,
            queued,
            finished,
            followed,
            failure,
            has_failure,
            index_reports,
        }))
    }

    pub fn queued(&self) -> u64 {
        self.queued.load(Acquire)
    }

    pub fn note_finished(&self, step: u64) {
        self.finished.fetch_max(step, AcqRel);
    }

    pub fn has_finished(&self, step: u64) -> bool {
        self.finished.load(Acquire) >= step
    }

    pub fn has_succeeded(&self, step: u64) -> bool {
        step == 0 || (self.has_finished(step) && !self.may_have_failed())
    }

    fn may_have_failed(&self) -> bool {
        self.has_failure.load(Acquire) || self.index_reports.is_unread()
    }

    /// Whether a kernel has faulted, after which a GPU runs nothing more.
    pub fn is_halted(&self) -> bool {
        self.has_failure.load(Acquire)
            && matches!(*lock(&self.failure), Some(Failure { error: Error::Kernel(_), .. }))
    }

    /// Keeps an error for the next wait.
    pub fn defer(&self, error: Error) {
        let mut failure = lock(&self.failure);
        failure.get_or_insert(Failure { error, is_reported: false });
        self.has_failure.store(true, Release);
    }

    /// Queues work after all that conflicts with its `uses`, and records them.
    pub fn submit<'u>(
        self: &Arc<Self>,
        uses: impl IntoIterator<Item = (&'u Usage, Access)> + Clone,
        work: impl FnOnce(Handle) -> Result<()>,
    ) -> Result<()> {
        for (usage, access) in uses.clone() {
            for (other, step) in usage.conflicts(access, Some(self)) {
                self.follow(&other, step)?;
            }
        }
        // Work that reports an error may still be partly queued.
        let outcome = work(self.handle);
        let step = self.queued.fetch_add(1, AcqRel) + 1;
        uses.into_iter().for_each(|(usage, access)| usage.mark(self, step, access));
        outcome
    }

    /// Makes later work here wait for `other` up to `step`.
    pub fn follow(&self, other: &Arc<Self>, step: u64) -> Result<()> {
        let is_other =
            |followed: &Followed| std::ptr::eq(followed.timeline.as_ptr(), Arc::as_ptr(other));
        if lock(&self.followed).iter().any(|followed| is_other(followed) && followed.step >= step) {
            return Ok(());
        }
        // The event is made only now, so that a single stream never pays for one.
        let (backend, step) = (&self.context.backend, other.queued());
        let event = backend.create_event(false)?;
        // SAFETY: both streams are alive and of this device, and an event may go once it is waited for.
        unsafe {
            let ordered = backend
                .record_event(event, other.handle)
                .and_then(|()| backend.wait_for_event(self.handle, event));
            ordered.and(backend.destroy_event(event))?;
        }
        self.note_followed(other, step);
        Ok(())
    }

    pub fn note_followed(&self, other: &Arc<Self>, step: u64) {
        let mut news = vec![Followed {
            timeline: Arc::downgrade(other),
            step,
            is_suspect: other.may_have_failed(),
        }];
        let inherit =
            |it: &Followed| Followed { timeline: it.timeline.clone(), step: 0, is_suspect: true };
        news.extend(lock(&other.followed).iter().filter(|it| it.is_suspect).map(inherit));
        let mut followed = lock(&self.followed);
        followed.retain(|it| it.timeline.strong_count() > 0);
        for new in news.into_iter().filter(|new| !std::ptr::eq(new.timeline.as_ptr(), self)) {
            match followed.iter_mut().find(|old| old.timeline.ptr_eq(&new.timeline)) {
                Some(old) => {
                    (old.step, old.is_suspect) =
                        (old.step.max(new.step), old.is_suspect || new.is_suspect)
                }
                None => followed.push(new),
            }
        }
    }

    /// Waits for all queued work. A failure of that work stays for [`wait`](Self::wait).
    pub fn settle(&self) -> Result<()> {
        let step = self.queued();
        let report = self.index_reports.read_queued(self);
        // SAFETY: the stream is alive.
        let outcome = unsafe { self.context.backend.synchronize(self.handle) };
        self.note_finished(step);
        outcome.and(report)
    }

    pub fn wait(&self) -> Result<()> {
        self.settle()?;
        self.context.release_idle();
        self.report()
    }

    /// Whether a wait could have something to report.
    pub fn is_suspect(&self) -> bool {
        self.may_have_failed() || lock(&self.followed).iter().any(|it| it.is_suspect)
    }

    /// A failure of a stream that this one followed stays there too, for that stream's own wait.
    fn report(&self) -> Result<()> {
        let take_suspect = |it: &mut Followed| {
            std::mem::take(&mut it.is_suspect).then(|| it.timeline.upgrade()).flatten()
        };
        let suspects: Vec<Arc<Self>> =
            lock(&self.followed).iter_mut().filter_map(take_suspect).collect();
        let mut first = None;
        for suspect in suspects {
            suspect.settle()?;
            if let Some(failure) = &mut *lock(&suspect.failure)
                && first.is_none()
            {
                failure.is_reported = true;
                first = Some(failure.error.clone());
            }
        }
        if self.has_failure.load(Acquire) {
            let mut failure = lock(&self.failure);
            self.has_failure.store(false, Release);
            first = failure.take().map(|failure| failure.error).or(first);
        }
        first.map_or(Ok(()), Err)
    }

    /// Says what no caller will now be told.
    pub fn warn_of_lost_failure(&self) {
        if let Some(failure) = lock(&self.failure).as_mut().filter(|failure| !failure.is_reported) {
            failure.is_reported = true;
            eprintln!(
                "hipshim: a stream was dropped before a wait returned its error: {}",
                failure.error
            );
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // SAFETY: the last `Stream` waited for all work when it was dropped, and nothing can queue more.
        unsafe {
            self.index_reports.free(self.context);
            self.context.backend.destroy_stream(self.handle).ok();
        }
    }
}
