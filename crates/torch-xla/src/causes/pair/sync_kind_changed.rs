use crate::prelude::*;

cause! {
    id: "torch-sync-kind-changed",
    severity: Cause,
    title: "Another kind of sync",
    explanation: "The key begins with force_ltc_data. It is true for a step, and false for \
        torch.compile, a cache warm-up and _get_graph_hash.",
    fix: "Fill the cache by running the graph in the way in which it will be used.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(pair: Pair) -> Option<Finding> {
    let values = pair.changed(GraphLookup::force)?.map(|it| it.to_string());
    let summary = "One run syncs the graph as a step, and the other through torch.compile, a \
                   warm-up or .item().";
    let finding = CAUSE.finding(summary).entry(entry::FORCE);
    Some(finding.field(entry::FORCE, values))
}
