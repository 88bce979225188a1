//! Which queued work reads or writes a resource.
//!
//! A borrow ends before the work that it was lent to does, so this record takes over from the
//! borrow checker: work waits for conflicting work on other streams, and so does the host.

use crate::context::{Context, Resource};
use crate::timeline::Timeline;
use crate::{Result, lock};
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, OnceLock};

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

/// A resource's marks. It is released when the last clone is gone and the marked work is done.
#[derive(Clone, Default)]
pub struct Usage(Arc<Record>);

#[derive(Default)]
struct Record {
    marks: Marks,
    resource: OnceLock<(&'static Context, Resource)>,
}

impl Drop for Record {
    fn drop(&mut self) {
        if let Some((context, resource)) = self.resource.take() {
            context.retire(resource, std::mem::take(&mut self.marks));
        }
    }
}

impl Usage {
    pub fn of(context: &'static Context, resource: Resource, marks: Marks) -> Self {
        Self(Arc::new(Record { marks, resource: (context, resource).into() }))
    }

    /// Takes over a resource that was made after its record. There is only ever one.
    pub fn own(&self, context: &'static Context, resource: Resource) {
        self.0.resource.get_or_init(|| (context, resource));
    }

    /// The same for all clones.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }
}

impl std::ops::Deref for Usage {
    type Target = Marks;

    fn deref(&self) -> &Marks {
        &self.0.marks
    }
}

#[derive(Default)]
pub struct Marks(Mutex<SmallVec<[Mark; 1]>>);

impl Marks {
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
        self.is_idle_but_for(None)
    }

    pub fn is_idle_but_for(&self, own: Option<&Arc<Timeline>>) -> bool {
        let is_own = |mark: &Mark| own.is_some_and(|own| Arc::ptr_eq(own, &mark.timeline));
        lock(&self.0).iter().all(|mark| is_own(mark) || mark.timeline.has_finished(mark.last_use))
    }

    /// Forgets finished work, and so lets go of its streams. Returns whether that was all.
    pub fn prune(&self) -> bool {
        let mut marks = lock(&self.0);
        marks.retain(|mark| !mark.timeline.has_finished(mark.last_use));
        marks.is_empty()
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
