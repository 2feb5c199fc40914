use crate::prelude::*;

cause! {
    id: "torch-environment-changed",
    severity: Cause,
    title: "The runs differ before the graph is hashed",
    explanation: "The running hashes differ before the first root, so the variables, the topology, \
        the release or the kind of sync differ. The inputs do not show which.",
    fix: "Record the release and the variables of both runs with this command.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(pair: Pair) -> Option<Finding> {
    let knows_release = pair.both(|it| it.context.revision(entry::XLA_REVISION));
    let summary = match (knows_release, pair.both(GraphLookup::force)) {
        (Some(_), Some(_)) => {
            "The runs differ in their environment hash: in the variables or in the topology."
        }
        (Some(_), None) => {
            "The runs differ before the graph is hashed: in the kind of sync, the variables or the \
             topology."
        }
        (None, _) => {
            "The runs differ before the graph is hashed: in the release, the kind of sync, the \
             variables or the topology."
        }
    };
    let finding = CAUSE.finding(summary).command(CAPTURE_COMMAND);
    (!pair.shares_prefix()?).then(|| finding.entry(entry::ENVIRONMENT))
}
