use whymiss_release::Coverage;

use crate::prelude::*;

cause! {
    id: "files-do-not-match",
    severity: Warning,
    title: "The files may come from different runs",
    explanation: "No one run would have made all these files. Where they are for different numbers \
        of devices, there is no key.",
    fix: "Load the files of one run together, and check the versions in config.json.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let parts = &lookup.parts;
    if let Some(contradiction) = &parts.contradiction {
        return Some(CAUSE.finding(format!("These files give no key. {contradiction}")));
    }
    let jaxlib = value(&parts.jaxlib).filter(|it| !it.is_prerelease())?;
    let is_doubtful = !value(&parts.module)?.fits_release
        && parts.schema.coverage() == Coverage::Exact
        && lookup.inputs.record.entry(entry::COMPUTATION).is_none();
    let summary = format!(
        "The bytecode was not written by the published jaxlib {jaxlib}, which the config names."
    );
    is_doubtful.then(|| CAUSE.finding(summary).entry(entry::COMPUTATION))
}
