use whymiss_model::ValueChange;
use whymiss_model::prelude::*;

use super::case::{self, Case};
use crate::key::Cache;
use crate::key::component::{AUTOGRAD_CONFIG, INDUCTOR_CONFIG};
use crate::key::flags;
use crate::python;

cause! {
    id: "config-flag-changed",
    severity: Cause,
    title: "A config flag changed",
    explanation: "Nearly every flag of torch._inductor.config is in both keys, even those that cannot change the code. \
        Those of torch._functorch.config are in AOTAutograd's. A dict's order counts.",
    fix: "Give it the same value in both launches.",
}

const MAX_SHOWN: usize = 6;

pub fn detect(case: &mut Case) -> Vec<Finding> {
    let of_inductor = case
        .take(INDUCTOR_CONFIG)
        .and_then(|it| Some(case::changed_values(it.sides[0]?, it.sides[1]?)));
    let changes = [
        (INDUCTOR_CONFIG, of_inductor),
        (AUTOGRAD_CONFIG, of_functorch(case)),
    ];
    let found = Vec::from_iter(
        changes
            .into_iter()
            .filter_map(|(component, it)| finding(case, component, &it?)),
    );
    case.has_cause |= !found.is_empty();
    found
}

/// A trace has no bytes of this component, but each compile's metrics have the flags.
fn of_functorch(case: &mut Case) -> Option<Vec<ValueChange>> {
    let hashed = case
        .keys
        .map(|it| Some(it.find(AUTOGRAD_CONFIG)?.parts.clone()).filter(|it| !it.is_empty()));
    let logged = || {
        case.lookups.map(|it| {
            Some(it.attempt.metrics.as_ref()?.functorch_flags()).filter(|it| !it.is_empty())
        })
    };
    let is_in_key = !case.is_same_key && case.lookups[1].own().cache == Cache::Autograd;
    let [a, b] = if hashed.iter().all(Option::is_some) {
        hashed
    } else {
        logged()
    };
    let mut changes = ValueChange::between(&a.filter(|_| is_in_key && !case.has_cause)?, &b?);
    changes.retain(|it| {
        case.lookups[1]
            .table()
            .left_out()
            .all(|row| (row.component, row.flag) != (AUTOGRAD_CONFIG, &it.name))
    });
    changes.first()?;
    case.take(AUTOGRAD_CONFIG);
    Some(changes)
}

fn finding(case: &Case, component: &str, changes: &[ValueChange]) -> Option<Finding> {
    let names = words::list(changes.iter().map(|it| &it.name), 3);
    let (summary, fix) = match changes {
        [] => {
            return Some(
                CAUSE
                    .finding(format!(
                        "The flags of {} are the same, but in another order.",
                        flags::module_of(component)
                    ))
                    .entry(component),
            );
        }
        [only] if is_reordered(only) => (
            format!("The flag {names} has the same items in another order."),
            "Build it in one order at each launch, as with sorted().".to_owned(),
        ),
        _ if changes.iter().all(|it| flags::cannot_change_code(&it.name)) => (
            format!("{names} differs, and is in the key though it cannot change the code."),
            CAUSE.fix.into(),
        ),
        [_] => (
            format!(
                "The flag {names} of {} differs.",
                flags::module_of(component)
            ),
            CAUSE.fix.into(),
        ),
        _ => (
            format!(
                "The flags {names} of {} differ.",
                flags::module_of(component)
            ),
            "Give them the same values in both launches.".into(),
        ),
    };
    let rows = case.lookups[1]
        .table()
        .variables()
        .filter(|row| row.component == component && changes.iter().any(|it| it.name == row.flag));
    let fix = match words::list(whymiss_model::distinct(rows.map(|it| it.variable)), 3).as_str() {
        "" => fix,
        variables => format!("{fix} Look at {variables} too."),
    };
    let finding = CAUSE.finding(summary).advice(fix).entry(component);
    Some(
        changes
            .iter()
            .take(MAX_SHOWN)
            .fold(finding, |all, it| all.setting(&it.name, it.values.clone())),
    )
}

fn is_reordered(change: &ValueChange) -> bool {
    let [a, b] = change.values.each_ref().map(|it| {
        let mut items = Vec::from_iter(python::split(
            it.as_ref()?
                .strip_prefix(['{', '['])?
                .strip_suffix(['}', ']'])?,
            ", ",
        ));
        items.sort_unstable();
        Some(items)
    });
    a.is_some() && a == b && change.values[0] != change.values[1]
}
