use crate::prelude::*;

cause! {
    id: "record-disagrees",
    severity: Warning,
    title: "The files disagree with the framework's own digests",
    explanation: "A digest that whymiss recomputed is not the one in the log or the capture. The \
        tree shows the framework's.",
    fix: "Check that the files and the log come from one run. If they do, the release has rules \
        that whymiss lacks; please report that, with the capture.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let all = &lookup.chain.disagreements;
    let ((first, _), names) = (all.first()?, words::list(all.iter().map(|it| &it.0), 8));
    let summary = format!("The files do not give what JAX itself recorded for {names}.");
    let finding = CAUSE.finding(summary).entry(first);
    Some(finding.each(all, |all, (name, [own, recorded])| {
        all.key(name, format!("files: {own}, JAX: {recorded}"))
    }))
}
