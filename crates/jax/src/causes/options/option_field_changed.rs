use super::fields::claim;
use crate::prelude::*;

cause! {
    id: "option-field-changed",
    severity: Cause,
    title: "A compile option changed",
    explanation: "A field of the compile options differs, and no flag or JAX option in the inputs \
        accounts for it.",
    fix: "Look for XLA_FLAGS being changed after XLA has read it, a file of flags, or a library \
        that edits the options.",
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let summary = |names| format!("The compile options differ in {names}.");
    claim(fields, &CAUSE, |_| true, summary)
}
