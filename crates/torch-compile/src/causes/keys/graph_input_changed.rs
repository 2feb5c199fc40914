use whymiss_report::ChangeKind::{Dtype, Placement, Shape};

use crate::key::compare::Change;
use crate::prelude::*;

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
    let changes = match by_users_names(case).filter(|it| !it.is_empty()) {
        Some(named) => named,
        // Another graph has other inputs.
        None if super::fx_graph_changed::traced_changes(case).is_some() => return None,
        None => items.into_iter().flat_map(by_fields).collect(),
    };
    let names = changes.iter().map(|it| format!("`{}`", it.name)).unique();
    let (function, names) = (case.function, words::list(names, 2));
    let summary = format!("{function} has other inputs in the two launches: {names}.");
    let finding = CAUSE.finding(summary).entry(INPUTS);
    case.has_cause = true;
    let shown = changes.into_iter().take(MAX_SHOWN);
    Some(shown.fold(finding, |all, it| all.program(&it.name, it.values)))
}

/// Addresses differ between launches, so of the guards only those of tensors count.
fn by_users_names(case: &Case) -> Option<Vec<ValueChange>> {
    let [a, b] = case.lookups.map(|it| it.attempt.signature.as_ref());
    let of_tensors = a?.differences(b?).into_iter().filter(|it| {
        matches!(it.kind, Shape | Dtype | Placement)
            || traits::on_either_side(it, traits::REQUIRES_GRAD)
    });
    let shown = of_tensors.map(|it| it.to_report());
    let values = shown.map(|it| (it.path, [it.a, it.b].map(|it| Some(it?.to_string()))));
    let change = |(path, values): (Rc<str>, _)| ValueChange::new(&*path, values);
    Some(values.dedup().map(change).collect())
}

fn by_fields(input: Change) -> Vec<ValueChange> {
    let fields = input.texts().map(|text| {
        let (arguments, _) = python::call(text?, "TensorMetadata")?;
        let field = |(name, value): (_, &str)| (format!("{}.{name}", input.name), value.into());
        let fields = arguments.iter().filter_map(|it| it.split_once('='));
        Some(fields.map(field).collect_vec())
    });
    if let [Some(a), Some(b)] = fields {
        return ValueChange::between(&a, &b);
    }
    let given = |text: Option<&str>| text.filter(|it| !it.is_empty()).map(String::from);
    vec![ValueChange::new(input.name, input.texts().map(given))]
}
