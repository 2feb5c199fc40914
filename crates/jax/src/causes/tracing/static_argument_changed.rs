use whymiss_model::recompiles::{names, several};

use super::libraries;
use crate::prelude::*;

cause! {
    id: "static-argument-changed",
    severity: Cause,
    title: "Static argument changed",
    explanation: "A function is traced again for each value of a static argument, compared with == \
        and hash().",
    fix: "Make the argument static only if it sets a shape or a branch. Give a static object an \
        __eq__ and a __hash__ that go by value.",
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let values = all.of(&[ChangeKind::Static, ChangeKind::Mode]);
    let mut reasons = Vec::from_iter(values.map(|it| of_values(all, &it)));
    reasons.extend(all.of(&[ChangeKind::Object]).map(|it| of_objects(all, &it)));
    reasons
}

fn have(series: &[&Series], wanted: &str) -> bool {
    series.iter().all(|it| it.leaves().any(|it| it.has(wanted)))
}

fn of_values(all: &Recompiles, series: &[&Series]) -> Reason {
    let verb = match several(series) {
        true => "take new values",
        false => "takes a new value",
    };
    let remedy = match libraries::responsible(all, "jitted by a library") {
        _ if have(series, "metadata") => "It is in the metadata of a pytree. Keep it the same, or make it a leaf of its class.".into(),
        Some((package, call)) => format!("{package} makes it static within your call of {call}, so keep it the same or to a few values."),
        None if have(series, "field") => "Keep the static argument the same, and pass this field as an argument of its own, so that it is traced.".into(),
        None if have(series, "number") => "Take it out of static_argnums or static_argnames, so that it is traced. If it sets a shape, round it to a few values.".into(),
        None => CAUSE.fix.to_owned(),
    };
    let name = names(series);
    let is_quoted = name.starts_with('`');
    let lead = if is_quoted { "the static " } else { "" };
    let reason = CAUSE.reason(format!("{lead}{name} {verb}"), series);
    reason.with(|it| it.advice(remedy))
}

fn of_objects(all: &Recompiles, series: &[&Series]) -> Reason {
    let what = match (have(series, "function"), several(series)) {
        (true, true) => "are new functions each time",
        (true, false) => "is a new function each time",
        (false, true) => "are new objects each time, and are compared by identity",
        (false, false) => "is a new object each time, and is compared by identity",
    };
    let remedy = match libraries::responsible(all, "jitted by a library") {
        Some((package, call)) if have(series, "from a library") => format!("It is {package}'s or another library's own. Make what you pass to {call} once, and reuse it."),
        _ if have(series, "function") && !all.inside(false).is_empty() => "Define the function once, and pass what it captured as a traced argument.".into(),
        _ if have(series, "function") || have(series, "from a library") => "Make it once, and pass the same object at every call.".into(),
        _ => "Give its class an __eq__ and a __hash__ that go by value, as dataclass(frozen=True) does, or pass one object at every call.".to_owned(),
    };
    let reason = CAUSE.reason(format!("{} {what}", names(series)), series);
    reason.with(|it| it.series(&all.inside(false)).advice(remedy))
}
