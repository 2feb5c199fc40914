use crate::prelude::*;

cause! {
    id: "compile-backend-changed",
    severity: Cause,
    title: "Another backend at each call",
    explanation: "A compile serves only the backend, mode and options that it was made with. A backend that is a new function object at each torch.compile call is another backend.",
    fix: "Call torch.compile once, outside the loop, and keep what it returns.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let clause = "each torch.compile call gives it another backend, mode or options";
    Some(CAUSE.reason(clause, &all.of(&[ChangeKind::Function])?))
}
