use std::collections::BTreeMap;

use crate::prelude::*;

cause! {
    id: "torch-flags-changed",
    severity: Cause,
    title: "Hashed flags differ",
    explanation: "Every token of XLA_FLAGS and LIBTPU_INIT_ARGS that begins with --xla is hashed \
        as text, except twenty that are known not to affect code. Their order is not.",
    fix: "Give both runs the same flags, spelled the same way.",
    affects: "torch-xla 2.2 to 2.9",
}

const MAX_FLAGS_NAMED: usize = 5;

pub fn finding(both: [&Variables; 2], variable: &str) -> Finding {
    let mut by_name: BTreeMap<&str, [Vec<&str>; 2]> = BTreeMap::new();
    for (side, variables) in both.into_iter().enumerate() {
        for token in variables.hashed_tokens(variable) {
            by_name.entry(variables::name_of(token)).or_default()[side].push(token);
        }
    }
    by_name.retain(|_, [old, new]| old != new);
    let names = words::list(by_name.keys(), 3);
    let mut finding = CAUSE.finding(format!("{variable} differs between the runs in {names}."));
    if by_name.keys().all(|name| name.starts_with("--xla_dump")) {
        finding = finding.advice(
            "Only some dump flags are left out of the key, and this is not one of them. Drop it, \
             or give it to both runs.",
        );
    }
    for sides in by_name.into_values().take(MAX_FLAGS_NAMED) {
        let values = sides.map(|it| (!it.is_empty()).then(|| it.join(" ")));
        finding = finding.setting(variable, values);
    }
    finding.entry(variable)
}
