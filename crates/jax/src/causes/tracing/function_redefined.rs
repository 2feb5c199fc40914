use super::libraries;
use crate::prelude::*;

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
    let maker = libraries::responsible(all, "made by a library").or(jitted);
    let (clause, remedy) = match (maker, libraries::call_of_jax(all)) {
        (Some((package, call)), _) if libraries::function_has(all, "outside jit") => (
            &*format!(
                "your call of {call} runs outside jit, and {package} makes it anew each time"
            ),
            &*format!(
                "Put the call of {call} inside a function that is jitted once. If it cannot be traced, only a persistent cache can help."
            ),
        ),
        (Some((package, call)), _) => (
            &*format!("{package} makes it anew within your call of {call}"),
            &*format!(
                "The function is {package}'s own. If you make a new object to call {call} on, keep one instead. Otherwise only a persistent cache, or a change in {package}, can help."
            ),
        ),
        (_, Some(call)) => (
            &*format!("{call} runs outside jit, and is given a new function object each time"),
            CURE_OF_CONTROL_FLOW,
        ),
        _ => ("it is a new function object each time", CAUSE.fix),
    };
    let (defined, called) = (&all.first.function.defined_at, &all.first.called_at);
    let is_elsewhere = is_users && called.is_some() && called != defined;
    let place = defined.as_deref().filter(|_| is_elsewhere);
    let mut reason = CAUSE.reason(clause, &[]);
    reason.kind = ChangeKind::Function;
    Some(reason.with(|it| {
        let finding = it.series(&all.inside(true)).advice(remedy.to_owned());
        finding.each(place, |all, place| all.place("defined at", place))
    }))
}
