use crate::about::FRAMEWORK;
use crate::prelude::*;

cause! {
    id: "torch-release-changed",
    severity: Cause,
    title: "Another build of torch-xla",
    explanation: "The commit that the wheel was built from is hashed, and from 2.8 that of the \
        PyTorch it was built against. No entry survives an upgrade.",
    fix: "Pin one torch-xla wheel, or fill the cache again after an upgrade.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(pair: Pair) -> Option<Finding> {
    let is_changed = match pair.both(|it| it.context.revision_digests()) {
        Some([old, new]) => old != new,
        None => pair.changed(|it| it.context.version.as_ref()).is_some(),
    };
    let summary = "The runs use different builds of torch-xla, whose revisions are in every key.";
    let mut finding = CAUSE.finding(summary).entry(entry::XLA_REVISION);
    for label in [FRAMEWORK, entry::XLA_REVISION, entry::TORCH_REVISION] {
        let [old, new] = pair.0.map(|it| match label {
            FRAMEWORK => Some(it.context.version.as_ref()?.as_str()),
            revision => it.context.revision(revision),
        });
        if old != new {
            finding = finding.version(label, [old, new]);
        }
    }
    is_changed.then_some(finding)
}
