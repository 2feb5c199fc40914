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
    use ChangeKind::*;
    let kinds = || changes.iter().filter(|it| it.hashed).map(|it| it.kind);
    kinds().find(|it| {
        [
            Unrelated,
            ValueType,
            Constant,
            OperationReplaced,
            OperationAdded,
            OperationRemoved,
            Reordered,
        ]
        .contains(it)
    })?;
    let (a, b) = case.a.program().zip(case.b.program())?;
    let has_other_cause = kinds().any(|it| {
        [
            Sharding,
            Donation,
            Precision,
            CallbackPointer,
            PartitionerPointer,
            KernelBody,
        ]
        .contains(&it)
    });
    (!has_other_cause && a.has_operations_of(&b)).then(|| {
        a.parting_line(&b).into_iter().fold(finding(), |all, it| {
            all.place("the order first differs at", it)
        })
    })
}
