use crate::key::{compare, flags};
use crate::prelude::*;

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
    let mut found = Vec::new();
    if let Some([Some(a), Some(b)]) = case.take(INDUCTOR_CONFIG).map(|it| it.sides) {
        found.push(finding(case, INDUCTOR_CONFIG, &compare::values(a, b)));
    }
    if let Some(changes) = of_functorch(case).filter(|it| !it.is_empty()) {
        case.take(AUTOGRAD_CONFIG);
        found.push(finding(case, AUTOGRAD_CONFIG, &changes));
    }
    case.has_cause |= !found.is_empty();
    found
}

/// A trace has no bytes of this component, but each compile's metrics have the flags.
fn of_functorch(case: &Case) -> Option<Vec<ValueChange>> {
    let later = case.is_autograd_unexplained().then_some(case.lookups[1])?;
    let hashed = |key: &Key| Some(key.find(AUTOGRAD_CONFIG)?.parts.clone());
    let logged = |lookup: &TorchLookup| lookup.attempt.metrics.as_ref()?.functorch_flags();
    let [a, b] = match case.keys.map(|it| hashed(it).filter(|it| !it.is_empty())) {
        both @ [Some(_), Some(_)] => both,
        _ => case.lookups.map(logged),
    };
    let mut changes = ValueChange::between(&a?, &b?);
    for row in later.table().left_out() {
        changes.retain(|it| (row.component, row.flag) != (AUTOGRAD_CONFIG, &it.name));
    }
    Some(changes)
}

fn finding(case: &Case, component: &str, changes: &[ValueChange]) -> Finding {
    let names = words::list(changes.iter().map(|it| &it.name), 3);
    let module = flags::module_of(component);
    let is_without_effect = |it: &ValueChange| flags::WITHOUT_EFFECT.contains(&&*it.name);
    let mut fix = CAUSE.fix;
    let summary = match changes {
        [] => format!("The flags of {module} are the same, but in another order."),
        [only] if is_reordered(only) => {
            fix = "Build it in one order at each launch, as with sorted().";
            format!("The flag {names} has the same items in another order.")
        }
        _ if changes.iter().all(is_without_effect) => {
            format!("{names} differs, and is in the key though it cannot change the code.")
        }
        [_] => format!("The flag {names} of {module} differs."),
        _ => {
            fix = "Give them the same values in both launches.";
            format!("The flags {names} of {module} differ.")
        }
    };
    let rows = case.lookups[1].table().variables();
    let rows = rows.filter(|row| changes.iter().any(|it| it.name == row.flag));
    let rows = rows.filter(|row| row.component == component);
    let fix = match &*words::list(rows.map(|it| it.variable).unique(), 3) {
        "" => fix.into(),
        variables => format!("{fix} Look at {variables} too."),
    };
    let finding = CAUSE.finding(summary).advice(fix).entry(component);
    let shown = changes.iter().take(MAX_SHOWN);
    shown.fold(finding, |all, it| all.setting(&it.name, it.values.clone()))
}

fn is_reordered(change: &ValueChange) -> bool {
    let [a, b] = change.values.each_ref().map(|text| {
        let items = |open, close| python::items(text.as_ref()?, open, close);
        let items = items('{', '}').or_else(|| items('[', ']'))?;
        Some(items.into_iter().sorted_unstable().collect_vec())
    });
    a.is_some() && a == b && change.values[0] != change.values[1]
}
