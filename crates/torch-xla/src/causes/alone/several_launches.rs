use crate::prelude::*;

cause! {
    id: "torch-several-launches",
    severity: Warning,
    title: "The files mix several launches",
    explanation: "A dump is appended to, and these graphs cannot have come from one environment. \
        The variables that are shown may hold for only some of them.",
    fix: "Delete the dump and the log before each launch, and load them as two runs.",
    affects: "torch-xla 2.2 to 2.9",
}

/// One process has one prefix for each value of the force flag.
pub fn detect(process: &[GraphLookup]) -> Option<Finding> {
    let prefixes = process.iter().filter_map(GraphLookup::firm_prefix);
    let starts = prefixes.filter_map(|it| Some((it.force_flag()?, it.candidates.first()?.prefix)));
    let summary = "These graphs were hashed in different environments, so they come from more than \
                   one launch.";
    (!starts.unique().map(|(force, _)| force).all_unique()).then(|| CAUSE.finding(summary))
}
