use crate::prelude::*;
use crate::releases;

cause! {
    id: "torch-release-not-covered",
    severity: Warning,
    title: "A torch-xla release that is not covered",
    explanation: "The rules are known for 2.2 to 2.9. The nearest of those is used.",
    fix: "Keys and outcomes are as printed; take the other digests as a guide only.",
    affects: "torch-xla before 2.2 and after 2.9",
}

pub fn detect(process: &[GraphLookup]) -> Option<Finding> {
    let context = &process.first()?.context;
    let (version, since) = (context.version.as_ref()?, context.rules().since);
    let summary =
        format!("The rules of torch-xla {version} are not known, so those of {since} are used.");
    (!releases::is_covered(version)).then(|| CAUSE.finding(summary))
}
