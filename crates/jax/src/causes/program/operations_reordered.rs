use crate::prelude::*;

cause! {
    id: "operations-reordered",
    severity: Cause,
    title: "The same operations in another order",
    explanation: "Operations are emitted in the order in which Python traced them. Iterating over \
        a set of strings gives another order in every process.",
    fix: "Sort any set, or dictionary made from one, that the traced code iterates over. Setting \
        PYTHONHASHSEED confirms the cause.",
}

pub fn finding() -> Finding {
    CAUSE.finding(
        "The traced code makes the same operations in another order, as a loop over a set does.",
    )
}

/// An alignment of such programs finds operations and constants that came and went. None did.
pub fn detect(case: &Case, changes: &[Change]) -> Option<Finding> {
    use whymiss_jax_program::ChangeKind::*;
    let mut is_possible = false;
    for change in changes.iter().filter(|it| it.hashed) {
        match change.kind {
            Sharding | Donation | Precision | KernelBody => return None,
            CallbackPointer | PartitionerPointer => return None,
            Unrelated | ValueType | Constant | Reordered => is_possible = true,
            OperationReplaced | OperationAdded | OperationRemoved => is_possible = true,
            _ => {}
        }
    }
    let (a, b) = is_possible.then(|| case.a.program().zip(case.b.program()))??;
    let show = |all: Finding, line| all.place("the order first differs at", line);
    let is_reordered = a.has_operations_of(&b);
    is_reordered.then(|| finding().each(a.parting_line(&b), show))
}
