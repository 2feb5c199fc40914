use whymiss_model::recompiles::{Reason, Recompiles, names};
use whymiss_report::ChangeKind;

use super::{compiles_each_step, shape_recompile};
use crate::prelude::*;

cause! {
    id: "torch-graph-keeps-changing",
    severity: Cause,
    title: "One line compiles graph after graph",
    explanation: "Each time that this line runs the pending operations, they form a graph that has \
        not been seen. A step needs two or three graphs at most, while its state is first made.",
    fix: "Keep the step's shapes and its Python numbers the same from step to step: pad the \
        inputs, and hold a changing number in a tensor on the device.",
    affects: "torch-xla 2.2 to 2.9",
    supersedes: &[&compiles_each_step::CAUSE, &shape_recompile::CAUSE],
}

const MIN_GRAPHS: usize = 4;
const EARLY_READ_FIX: &str = "Read the value after torch_xla.sync() or xm.mark_step(), or in xm.add_step_closure, \
    so that it is part of the step's own graph. If that still compiles, pad the inputs to fixed shapes.";

const MORE_FRAMES: &str = "Every frame that was printed is a library's. To see your own line, run it again with \
    PT_XLA_DEBUG_MAX_FRAME=50.";

/// The notes of a compile: why its graph ran, in the words of the analysis.
pub struct Trigger(pub String);

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let first = &all.first;
    // With no stack, the graphs may be those of many lines.
    if all.ids.len() + 1 < MIN_GRAPHS || first.is_served() || first.function.defined_at.is_none() {
        return None;
    }
    let mut reason = match all.of(&[ChangeKind::Shape, ChangeKind::Dtype]) {
        Some(series) => CAUSE.reason(format!("the type of {} changes", names(&series)), &series),
        None => CAUSE.reason("each time, its line runs a different graph", &[]),
    };
    if let Some(Trigger(trigger)) = first.notes() {
        reason.finding = reason.finding.message("why the graph ran", trigger);
        if trigger.contains("access tensor value") {
            reason.finding.remedy = EARLY_READ_FIX.into();
        }
    }
    if first.called_at.is_none() {
        reason.finding.remedy = format!("{} {MORE_FRAMES}", CAUSE.fix).into();
    }
    Some(reason)
}
