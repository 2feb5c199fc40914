use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_report::ChangeKind;

cause! {
    id: "guard-failed",
    severity: Cause,
    title: "Another guard failed",
    explanation: "whymiss does not know this reason, and shows it as torch gave it.",
    fix: "The guard held at the earlier compile. Keep what it tests the same at each call.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    if all.series.is_empty() && all.gave_up.is_none() && all.first.signature.is_none() {
        let reason = CAUSE.reason("the text does not have the reason", &[]);
        return Some(reason.with(|it| {
            it.advice("This command shows what changes at each call.")
                .command(crate::about::CAPTURE_COMMAND)
        }));
    }
    let guards = all
        .of(&[ChangeKind::Other])
        .unwrap_or_default()
        .into_iter()
        .flat_map(|it| it.shown());
    let guards = Vec::from_iter(guards.take(3));
    guards.first()?;
    let reason = CAUSE.reason("a guard failed that whymiss does not know", &[]);
    Some(reason.with(|it| {
        guards
            .iter()
            .fold(it, |all, it| all.message("torch's reason", it))
    }))
}
