use super::{advice_within, by_sort, changes, has, subject};
use crate::prelude::*;

cause! {
    id: "container-changed",
    severity: Cause,
    title: "A length, a key or a type changed",
    explanation: "Guards cover the length of a list, the keys of a dict, and whether a value is None.",
    fix: "Pass the same kind of value at each call, such as a tensor of ones or zeros in place of None.",
}

const FOR_LENGTH: &str =
    "Keep the length the same, or join the items with torch.cat outside the compiled function.";
const FOR_KEYS: &str = "Give the dict the same keys at each call.";

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let fix = |series: &Series| match has(series, traits::LENGTH) {
        true => FOR_LENGTH,
        false if has(series, traits::KEYS) => FOR_KEYS,
        false => CAUSE.fix,
    };
    by_sort(changes(all, ChangeKind::Structure), fix, |fix, series| {
        let containers = names(series).replace("`len(", "`").replace(")`", "`");
        let clause = match fix {
            FOR_LENGTH => format!("the length of {containers} changes"),
            FOR_KEYS => format!("a dict's keys change, at {}", names(series)),
            _ => subject(series, "is another kind", "are other kinds") + " of value",
        };
        let fix = advice_within(all, series, fix);
        CAUSE.reason(clause, series).with(|it| it.advice(fix))
    })
}
