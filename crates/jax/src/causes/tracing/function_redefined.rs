use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_report::ChangeKind;

use super::libraries;

cause! {
    id: "function-redefined",
    severity: Cause,
    title: "Function defined again and again",
    explanation: "The tracing cache goes by the function object. A lambda, a partial or an inner \
        function is a new object each time that its line runs.",
    fix: "Define and jit the function once, outside the loop or the calling function, and pass \
        what it captured as arguments.",
}

pub const CURE_OF_CONTROL_FLOW: &str = "Put the call inside a function that is jitted once, and pass that what the body captured as arguments.";

pub fn detect(all: &Recompiles) -> Option<Reason> {
    all.of(&[ChangeKind::Function])?;
    let is_users = all.first.function.owner == whymiss_model::Owner::User;
    let jitted = libraries::responsible(all, "jitted by a library").filter(|_| !is_users);
    let (clause, remedy) = match (
        libraries::responsible(all, "made by a library").or(jitted),
        all.first.through.as_deref(),
    ) {
        (Some((package, call)), _) => (
            format!("{package} makes it anew within your call of {call}"),
            format!(
                "The function is {package}'s own. If you make a new object to call {call} on, keep one instead. Otherwise only a persistent cache, or a change in {package}, can help."
            ),
        ),
        (_, Some(through)) if &*through.package == "jax" => (
            format!(
                "{} runs outside jit, and is given a new function object each time",
                through.call
            ),
            CURE_OF_CONTROL_FLOW.into(),
        ),
        _ => (
            "it is a new function object each time".into(),
            CAUSE.fix.into(),
        ),
    };
    let place = all.first.function.defined_at.as_deref().filter(|it| {
        is_users
            && all
                .first
                .called_at
                .as_deref()
                .is_some_and(|call| call != *it)
    });
    let reason = CAUSE.reason(clause, &[]).with(|it| {
        place
            .into_iter()
            .fold(it.series(&all.inside(true)).advice(remedy), |all, it| {
                all.place("defined at", it)
            })
    });
    Some(Reason {
        kind: ChangeKind::Function,
        ..reason
    })
}
