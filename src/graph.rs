//! Work that is captured once and launched many times.

use crate::backend::Handle;
use crate::builtin::Slot;
use crate::context::{Context, Resource};
use crate::timeline::Timeline;
use crate::usage::{Access, Marks, Usage};
use crate::{Result, Stream, lock};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Each resource that captured work uses, with its strongest access.
#[derive(Default)]
pub struct Uses(HashMap<usize, (Usage, Access)>);

impl Uses {
    pub fn extend<'u>(&mut self, uses: impl IntoIterator<Item = (&'u Usage, Access)>) {
        for (usage, access) in uses {
            let (_, strongest) =
                self.0.entry(usage.identity()).or_insert_with(|| (usage.clone(), access));
            if access == Access::Write {
                *strongest = access;
            }
        }
    }
}

/// Launches, device copies and fills, from [`Stream::capture`]. It keeps alive all that they use.
pub struct Graph {
    context: &'static Context,
    /// A driver's graph takes one call at a time.
    handle: Mutex<Handle>,
    /// The first is the graph itself.
    uses: Vec<(Usage, Access)>,
    /// Where its gathers report a bad index.
    report: Option<Arc<Slot>>,
}

impl Graph {
    pub(crate) fn finish(timeline: &Timeline) -> Result<Self> {
        let (context, report) = (timeline.context, timeline.index_reports.take_captured());
        let (handle, Uses(uses)) = timeline.end_capture()?;
        let own = (Usage::of(context, Resource::Graph(handle), Marks::default()), Access::Write);
        let uses = [own].into_iter().chain(uses.into_values()).collect();
        Ok(Self { context, handle: handle.into(), uses, report })
    }

    /// Queues the work. It is ordered with other work on its buffers, as its steps would be.
    pub fn launch(&self, stream: &Stream) -> Result<()> {
        let timeline = stream.timeline();
        stream.context().check_owner(self.context)?;
        timeline.refuse_if_capturing("launch a graph")?;
        if timeline.is_halted() {
            return Ok(());
        }
        let graph = lock(&self.handle);
        let uses = self.uses.iter().map(|(usage, access)| (usage, *access));
        let launch = |stream| {
            // SAFETY: the graph is alive and of this device, and holds all that its steps use.
            timeline.defer_fault(unsafe { self.context.backend.launch_graph(stream, *graph) })
        };
        match &self.report {
            Some(slot) => timeline.index_reports.expect(slot, || timeline.submit(uses, launch)),
            None => timeline.submit(uses, launch),
        }
    }
}

impl Stream {
    /// Records the work that `queue` gives to the stream that it is passed, and runs none of it.
    ///
    /// That stream refuses host memory, new buffers, events and waits. A captured launch's contract
    /// must hold for each launch of the graph, whatever its buffers then contain.
    pub fn capture(&self, queue: impl FnOnce(&Self) -> Result<()>) -> Result<Graph> {
        let recorder = Self::new(self.context())?;
        recorder.timeline().begin_capture()?;
        let queued = queue(&recorder);
        let graph = Graph::finish(recorder.timeline());
        queued.and(graph)
    }
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Graph on {}", self.context.info())
    }
}
