use whymiss_jax_program::ChangeKind;

use crate::prelude::*;

cause! {
    id: "program-changed",
    severity: Cause,
    title: "The program differs",
    explanation: "The digests of the programs differ, and either the modules are not in the inputs or \
        they have little in common.",
    fix: "Capture both runs to see the operation. The usual causes are an argument's shape, a \
        baked-in constant, and the address of a callback or a partitioner.",
}

pub fn finding(change: &Change) -> Finding {
    CAUSE.finding(match change.kind {
        ChangeKind::Unrelated => "The two programs have little in common.".into(),
        _ => format!("The programs are the same but for {}.", change.subject),
    })
}

pub fn of_digests() -> Finding {
    let summary = "The program differs, and its digest cannot show how.";
    CAUSE.finding(summary).command(CAPTURE_COMMAND)
}

/// For programs that JAX printed alike.
pub fn of_texts(case: &Case) -> Finding {
    let printed = case.b.inputs.printed.as_ref();
    let summary = match printed.is_some_and(|it| it.lacks_constants()) {
        true => {
            "The program differs, but its operations and small constants do not. Look at its large \
             constants, which were not printed."
        }
        false => "The program differs in something that its text does not show.",
    };
    let advice = "Upgrade whymiss, so that it can compare this release's bytecode.";
    CAUSE.finding(summary).advice(advice)
}
