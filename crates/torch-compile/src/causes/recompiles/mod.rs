//! Why Dynamo compiled a function again within one launch.

pub mod backend_changed;
pub mod container_changed;
pub mod dtype_changed;
pub mod dynamo_was_reset;
pub mod global_state_changed;
pub mod guard_failed;
pub mod layout_changed;
pub mod object_changed;
pub mod python_value_changed;
pub mod recompile_limit;
pub mod requires_grad_changed;
pub mod size_changed;
pub mod turned_dynamic;

use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, Series, names, several};
use whymiss_model::{Owner, grouped, paths};
use whymiss_report::{ChangeKind, CompileResult};

use crate::assemble::attempt_of;

chapter!("torch.compile: recompiles within one launch"; &Recompiles => Reason);

pub fn reasons(all: &Recompiles) -> Vec<Reason> {
    let mut reasons = detect(all);
    reasons.sort_by_key(|it| it.kind);
    let (Some(attempt), Some(last)) = (attempt_of(&all.first), reasons.pop()) else {
        return reasons;
    };
    let call = &attempt.call;
    let used_at = attempt
        .failures
        .iter()
        .find_map(|it| it.used_at.as_deref())
        .map(|place| match place.split_once(':') {
            Some((file, line)) if file == paths::file_name(&call.file) => {
                format!("{}:{line}", call.file)
            }
            _ => place.into(),
        });
    let places = [
        (
            "after the graph break at",
            call.resumed().and(call.place()).map(|it| it.to_string()),
        ),
        ("used at", used_at),
    ];
    let doubt = match (all.first.start, &all.first.signature) {
        (None, _) => {
            Some("a log names only the first guard that failed; whymiss run compares them all")
        }
        (_, None) if all.first.result == CompileResult::Compiled => {
            Some("only the first guard that failed was recorded")
        }
        _ => None,
    };
    let last = last.with(|it| {
        doubt
            .into_iter()
            .fold(it, |all, it| all.fact("may not be all", it))
    });
    reasons.push(last.with(|it| {
        places.into_iter().fold(it, |all, (label, place)| {
            place.into_iter().fold(all, |all, it| all.place(label, it))
        })
    }));
    reasons
}

/// Those of one kind, without any that only names a part of another.
fn changes(all: &Recompiles, kind: ChangeKind) -> Vec<&Series> {
    let series = all.of(&[kind]).unwrap_or_default();
    let is_part = |it: &Series| {
        let whole = it
            .path
            .rsplit_once(".shape[")
            .or(it.path.rsplit_once(".ndim"))
            .or(it
                .path
                .rsplit_once('[')
                .filter(|it| it.0.ends_with(".stride()")));
        whole.is_some_and(|(whole, _)| series.iter().any(|it| &*it.path == whole))
    };
    series.iter().copied().filter(|it| !is_part(it)).collect()
}

/// One reason for each sort of change.
fn by_sort<S: Copy + Eq + std::hash::Hash>(
    series: Vec<&Series>,
    sort: impl Fn(&Series) -> S,
    reason: impl Fn(S, &[&Series]) -> Reason,
) -> Vec<Reason> {
    grouped(series, |it| sort(it))
        .iter()
        .map(|it| reason(sort(it[0]), it))
        .collect()
}

fn has(series: &Series, wanted: &str) -> bool {
    series.leaves().any(|it| it.has(wanted))
}

/// Such as "`x` changes", or "`x` and `y` change".
fn subject(series: &[&Series], [one, many]: [&str; 2]) -> String {
    format!(
        "{} {}",
        names(series),
        if several(series) { many } else { one }
    )
}

/// The user cannot edit a library's own attributes.
fn advice_within(all: &Recompiles, series: &[&Series], advice: &str) -> String {
    match &all.first.function.owner {
        Owner::Library(package) if series.iter().all(|it| it.path.contains("self.")) => {
            format!(
                "It is an attribute in {package}'s own code. Keep it the same if you set it, or compile the module around this one."
            )
        }
        _ => advice.into(),
    }
}
