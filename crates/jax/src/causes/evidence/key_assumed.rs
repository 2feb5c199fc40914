use crate::prelude::*;

cause! {
    id: "key-assumed",
    severity: Note,
    title: "The key is assumed",
    explanation: "Some entries were built from defaults, so the key is a well-founded guess.",
    fix: "Add the run's log or a listing of its cache directory to confirm the key.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let names = words::list(lookup.entries_from(Source::Assumed).map(|it| &it.name), 8);
    let summary = format!("The key is assumed, since defaults are used for {names}.");
    (lookup.chain.key_source == Source::Assumed).then(|| CAUSE.finding(summary))
}
