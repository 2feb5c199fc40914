use super::{advice_within, by_sort, changes, has, subject};
use crate::prelude::*;

cause! {
    id: "object-changed",
    severity: Cause,
    title: "Another object, class or function",
    explanation: "Dynamo compares classes, functions and some objects by identity. A compile is thrown away when \
        such an object is freed.",
    fix: "Make the object once, keep it, and pass the same one at each call.",
}

#[derive(PartialEq, Eq, Hash)]
enum Sort {
    Freed,
    NewClass,
    OtherClass,
    Function,
    Object,
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    // Another function is intended, unless it gives the same graph.
    let mut functions = changes(all, ChangeKind::Mode);
    functions.retain(|it| all.same_programs > 0 && has(it, traits::FUNCTION));
    let series = [changes(all, ChangeKind::Object), functions].concat();
    by_sort(series, sort, |sort, series| {
        let owners = names(series).replace(".__class__`", "`");
        let owners = owners.replace(".__code__`", "`");
        let clause = match sort {
            Sort::Freed => {
                subject(series, "is", "are") + " freed after each call, and the compile with it"
            }
            Sort::NewClass => format!("the class of {owners} is defined anew each time"),
            Sort::OtherClass => format!("the type of {owners} changes"),
            Sort::Function => format!("{owners} is another function each time"),
            Sort::Object => subject(
                series,
                "is another object each time, and is compared by identity",
                "are other objects each time, and are compared by identity",
            ),
        };
        let fix = match sort {
            Sort::NewClass => "Define the class once, outside the function or the loop.",
            Sort::OtherClass => {
                "Pass values of one type. If these are unlike layers, one compile for each is right."
            }
            Sort::Function => "Define the function once, and pass the same one at each call.",
            Sort::Freed | Sort::Object => CAUSE.fix,
        };
        let has_values = sort == Sort::OtherClass;
        let mut reason = CAUSE.reason(clause, if has_values { series } else { &[] });
        reason.kind = ChangeKind::Object;
        reason.with(|it| it.advice(advice_within(all, series, fix)))
    })
}

fn sort(series: &Series) -> Sort {
    let identities = series.leaves().filter_map(|it| it.plain()?.digest.as_ref());
    let mut classes = series.leaves().filter(|it| it.has(traits::CLASS));
    let is_named = classes.any(|it| !it.shown(series.kind).contains(' '));
    match () {
        _ if has(series, traits::DEALLOCATED) => Sort::Freed,
        _ if has(series, traits::FUNCTION) => Sort::Function,
        _ if has(series, traits::LOCAL) => Sort::NewClass,
        _ if is_named && identities.unique().count() > series.shown().len() => Sort::NewClass,
        _ if has(series, traits::CLASS) => Sort::OtherClass,
        _ => Sort::Object,
    }
}
