use crate::prelude::*;

cause! {
    id: "backward-never-run",
    severity: Cause,
    title: "The backward graph is never compiled",
    explanation: "For a graph that needs a gradient, AOTAutograd stores its entry only at the first backward().",
    fix: "Call it under torch.no_grad() if you need no gradient, or else call backward() once.",
    helps_next_launch: true,
}

/// Inductor's hit shows that an earlier launch could have stored it.
pub fn detect(lookup: &TorchLookup) -> Option<Finding> {
    let is_lost = lookup.awaits_backward() && lookup.attempt.is_served_by(Cache::FxGraph);
    let function = is_lost.then_some(&lookup.function)?;
    Some(CAUSE.finding(format!(
        "AOTAutograd traces {function} at each launch: it needs a gradient, and backward() never runs."
    )))
}
