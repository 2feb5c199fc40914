use whymiss_explain::line_diff;

use super::sharding_changed;
use crate::prelude::*;
use crate::read::ir::Ir;

cause! {
    id: "torch-graph-changed",
    severity: Cause,
    title: "The traced graph differs",
    explanation: "A root's hash covers every operation under it, with its attributes, and the \
        shape and type of every input.",
    fix: "Keep shapes fixed, by padding or bucketing, and keep Python control flow and the set of \
        live tensors the same at each sync.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(pair: Pair) -> Option<Finding> {
    let roots = pair.both(|it| it.graph.roots.as_ref());
    let is_changed = match roots {
        Some([old, new]) => old != new,
        None => pair.changed(|it| Some(it.tensors?.0)).is_some() && pair.shares_prefix()?,
    };
    if !is_changed {
        return None;
    }
    let of_mode = sharding_changed::of_mode(pair);
    let finding = match roots.and(pair.both(|it| it.graph.ir.as_deref())) {
        Some([old, new]) if old.is_hlo == new.is_hlo => of_dumps(old, new, of_mode),
        _ => of_mode.unwrap_or_else(|| {
            let summary = "The traced graphs differ; IR dumps of both runs would show how.";
            CAUSE.finding(summary).command(CAPTURE_COMMAND)
        }),
    };
    Some(finding.entry(entry::ROOTS))
}

fn of_dumps(old: &Ir, new: &Ir, of_mode: Option<Finding>) -> Finding {
    let read_the_same = old.meaning == new.meaning;
    let may_be_mode = read_the_same || (old.is_hlo && old.outline == new.outline);
    if let Some(shapes) = old.changed_input(new) {
        let finding = CAUSE.finding("An input of the graph has another shape or type.");
        finding.program("input", shapes)
    } else if let Some(finding) = of_mode.filter(|_| may_be_mode) {
        finding
    } else if read_the_same {
        let summary = "The root hashes differ although the dumped graphs read the same, so the \
                       change is in what the dump leaves out: a constant, an attribute, a \
                       sharding, a user computation or the order of the roots.";
        let advice = "Dump both runs with XLA_SAVE_TENSORS_FMT=hlo, which shows these, and keep \
                      the one that differs fixed.";
        CAUSE.finding(summary).advice(advice)
    } else {
        let finding = CAUSE.finding("The runs traced different graphs.");
        line_diff::with_changes(finding, "node", &old.changed_nodes(new))
    }
}
