use crate::prelude::*;

cause! {
    id: "dynamo-was-reset",
    severity: Cause,
    title: "Dynamo's cache was emptied",
    explanation: "Dynamo keeps its compiles on the function's code object. torch.compiler.reset() drops them all, \
        and so does loading the code again.",
    fix: "Do not call torch.compiler.reset() or torch._dynamo.reset() between the calls, and load the code once.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let had_no_entry = all.first.signature.is_some() && all.first.stated.is_none();
    let clause = "nothing changed, but Dynamo no longer had the earlier compile";
    had_no_entry.then(|| CAUSE.reason(clause, &[]))
}
