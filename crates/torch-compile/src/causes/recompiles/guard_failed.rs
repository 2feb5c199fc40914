use super::ask_for_capture;
use crate::prelude::*;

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
        return Some(reason.with(ask_for_capture));
    }
    let series = all.of(&[ChangeKind::Other])?;
    let guards = series.iter().flat_map(|it| it.shown()).take(3);
    let reason = CAUSE.reason("a guard failed that whymiss does not know", &[]);
    Some(reason.with(|it| guards.fold(it, |all, it| all.message("torch's reason", it))))
}
