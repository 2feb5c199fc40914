use whymiss_jax_program::ChangeKind;

use crate::prelude::*;

cause! {
    id: "private-functions-changed",
    severity: Cause,
    title: "A private function is emitted a different number of times",
    explanation: "JAX emits an inner jitted function once if its tracing cache recognises it, and \
        again under a numbered name if not. The mathematics is the same.",
    fix: "Create each inner jitted function once, outside the code that is traced, and do not \
        clear JAX's caches while tracing.",
    is_one_finding: true,
}

pub fn finding(change: &Change) -> Finding {
    let function = &change.subject;
    CAUSE.finding(match change.kind {
        ChangeKind::SymbolNumbering => {
            "The program is the same but for the numbers in its symbols.".into()
        }
        _ => format!("The private {function} is emitted a different number of times."),
    })
}
