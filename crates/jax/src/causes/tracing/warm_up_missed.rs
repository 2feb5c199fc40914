use whymiss_model::Manner;

use crate::prelude::*;

cause! {
    id: "warm-up-missed",
    severity: Cause,
    title: "The warm-up did not serve the real call",
    explanation: "What lower().compile() makes serves only calls with the very same shapes, dtypes, weak types and \
        shardings.",
    fix: "Warm up with the arguments that real calls have: give each jax.ShapeDtypeStruct their shape, dtype and \
        sharding. Or call the object that compile() returns.",
}

/// It is the warm-up that needs to change, and not the calls.
pub fn add(all: &Recompiles, reasons: &mut Vec<Reason>) {
    if (all.earlier.manner, all.first.manner) != (Manner::AheadOfTime, Manner::Called) {
        return;
    }
    reasons.retain(|_| !all.series.is_empty());
    for reason in reasons.iter_mut() {
        reason.finding.remedy = CAUSE.remedy();
    }
    let mut reason = CAUSE.reason("the warm-up did not serve the call", &[]);
    reason.kind = ChangeKind::Function;
    // As from 0.4.36 to 0.5.0, where no warm-up serves a call.
    if all.series.is_empty() && all.same_programs > 0 {
        let advice = "The program is the same, so call the object that compile() returns.";
        reason = reason.with(|it| it.advice(advice));
    }
    let place = all.earlier.called_at.as_deref();
    reasons.insert(0, reason.with(|it| it.place("warmed up at", place)));
}
