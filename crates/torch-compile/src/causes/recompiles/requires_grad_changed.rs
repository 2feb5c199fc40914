use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_report::ChangeKind;

use super::{has, subject};
use crate::guards::traits;

cause! {
    id: "requires-grad-changed",
    severity: Cause,
    title: "requires_grad changed",
    explanation: "A tensor that needs a gradient gets a graph of its own. An input often gains one when it is the output of the step before.",
    fix: "Keep it the same at each call: detach() the tensor, or call requires_grad_() on the first one.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = Some(Vec::from_iter(
        all.of(&[ChangeKind::Static])?
            .into_iter()
            .filter(|it| has(it, traits::REQUIRES_GRAD)),
    ))
    .filter(|it| !it.is_empty())?;
    Some(CAUSE.reason(subject(&series, ["changes", "change"]), &series))
}
