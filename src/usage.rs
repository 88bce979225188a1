//! Which queued work reads or writes a resource.
//!
//! A borrow ends before the work that it was lent to does, so this record takes over from the
//! borrow checker: work waits for conflicting work on other streams, and so does the host.

use crate::timeline::Timeline;
use crate::{Result, lock};
use smallvec::SmallVec;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// The last steps of one stream that used the resource. Zero is none.
struct Mark {
    timeline: Arc<Timeline>,
    last_use: u64,
    last_write: u64,
}

#[derive(Default)]
pub struct Usage(Mutex<SmallVec<[Mark; 1]>>);

impl Usage {
    /// The unfinished steps that an access must come after, on streams other than `own`.
    pub fn conflicts(
        &self,
        access: Access,
        own: Option<&Arc<Timeline>>,
    ) -> SmallVec<[(Arc<Timeline>, u64); 1]> {
        let conflict = |mark: &Mark| {
            let step = if access == Access::Write { mark.last_use } else { mark.last_write };
            let is_own = own.is_some_and(|own| Arc::ptr_eq(own, &mark.timeline));
            (!is_own && !mark.timeline.has_succeeded(step)).then(|| (mark.timeline.clone(), step))
        };
        lock(&self.0).iter().filter_map(conflict).collect()
    }

    pub fn mark(&self, timeline: &Arc<Timeline>, step: u64, access: Access) {
        let last_write = if access == Access::Write { step } else { 0 };
        let mut marks = lock(&self.0);
        if let Some(mark) = marks.iter_mut().find(|mark| Arc::ptr_eq(&mark.timeline, timeline)) {
            (mark.last_use, mark.last_write) =
                (mark.last_use.max(step), mark.last_write.max(last_write));
            return;
        }
        marks.retain(|mark| !mark.timeline.has_succeeded(mark.last_use));
        marks.push(Mark { timeline: timeline.clone(), last_use: step, last_write });
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.0).iter().all(|mark| mark.timeline.has_finished(mark.last_use))
    }

    /// Waits for all conflicting work, and leaves its failures to be reported by others.
    pub fn settle(&self, access: Access) -> Result<()> {
        self.wait_with(access, |timeline| timeline.settle())
    }

    /// Waits until the host may make this access, and reports what failed on the way.
    pub fn wait(&self, access: Access) -> Result<()> {
        self.wait_with(access, Timeline::wait)
    }

    fn wait_with(&self, access: Access, wait: impl Fn(&Timeline) -> Result<()>) -> Result<()> {
        // One stream's failure must not cut the wait for another short.
        let outcomes: Vec<_> =
            self.conflicts(access, None).iter().map(|(timeline, _)| wait(timeline)).collect();
        outcomes.into_iter().collect()
    }
}
