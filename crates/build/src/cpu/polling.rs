//! Finds the loops that wait for another thread, and lets that thread run.

use super::regions::Regions;
use super::scalar::{Atomic, Function, Op, Stability, Step};
use crate::ir::Update;

/// Whether the step can see a write of another thread that it is waiting for.
fn polls(function: &Function, step: &Step) -> bool {
    match &step.op {
        Op::Load { stability, .. } => *stability == Stability::Volatile,
        // A retry with the value that it read, and a ticket, make progress by themselves.
        Op::Atomic { kind: Atomic::CompareExchange, .. } => {
            function.constant(step.args[1]).is_some()
        }
        Op::Atomic { kind: Atomic::Update { native: Some(Update::Add), .. }, .. } => {
            function.constant(step.args[1]).is_none_or(|amount| amount == 0)
        }
        Op::Atomic { .. } | Op::Call(_) | Op::CallOneOf(_) => true,
        _ => false,
    }
}

/// Whether the function itself reads memory in a way that a waiting loop would.
pub fn has_poll(function: &Function) -> bool {
    function.steps().any(|step| step.op.callees().is_empty() && polls(function, step))
}

/// Adds a pause to each loop whose path depends on a poll inside it, unless it has one.
///
/// Returns whether it added any. `callee_polls` says which calls count as a poll.
pub fn add_pauses(
    function: &mut Function,
    regions: &Regions,
    callee_polls: impl Fn(&str) -> bool,
) -> bool {
    let mut has_added = false;
    for (region, header) in regions.all.iter().map(|region| region.header).enumerate().skip(1).rev()
    {
        let body: Vec<usize> = (header..function.blocks.len())
            .filter(|&block| regions.around(block).any(|it| it == region))
            .collect();
        let steps = || body.iter().flat_map(|&block| &function.blocks[block].steps);
        let is_poll = |step: &Step| {
            let callees = step.op.callees();
            polls(function, step)
                && (callees.is_empty() || callees.iter().any(|name| callee_polls(name)))
        };
        if steps().any(|step| matches!(step.op, Op::Pause)) || !steps().any(is_poll) {
            continue;
        }
        let mut is_polled = vec![false; function.vars.len()];
        // The second round follows values around the loop.
        for step in steps().chain(steps()) {
            if is_poll(step) || step.args.iter().any(|arg| is_polled[arg.0]) {
                step.results.iter().for_each(|result| is_polled[result.0] = true);
            }
        }
        if body
            .iter()
            .flat_map(|&block| function.blocks[block].conditions())
            .any(|it| is_polled[it.0])
        {
            let pause =
                Step { op: Op::Pause, args: Vec::new(), results: Vec::new(), location: None };
            function.blocks[header].steps.push(pause);
            has_added = true;
        }
    }
    has_added
}
