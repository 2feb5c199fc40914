use super::fields::{claim, is_override};
use crate::prelude::*;

cause! {
    id: "compiler-option-changed",
    severity: Cause,
    title: "A compiler option changed",
    explanation: "The compiler_options that are passed to jit or to compile() are hashed.",
    fix: "Pass the same compiler_options in both runs.",
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let summary = |names| format!("The compiler_options of this compile differ in {names}.");
    claim(fields, &CAUSE, is_override, summary)
}
