use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, names};
use whymiss_report::ChangeKind;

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
        let counts = [&all.earlier, &all.first]
            .map(|it| Some(it.signature.as_ref()?.arrays().count().to_string()));
        return Some(
            CAUSE
                .reason(
                    "the number of arrays in its arguments changes",
                    &series[..0],
                )
                .with(|it| it.program("arrays", counts)),
        );
    }
    let lead = if series[0].leaves().any(|it| it.has("passing")) {
        ""
    } else {
        "the structure of "
    };
    let reason = CAUSE.reason(format!("{lead}{} changes", names(&series)), &series);
    Some(
        match series.iter().all(|it| {
            it.leaves()
                .next()
                .is_some_and(|it| &*it.shown(ChangeKind::Structure) == "None")
        }) {
            true => reason.with(|it| {
                it.advice(
                    "Start with zeros of the shape and dtype that it will have, in place of None.",
                )
            }),
            false => reason,
        },
    )
}
