use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_report::ChangeKind;

cause! {
    id: "compile-backend-changed",
    severity: Cause,
    title: "Another backend at each call",
    explanation: "A compile serves only the backend, mode and options that it was made with. A backend that is a new function object at each torch.compile call is another backend.",
    fix: "Call torch.compile once, outside the loop, and keep what it returns.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.of(&[ChangeKind::Function])?;
    Some(CAUSE.reason(
        "each torch.compile call gives it another backend, mode or options",
        &series,
    ))
}
