use whymiss_model::prelude::*;
use whymiss_model::{Difference, ValueChange};
use whymiss_report::ChangeKind;

use super::case::{Case, Change};
use crate::guards::traits;
use crate::key::component::INPUTS;
use crate::python;

cause! {
    id: "graph-input-changed",
    severity: Cause,
    title: "An input of the graph changed",
    explanation: "A key holds each input's dtype, sizes, strides, requires_grad and device, with the GPU's index. A \
        dynamic size is there by its name alone.",
    fix: "Give it the same shape, dtype and device in both launches. For a size that varies, compile with dynamic=True.",
}

const MAX_SHOWN: usize = 4;

pub fn detect(case: &mut Case) -> Option<Finding> {
    let items = case.take(INPUTS)?.innermost();
    let named = Some(by_users_names(case)).filter(|it| !it.is_empty());
    // Another graph has other inputs.
    if named.is_none() && super::fx_graph_changed::traced_changes(case).is_some() {
        return None;
    }
    let changes = named.unwrap_or_else(|| items.into_iter().flat_map(by_fields).collect());
    let names = words::list(
        whymiss_model::distinct(changes.iter().map(|it| format!("`{}`", it.name))),
        2,
    );
    let finding = CAUSE
        .finding(format!(
            "{} has other inputs in the two launches: {names}.",
            case.function()
        ))
        .entry(INPUTS);
    case.has_cause = true;
    Some(
        changes
            .into_iter()
            .take(MAX_SHOWN)
            .fold(finding, |all, it| all.program(&it.name, it.values)),
    )
}

/// Addresses differ between launches, so of the guards only those of tensors count.
fn by_users_names(case: &Case) -> Vec<ValueChange> {
    let [Some(a), Some(b)] = case.lookups.map(|it| it.attempt.signature.as_ref()) else {
        return Vec::new();
    };
    let is_of_tensor = |it: &Difference| {
        matches!(
            it.kind,
            ChangeKind::Shape | ChangeKind::Dtype | ChangeKind::Placement
        ) || it
            .sides
            .iter()
            .flatten()
            .any(|it| it.has(traits::REQUIRES_GRAD))
    };
    let changes = a
        .differences(b)
        .into_iter()
        .filter(is_of_tensor)
        .map(|it| it.to_report());
    let mut changes = Vec::from_iter(
        changes.map(|it| ValueChange::new(&*it.path, [it.a, it.b].map(|it| Some(it?.to_string())))),
    );
    changes.dedup_by(|a, b| a.name == b.name && a.values == b.values);
    changes
}

fn by_fields(input: Change) -> Vec<ValueChange> {
    let fields = input.texts().map(|it| {
        let arguments = python::call(it?, "TensorMetadata")?
            .0
            .into_iter()
            .filter_map(|it| it.split_once('='));
        Some(Vec::from_iter(arguments.map(|(name, value)| {
            (format!("{}.{name}", input.name), value.to_owned())
        })))
    });
    match fields {
        [Some(a), Some(b)] => ValueChange::between(&a, &b),
        _ => vec![ValueChange::new(
            input.name,
            input
                .texts()
                .map(|it| it.filter(|it| !it.is_empty()).map(Into::into)),
        )],
    }
}
