use whymiss_model::prelude::*;

use super::case::Case;

cause! {
    id: "torch-build-changed",
    severity: Cause,
    title: "Another torch, Triton, GPU or Python",
    explanation: "A key holds a hash of every source file of torch and of Triton, and the GPU's name. Python 3.14 \
        pickles it with another protocol.",
    fix: "Use one build on one kind of machine for both launches, or expect one cold start for each.",
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let protocols = case.keys.map(|it| {
        it.components
            .iter()
            .find_map(|it| it.bytes.as_ref()?.get(1).copied())
    });
    let finding = if let [Some(a), Some(b)] = protocols
        && a != b
        && !case.open.is_empty()
    {
        CAUSE
            .finding("The two launches have Pythons that pickle the key in different ways.")
            .fact("pickle protocol", [a, b].map(|it| it.to_string()))
    } else if case.take("torch_version").is_some() {
        match case.lookups.map(|it| it.release.as_deref()) {
            [Some(a), Some(b)] if a != b => CAUSE
                .finding("The launches use different releases of torch.")
                .version("torch", [a, b]),
            _ => CAUSE
                .finding("The launches use different builds of torch: some source file differs."),
        }
        .entry("torch_version")
    } else {
        let items = case.take("system_info")?.innermost();
        let shown = items
            .iter()
            .filter(|it| it.own_name() != "hash")
            .filter_map(|it| Some((it.name, [it.texts()[0]?, it.texts()[1]?])));
        case.has_cause = true;
        let finding = CAUSE
            .finding("The launches differ in their Triton, their GPU or its software.")
            .entry("system_info");
        return Some(shown.fold(finding, |all, (name, texts)| {
            all.version(name, words::around_difference(texts, 80))
        }));
    };
    // Anything else may follow from it.
    (case.open, case.has_cause) = (Vec::new(), true);
    Some(finding)
}
