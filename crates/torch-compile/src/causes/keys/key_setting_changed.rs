use crate::key::compare::Change;
use crate::key::what_if::THREADS;
use crate::prelude::*;

cause! {
    id: "key-setting-changed",
    severity: Cause,
    title: "Another part of the key changed",
    explanation: "A key also holds the number of threads for CPU code, the default dtype, autocast, TF32, deterministic \
        algorithms, a tag of the user's and the uuid() of each custom pass.",
    fix: "Set it alike in both launches.",
}

/// They follow from the graph and its inputs, or from a flag.
const DERIVED: [&str; 7] = [
    "aot_config",
    "fx_kwargs",
    "inputs_to_check",
    "var_to_hint_override",
    "act_input_paths",
    "autograd_config",
    "default_cuda_device_index",
];

pub fn detect(case: &mut Case) -> Option<Finding> {
    let mut open = case.open.clone();
    open.retain(|it| !case.has_cause || !DERIVED.contains(&it.name));
    let entry = open.first()?.name;
    let changes = Vec::from_iter(open.iter().flat_map(|it| it.innermost()));
    let finding = match &*words::list(changes.iter().map(|it| it.name), 3) {
        THREADS => CAUSE
            .finding("The launches have different numbers of threads.")
            .advice("Give OMP_NUM_THREADS one value in both launches."),
        names => CAUSE.finding(format!("The launches differ in {names}.")),
    };
    let shown = |all: Finding, it: &Change| match it.texts() {
        [Some(a), Some(b)] if a == b => all.fact(it.name, "torch prints the two alike"),
        [Some(a), Some(b)] => all.setting(it.name, words::around_difference([a, b], 120)),
        texts => all.setting(it.name, texts),
    };
    Some(changes.iter().take(4).fold(finding.entry(entry), shown))
}
