use whymiss_model::prelude::*;
use whymiss_model::{CacheUse, Compile, Owner, counts, of_slowest_rank, total};
use whymiss_report::End;

use crate::cost;

cause! {
    id: "fixed",
    severity: Note,
    title: "Fixed",
    explanation: "An earlier run had a cause, and the last run shows it gone: the function no longer \
        recompiles, hits the cache, or takes less time. It is never said of a run that failed, was \
        killed or is visibly cut.",
    fix: "Nothing needs to change.",
    scope: Scope::Progress,
}

/// The last run, which is whole, and the one before it.
pub struct Runs<'a> {
    pub before: &'a [Compile],
    pub now: &'a [Compile],
    pub end: End,
}

/// Takes what is fixed out of the `earlier` runs' findings. A fix changes the program, so among the
/// `current` ones the one miss that follows from it becomes a note.
pub fn detect(
    runs: &Runs,
    earlier: &mut Vec<Finding>,
    is_previous: impl Fn(&Finding) -> bool,
    current: &mut [Finding],
) -> Vec<Finding> {
    let mut progress: Vec<Finding> = Vec::new();
    earlier.retain(|old| {
        let Some(name) = old.functions.first() else {
            return true;
        };
        let is_miss = old.scope == Scope::Comparison || old.cause.helps_next_launch;
        let is_same = |it: &Finding| {
            it.cause == old.cause || (it.scope, old.scope) == (Scope::Recompiles, Scope::Recompiles)
        };
        let is_serious = old.is_cause() || old.scope == Scope::Recompiles;
        let concerns = |it: &Finding| it.functions.is_empty() || it.functions.contains(name);
        let remains = current.iter().any(|it| is_same(it) && concerns(it));
        if !is_serious || remains || !(is_miss || is_previous(old)) {
            return true;
        }
        let [mut before, mut now] = [runs.before, runs.now].map(of_slowest_rank);
        for all in [&mut before, &mut now] {
            all.retain(|it| *it.function.name == **name);
        }
        let had_other_key = is_previous(old) && old.scope == Scope::Comparison;
        let summary = match is_miss {
            true => of_miss(name, [&before, &now], had_other_key),
            false => of_run(name, [&before, &now], old, runs.end),
        };
        let Some(summary) = summary else { return true };
        let follows =
            |it: &Finding| it.functions.contains(name) || it.severity == Severity::Warning;
        let misses = current
            .iter_mut()
            .filter(|it| it.scope == Scope::Comparison);
        misses.filter(|it| follows(it)).for_each(Finding::make_note);
        if progress.iter().all(|it| it.functions[0] != *name) {
            progress.push(Finding {
                functions: vec![name.clone()],
                ..CAUSE.finding(summary)
            });
        }
        false
    });
    // Whoever has just cured one thing is not told at once that a first launch had no cache.
    let routine = current.iter_mut().filter(|it| it.cause.is_routine);
    for it in routine.filter(|_| !progress.is_empty()) {
        it.next_launch_seconds = it.at_stake();
        it.make_note();
    }
    progress
}

fn of_miss(name: &str, [before, now]: [&[&Compile]; 2], had_other_key: bool) -> Option<String> {
    let seconds = cost::compiler_seconds(before);
    Some(match now.first()? {
        _ if before.iter().all(|it| it.is_served()) => return None,
        first if first.cache == CacheUse::Lent && now.iter().all(|it| it.is_served()) => {
            format!("Fixed: {name} now has the same key at each launch.")
        }
        _ if now.iter().all(|it| it.is_served()) => {
            format!("Fixed: {name} now hits the cache{}.", saving(seconds))
        }
        first if had_other_key && first.cache == CacheUse::Present => {
            format!(
                "{name} no longer misses for the same reason. Launch it again to see whether it hits."
            )
        }
        _ => return None,
    })
}

fn of_run(name: &str, [before, now]: [&[&Compile]; 2], old: &Finding, end: End) -> Option<String> {
    let had_recompiles = old.scope == Scope::Recompiles;
    let [seconds_before, seconds] = [before, now].map(cost::seconds);
    let [count_before, count] = [before, now].map(|all| total(all.iter().copied()));
    let [was_served, is_served] = [before, now].map(|all| all.iter().any(|it| it.is_served()));
    let state = match count {
        // A function of the user's that is missing may just not have been called.
        0 if end == End::Finished && before.iter().all(|it| it.function.owner != Owner::User) => {
            "is no longer compiled by itself".into()
        }
        0 => return None,
        1 if had_recompiles && is_served => "is now traced once".into(),
        1 if had_recompiles => "now compiles once".into(),
        _ if had_recompiles && counts(now.iter().copied())[0] <= 1 => "now hits the cache".into(),
        _ if had_recompiles || count < count_before => "no longer compiles needlessly".into(),
        // A hit would be quicker with no fix at all.
        _ if seconds < 0.75 * seconds_before && is_served == was_served => {
            format!("now takes {}", words::duration(seconds))
        }
        _ => return None,
    };
    // A later launch is quicker for other reasons too.
    let saved = (seconds_before - seconds).min(old.seconds.unwrap_or(f64::MAX));
    Some(format!("Fixed: {name} {state}{}.", saving(saved)))
}

fn saving(seconds: f64) -> String {
    let shown = (seconds >= 0.005).then(|| words::duration(seconds));
    words::led_by(", which saved ", shown)
}
