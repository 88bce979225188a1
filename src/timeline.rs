//! A stream's queue: the numbers of its steps, its order with other streams, and its failures.

use crate::backend::Handle;
use crate::builtin::IndexReports;
use crate::context::Context;
use crate::graph::Uses;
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

/// A step is all the work between two looks at a stream's progress, so that a run of launches on the
/// same memory has nothing new to record. No two steps in a process have the same number.
static LAST_STEP: AtomicU64 = AtomicU64::new(0);

pub struct Timeline {
    pub context: &'static Context,
    pub handle: Handle,
    /// The number that queued work gets, or zero if none was queued since `closed`. Work gets it after
    /// it is queued, so a wait covers every number that was closed before.
    open: AtomicU64,
    closed: Mutex<u64>,
    finished: AtomicU64,
    followed: Mutex<Vec<Followed>>,
    /// The first failure since the last wait.
    failure: Mutex<Option<Failure>>,
    has_failure: AtomicBool,
    pub index_reports: IndexReports,
    /// What the captured work uses.
    captured: Mutex<Uses>,
    is_capturing: AtomicBool,
    /// Whether someone else made the driver's stream, and destroys it.
    is_borrowed: bool,
}

impl Timeline {
    pub fn new(context: &'static Context, handle: Handle, is_borrowed: bool) -> Arc<Self> {
        let (open, closed, finished, followed, failure, has_failure, index_reports) =
            Default::default();
        let (captured, is_capturing) = Default::default();
        Arc::new(Self {
            context,
            handle,
            open,
            closed,
            finished,
            followed,
            failure,
            has_failure,
            index_reports,
            captured,
            is_capturing,
            is_borrowed,
        })
    }

    pub fn is_capturing(&self) -> bool {
        self.is_capturing.load(Acquire)
    }

    pub fn refuse_if_capturing(&self, action: &'static str) -> Result<()> {
        if self.is_capturing() { Err(Error::Capture(action)) } else { Ok(()) }
    }

    /// Earlier work is waited for, so that no other stream has a reason to follow this one meanwhile.
    pub fn begin_capture(&self) -> Result<()> {
        self.wait()?;
        self.index_reports.own_slot(self)?;
        // SAFETY: the stream is alive.
        unsafe { self.context.backend.begin_capture(self.handle) }?;
        self.is_capturing.store(true, Release);
        Ok(())
    }

    /// The driver's graph, and what it uses.
    pub fn end_capture(&self) -> Result<(Handle, Uses)> {
        // SAFETY: the stream is alive.
        let graph = unsafe { self.context.backend.end_capture(self.handle) };
        let uses = std::mem::take(&mut *lock(&self.captured));
        self.is_capturing.store(false, Release);
        Ok((graph?, uses))
    }

    /// Ends the step that has the work queued so far, and returns its number.
    pub fn queued(&self) -> u64 {
        let mut closed = lock(&self.closed);
        *closed = self.open.swap(0, AcqRel).max(*closed);
        *closed
    }

    #[inline]
    fn open_step(&self) -> u64 {
        let open = || Some(self.open.load(Acquire)).filter(|&step| step != 0);
        open().unwrap_or_else(|| {
            let _closed = lock(&self.closed);
            let step = open().unwrap_or_else(|| LAST_STEP.fetch_add(1, AcqRel) + 1);
            self.open.store(step, Release);
            step
        })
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

    /// A kernel's fault comes from the next wait, also where the kernel has run at once.
    pub fn defer_fault(&self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(fault @ Error::Kernel(_)) => self.defer(fault),
            other => return other,
        }
        Ok(())
    }

    /// Queues work after all that conflicts with its `uses`, and records them.
    pub fn submit<'u>(
        self: &Arc<Self>,
        uses: impl IntoIterator<Item = (&'u Usage, Access)> + Clone,
        work: impl FnOnce(Handle) -> Result<()>,
    ) -> Result<()> {
        let open = self.open.load(Acquire);
        let is_known = !self.is_capturing()
            && uses.clone().into_iter().all(|(usage, access)| usage.covers(open, access));
        if !is_known {
            self.await_conflicts(uses.clone())?;
        }
        // Work that reports an error may still be partly queued.
        let outcome = work(self.handle);
        if !is_known || self.open.load(Acquire) != open || open == 0 {
            self.note_queued(uses);
        }
        outcome
    }

    /// The first half of [`submit`](Self::submit). A graph's uses are ordered when it is launched.
    pub fn await_conflicts<'u>(
        self: &Arc<Self>,
        uses: impl IntoIterator<Item = (&'u Usage, Access)>,
    ) -> Result<()> {
        if self.is_capturing() {
            lock(&self.captured).extend(uses);
            return Ok(());
        }
        let open = self.open.load(Acquire);
        for (usage, access) in
            uses.into_iter().filter(|(usage, access)| !usage.covers(open, *access))
        {
            for (other, step) in usage.conflicts(access, Some(self)) {
                self.follow(&other, step)?;
            }
        }
        Ok(())
    }

    /// The second half of [`submit`](Self::submit).
    pub fn note_queued<'u>(self: &Arc<Self>, uses: impl IntoIterator<Item = (&'u Usage, Access)>) {
        if !self.is_capturing() {
            let step = self.open_step();
            let news = uses.into_iter().filter(|(usage, access)| !usage.covers(step, *access));
            news.for_each(|(usage, access)| usage.mark(self, step, access));
        }
    }

    /// Makes later work here wait for `other` up to `step`.
    pub fn follow(&self, other: &Arc<Self>, step: u64) -> Result<()> {
        let is_other =
            |followed: &Followed| std::ptr::eq(followed.timeline.as_ptr(), Arc::as_ptr(other));
        if lock(&self.followed).iter().any(|followed| is_other(followed) && followed.step >= step) {
            return Ok(());
        }
        if other.has_finished(step) {
            self.note_followed(other, step);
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
        self.refuse_if_capturing("be waited for")?;
        let step = self.queued();
        let report = self.index_reports.read_queued(self);
        // SAFETY: the stream is alive.
        let outcome = unsafe { self.context.backend.synchronize(self.handle) };
        self.note_finished(step);
        outcome.and(report)
    }

    pub fn wait(&self) -> Result<()> {
        self.settle()?;
        self.conclude()
    }

    /// The rest of a [`wait`](Self::wait).
    pub fn conclude(&self) -> Result<()> {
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
            if suspect.index_reports.is_unread() {
                suspect.settle()?;
            }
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
        if !self.is_borrowed {
            // SAFETY: the last `Stream` waited for all work when it was dropped, and nothing can queue more.
            unsafe { self.context.backend.destroy_stream(self.handle) }.ok();
        }
    }
}
