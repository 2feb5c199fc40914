use super::{changing, has};
use crate::prelude::*;

cause! {
    id: "requires-grad-changed",
    severity: Cause,
    title: "requires_grad changed",
    explanation: "A tensor that needs a gradient gets a graph of its own. An input often gains one when it is the output of the step before.",
    fix: "Keep it the same at each call: detach() the tensor, or call requires_grad_() on the first one.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let mut series = all.of(&[ChangeKind::Static])?;
    series.retain(|it| has(it, traits::REQUIRES_GRAD));
    (!series.is_empty()).then(|| CAUSE.reason(changing(&series), &series))
}
