use super::{advice_within, by_sort, changes, has, subject};
use crate::prelude::*;

cause! {
    id: "container-changed",
    severity: Cause,
    title: "A length, a key or a type changed",
    explanation: "Guards cover the length of a list, the keys of a dict, and whether a value is None.",
    fix: "Pass the same kind of value at each call, such as a tensor of ones or zeros in place of None.",
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let sorts = [traits::LENGTH, traits::KEYS];
    let sort = |series: &Series| sorts.into_iter().find(|it| has(series, it));
    by_sort(changes(all, ChangeKind::Structure), sort, |sort, series| {
        let containers = names(series).replace("`len(", "`").replace(")`", "`");
        let (clause, fix) = match sort {
            Some(traits::LENGTH) => (
                format!("the length of {containers} changes"),
                "Keep the length the same, or join the items with torch.cat outside the compiled function.",
            ),
            Some(_) => (
                format!("a dict's keys change, at {}", names(series)),
                "Give the dict the same keys at each call.",
            ),
            None => (
                subject(series, "is another kind", "are other kinds") + " of value",
                CAUSE.fix,
            ),
        };
        let fix = advice_within(all, series, fix);
        CAUSE.reason(clause, series).with(|it| it.advice(fix))
    })
}
