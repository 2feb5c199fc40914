use whymiss_model::recompiles::names;

use crate::prelude::*;

cause! {
    id: "argument-structure-changed",
    severity: Cause,
    title: "Argument structure changed",
    explanation: "A function is traced again when the pytree of its arguments changes: other dict \
        keys, a list for a tuple, a None, or a keyword for a position.",
    fix: "Pass the same containers with the same keys, in the same way, each time. Make any \
        function or object in a static field of theirs only once.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.of(&[ChangeKind::Structure])?;
    if all.first.stated.is_none() && all.first.signature.as_ref().is_some_and(|it| it.is_partial) {
        let count = |it: &Compile| Some(it.signature.as_ref()?.arrays().count().to_string());
        let reason = CAUSE.reason("the number of arrays in its arguments changes", &[]);
        return Some(reason.with(|it| it.program("arrays", [&all.earlier, &all.first].map(count))));
    }
    let is_passing = series[0].leaves().any(|it| it.has("passing"));
    let lead = if is_passing { "" } else { "the structure of " };
    let reason = CAUSE.reason(format!("{lead}{} changes", names(&series)), &series);
    let first_value = |it: &&Series| Some(it.leaves().next()?.shown(ChangeKind::Structure));
    let mut first_values = series.iter().map(first_value);
    let were_none = first_values.all(|it| it.as_deref() == Some("None"));
    let advice = "Start with zeros of the shape and dtype that it will have, in place of None.";
    Some(reason.with(|it| it.when(were_none, |it| it.advice(advice))))
}
