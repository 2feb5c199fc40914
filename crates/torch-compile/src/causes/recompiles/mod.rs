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

use whymiss_model::recompiles::several;

use crate::prelude::*;

chapter!("torch.compile: recompiles within one launch"; &Recompiles => Reason);

pub fn reasons(all: &Recompiles) -> Vec<Reason> {
    let mut reasons = detect(all);
    reasons.sort_by_key(|it| it.kind);
    if let Some(attempt) = attempt_of(&all.first)
        && let Some(last) = reasons.pop()
    {
        reasons.push(last.with(|it| with_context(it, &all.first, attempt)));
    }
    reasons
}

fn with_context(mut finding: Finding, first: &Compile, attempt: &Attempt) -> Finding {
    if first.start.is_none() {
        let doubt = "a log names only the first guard that failed; whymiss run compares them all";
        finding = finding.fact("may not be all", doubt);
    } else if first.signature.is_none() && first.result == CompileResult::Compiled {
        let doubt = "only the first guard that failed was recorded";
        finding = finding.fact("may not be all", doubt);
    }
    let call = &attempt.call;
    if let Some(place) = call.resumed().and(call.place()) {
        finding = finding.place("after the graph break at", &*place);
    }
    let Some(place) = attempt.failures.iter().find_map(|it| it.used_at.as_deref()) else {
        return finding;
    };
    let file = format!("{}:", paths::file_name(&call.file));
    match place.strip_prefix(&file) {
        Some(line) => finding.place("used at", format!("{}:{line}", call.file)),
        None => finding.place("used at", place),
    }
}

/// Those of one kind, without any that only names a part of another.
fn changes(all: &Recompiles, kind: ChangeKind) -> Vec<&Series> {
    let mut series = all.of(&[kind]).unwrap_or_default();
    let paths: HashSet<&str> = series.iter().map(|it| &*it.path).collect();
    series.retain(|Series { path, .. }| {
        let size = path.rsplit_once(".shape[").or(path.rsplit_once(".ndim"));
        let item = path.rsplit_once('[');
        let part = size.or(item.filter(|it| it.0.ends_with(".stride()")));
        part.is_none_or(|(whole, _)| !paths.contains(whole))
    });
    series
}

/// One reason for each sort of change.
fn by_sort<S: Eq + std::hash::Hash>(
    series: Vec<&Series>,
    sort: impl Fn(&Series) -> S,
    reason: impl Fn(S, &[&Series]) -> Reason,
) -> Vec<Reason> {
    let groups = grouped(series, |it| sort(it));
    groups.iter().map(|it| reason(sort(it[0]), it)).collect()
}

fn has(series: &Series, wanted: &str) -> bool {
    series.leaves().any(|it| it.has(wanted))
}

/// Such as "`x` is", or "`x` and `y` are".
fn subject(series: &[&Series], one: &str, many: &str) -> String {
    let verb = if several(series) { many } else { one };
    format!("{} {verb}", names(series))
}

fn changing(series: &[&Series]) -> String {
    subject(series, "changes", "change")
}

/// The user cannot edit a library's own attributes.
fn advice_within(all: &Recompiles, series: &[&Series], advice: &str) -> String {
    match &all.first.function.owner {
        Owner::Library(package) if series.iter().all(|it| it.path.contains("self.")) => format!(
            "It is an attribute in {package}'s own code. Keep it the same if you set it, \
            or compile the module around this one."
        ),
        _ => advice.into(),
    }
}

/// For a text that does not have the reason.
fn ask_for_capture(finding: Finding) -> Finding {
    let finding = finding.advice("This command shows what changes at each call.");
    finding.command(CAPTURE_COMMAND)
}
