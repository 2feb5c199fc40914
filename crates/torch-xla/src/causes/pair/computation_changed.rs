use whymiss_xla_proto::HloChangeKind::{MapOrder, Metadata};

use crate::causes::hazards::map_order;
use crate::key::computation::counterparts;
use crate::prelude::*;

cause! {
    id: "torch-computation-changed",
    severity: Cause,
    title: "A user computation differs",
    explanation: "A user computation's name and its whole HloModuleProto are hashed into its node, \
        constants included. From 2.6 instruction metadata is blanked, but the module's name and \
        its table of source paths are not.",
    fix: "Pass values that vary as operands, not as constants, and build the computation from the \
        same paths.",
    affects: "torch-xla 2.2 to 2.9",
}

const MAX_CHANGES_NAMED: usize = 4;

/// Of two graphs whose roots differ, or two computations that were given alone.
pub fn detect(pair: Pair) -> Option<Finding> {
    let Some([old, new]) = counterparts(pair) else {
        let [mut a, mut b] = pair.0.map(|it| it.graph.computations());
        let unordered = a.next().and(b.find(|it| it.serialized.is_none()))?;
        return Some(map_order::at_random(unordered).severity(Severity::Cause));
    };
    let mut changes = old.module().diff(new.module()).changes;
    let is_only_order = !changes.is_empty() && changes.iter().all(|it| it.kind >= MapOrder);
    if is_only_order && new.module().has_unordered_map() {
        let finding = map_order::between(old, new);
        return Some(match new.serialized {
            None => finding.severity(Severity::Cause),
            Some(_) => finding,
        });
    }
    if old.serialized.is_some() && (&old.name, old.serialized) == (&new.name, new.serialized) {
        return None;
    }
    changes.retain(|it| it.kind < MapOrder && !(it.kind == Metadata && new.rewrite.blank_metadata));
    let mut finding = CAUSE.finding(match changes.first().map(|it| &it.subject) {
        None if old.name == new.name => return None,
        None => "A user computation is loaded under another name.".into(),
        Some(first) if changes.iter().all(|it| it.kind.is_cosmetic()) => format!(
            "A user computation does the same in both runs, but differs in {first}, which is \
             hashed too."
        ),
        Some(first) => format!("A user computation differs, first in {first}."),
    });
    if old.name != new.name {
        finding = finding.program("name", [&old.name, &new.name]);
    }
    for change in changes.into_iter().take(MAX_CHANGES_NAMED) {
        finding = finding.program(&change.subject, [change.a, change.b]);
        finding = finding.at(change.source.as_deref());
    }
    Some(finding)
}
