use super::changing;
use crate::prelude::*;

cause! {
    id: "global-state-changed",
    severity: Cause,
    title: "torch's global state changed",
    explanation: "Guards cover the number of threads, the default dtype, TF32 and deterministic algorithms. A change of grad mode or autocast is intended.",
    fix: "Set it once, before the first call.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.of(&[ChangeKind::Context])?;
    Some(CAUSE.reason(format!("torch's global {}", changing(&series)), &series))
}
