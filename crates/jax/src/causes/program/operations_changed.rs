use whymiss_jax_program::ChangeKind;

use crate::prelude::*;

cause! {
    id: "operations-changed",
    severity: Cause,
    title: "The operations changed",
    explanation: "The traced program has other operations, or connects or configures them \
        differently.",
    fix: "Look there for Python that depends on a setting, on the data or on chance.",
    steps: &[Step::IfEdited],
    is_one_finding: true,
}

pub fn finding(change: &Change) -> Finding {
    let [a, b] = program_diff::values(change);
    let code = match change.at.as_deref() {
        Some(place) => format!("The code at {}", whymiss_model::paths::file_name(place)),
        None => "The traced code".into(),
    };
    let change = match change.kind {
        ChangeKind::ValueType => &format!("computes a value whose type went from {a} to {b}"),
        ChangeKind::OperationReplaced => "computes something other than it did",
        ChangeKind::OperationAdded => "makes operations that it did not make before",
        ChangeKind::OperationRemoved => "no longer makes some of its operations",
        ChangeKind::Rewired => "makes the same operation on other values",
        _ => "makes the same operation with another setting",
    };
    CAUSE.finding(format!("{code} {change}."))
}
