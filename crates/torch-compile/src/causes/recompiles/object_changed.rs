use whymiss_model::distinct;
use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, Series, names};
use whymiss_report::ChangeKind;

use super::{advice_within, by_sort, changes, has, subject};
use crate::guards::traits;

cause! {
    id: "object-changed",
    severity: Cause,
    title: "Another object, class or function",
    explanation: "Dynamo compares classes, functions and some objects by identity. A compile is thrown away when \
        such an object is freed.",
    fix: "Make the object once, keep it, and pass the same one at each call.",
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Freed,
    NewClass,
    OtherClass,
    Function,
    Object,
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let mut series = changes(all, ChangeKind::Object);
    // Another function is intended, unless it gives the same graph.
    series.extend(
        changes(all, ChangeKind::Mode)
            .into_iter()
            .filter(|it| all.same_programs > 0 && has(it, traits::FUNCTION)),
    );
    by_sort(series, sort, |sort, series| {
        let owners = names(series)
            .replace(".__class__`", "`")
            .replace(".__code__`", "`");
        let (clause, fix) = match sort {
            Sort::Freed => (
                format!(
                    "{} after each call, and the compile with it",
                    subject(series, ["is freed", "are freed"])
                ),
                CAUSE.fix,
            ),
            Sort::NewClass => (
                format!("the class of {owners} is defined anew each time"),
                "Define the class once, outside the function or the loop.",
            ),
            Sort::OtherClass => (
                format!("the type of {owners} changes"),
                "Pass values of one type. If these are unlike layers, one compile for each is right.",
            ),
            Sort::Function => (
                format!("{owners} is another function each time"),
                "Define the function once, and pass the same one at each call.",
            ),
            Sort::Object => (
                subject(
                    series,
                    [
                        "is another object each time, and is compared by identity",
                        "are other objects each time, and are compared by identity",
                    ],
                ),
                CAUSE.fix,
            ),
        };
        let shown = if sort == Sort::OtherClass {
            series
        } else {
            &[]
        };
        let reason = CAUSE
            .reason(clause, shown)
            .with(|it| it.advice(advice_within(all, series, fix)));
        Reason {
            kind: ChangeKind::Object,
            ..reason
        }
    })
}

fn sort(series: &Series) -> Sort {
    let identities = distinct(series.leaves().filter_map(|it| it.plain()?.digest.as_ref())).count();
    let is_named = series
        .leaves()
        .any(|it| it.has(traits::CLASS) && it.plain().is_some_and(|it| !it.shown.contains(' ')));
    match () {
        _ if has(series, traits::DEALLOCATED) => Sort::Freed,
        _ if has(series, traits::FUNCTION) => Sort::Function,
        _ if has(series, traits::LOCAL) || is_named && identities > series.shown().len() => {
            Sort::NewClass
        }
        _ if has(series, traits::CLASS) => Sort::OtherClass,
        _ => Sort::Object,
    }
}
