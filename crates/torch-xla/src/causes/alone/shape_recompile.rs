use crate::prelude::*;

cause! {
    id: "torch-shape-recompile",
    severity: Warning,
    title: "A graph is compiled for each input shape",
    explanation: "Within one run, graphs with the same operations differ in the shape of an input, \
        and each has a key of its own.",
    fix: "Pad or bucket the input to a few fixed shapes; for a short last batch, use \
        drop_last=True.",
    affects: "torch-xla 2.2 to 2.9",
}

/// `first` is the process's first graph with the same operations.
pub fn detect(first: &Graph, later: &Graph) -> Option<Finding> {
    if first.key == later.key || first.site != later.site || later.outcome == Outcome::Hit {
        return None;
    }
    let shapes = first.ir.as_ref()?.changed_input(later.ir.as_ref()?)?;
    let finding =
        CAUSE.finding("The same operations were compiled again for an input of another shape.");
    Some(finding.program("input", shapes).entry(entry::ROOTS))
}
