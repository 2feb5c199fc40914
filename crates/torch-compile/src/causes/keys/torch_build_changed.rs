use crate::prelude::*;

cause! {
    id: "torch-build-changed",
    severity: Cause,
    title: "Another torch, Triton, GPU or Python",
    explanation: "A key holds a hash of every source file of torch and of Triton, and the GPU's name. Python 3.14 \
        pickles it with another protocol.",
    fix: "Use one build on one kind of machine for both launches, or expect one cold start for each.",
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let finding = if let [Some(a), Some(b)] = case.keys.map(protocol)
        && a != b
        && !case.open.is_empty()
    {
        CAUSE
            .finding("The two launches have Pythons that pickle the key in different ways.")
            .fact("pickle protocol", [a, b].map(|it| it.to_string()))
    } else if let Some(change) = case.take("torch_version") {
        let summary = "The launches use different builds of torch: some source file differs.";
        let finding = match case.lookups.map(|it| it.attempt.release.as_deref()) {
            [Some(a), Some(b)] if a != b => CAUSE
                .finding("The launches use different releases of torch.")
                .version("torch", [a, b]),
            _ => CAUSE.finding(summary),
        };
        finding.entry(change.name)
    } else {
        let change = case.take("system_info")?;
        let summary = "The launches differ in their Triton, their GPU or its software.";
        let mut finding = CAUSE.finding(summary).entry(change.name);
        for it in change.innermost() {
            if let [Some(a), Some(b)] = it.texts()
                && it.own_name() != "hash"
            {
                finding = finding.version(it.name, words::around_difference([a, b], 80));
            }
        }
        case.has_cause = true;
        return Some(finding);
    };
    // Anything else may follow from it.
    (case.open, case.has_cause) = (Vec::new(), true);
    Some(finding)
}

fn protocol(key: &Key) -> Option<u8> {
    let mut components = key.components.iter();
    components.find_map(|it| it.bytes.as_ref()?.get(1).copied())
}
