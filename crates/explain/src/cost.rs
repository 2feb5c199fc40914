//! What each function and each finding cost, and the order that follows from it.

use itertools::Itertools;
use whymiss_model::{Compile, Finding, counts, grouped, of_slowest_rank};
use whymiss_report::{Function, Scope, Severity};

/// Below this share of a run's wait, and below `LONG_WAIT`, a finding is no cause.
const REAL_SHARE: f64 = 0.1;
const NEGLIGIBLE_SHARE: f64 = 0.02;
const LONG_WAIT: f64 = 10.0;
const MAX_FUNCTIONS: usize = 20;

/// Costliest first.
pub fn functions(run: &str, compiles: &[Compile]) -> Vec<Function> {
    let function = |alike: Vec<&Compile>| {
        let [compiles, hits] = counts(alike.iter().copied()).map(|it| it as u64);
        Function {
            name: alike[0].function.name.to_string(),
            run: run.to_owned(),
            compiles,
            hits,
            operations: alike.iter().filter_map(|it| it.operations).max(),
            phases: alike.iter().map(|it| it.phases).sum(),
            is_operation: alike.iter().all(|it| it.is_operation()),
        }
    };
    let alike = grouped(of_slowest_rank(compiles), |it| &it.function.name);
    let mut functions = Vec::from_iter(alike.into_iter().map(function));
    sort_by_cost(&mut functions);
    functions
}

pub fn sort_by_cost(functions: &mut [Function]) {
    functions.sort_by(|a, b| b.phases.total().total_cmp(&a.phases.total()));
}

pub fn seconds(compiles: &[&Compile]) -> f64 {
    compiles.iter().fold(0.0, |sum, it| sum + it.seconds())
}

/// The part of those that the compiler took.
pub fn compiler_seconds(compiles: &[&Compile]) -> f64 {
    let timed = compiles.iter().filter_map(|it| it.phases.compile_seconds);
    timed.sum()
}

/// How long a run waited.
#[derive(Clone, Copy)]
pub struct Wait {
    pub seconds: f64,
    /// Whether the evidence times more than the compiler.
    pub has_phases: bool,
}

impl Wait {
    pub fn of(compiles: &[Compile]) -> Self {
        Self {
            seconds: seconds(&of_slowest_rank(compiles)),
            has_phases: compiles.iter().any(|it| it.phases.has_front_end()),
        }
    }

    /// Gives a finding about these compiles of the run its seconds, and the severity that those earn.
    /// `is_rerun` tells the compiles that an earlier run could have served.
    pub fn weigh(
        self,
        finding: &mut Finding,
        compiles: &[&Compile],
        is_rerun: impl Fn(&Compile) -> bool,
    ) {
        let (cause, all) = (finding.cause, compiles.iter().copied());
        if finding.is_cause() {
            finding.functions = functions_of(compiles);
        }
        if finding.seconds.is_none() && finding.is_cause() {
            let is_saved = |it: &&Compile| !cause.helps_next_launch || is_rerun(it);
            finding.seconds = savable(all.clone().filter(is_saved));
            finding.next_launch_seconds = savable(all).filter(|_| finding.seconds.is_none());
        }
        if cause.is_routine && finding.severity == Severity::Warning && self.has_phases {
            finding.severity = Severity::Note;
        }
        // What it costs to run uncompiled is in no compile's time.
        let is_timed = self.seconds > 0.0 && !compiles.iter().any(|it| it.gave_up());
        let Some(seconds) = finding.at_stake().filter(|_| is_timed) else {
            return;
        };
        let is_expected = cause.is_routine && finding.seconds.is_none() && self.has_phases;
        // A recompile, or a fault in the cache's storage, is worth a warning however little it cost.
        let may_be_note =
            cause.is_routine || !(cause.helps_next_launch || finding.scope == Scope::Recompiles);
        finding.severity = finding.severity.max(match seconds / self.seconds {
            _ if is_expected && seconds < LONG_WAIT => Severity::Note,
            _ if is_expected => Severity::Warning,
            _ if seconds >= LONG_WAIT => Severity::Cause,
            ..NEGLIGIBLE_SHARE if may_be_note && self.has_phases => Severity::Note,
            ..REAL_SHARE if cause.is_routine => Severity::Note,
            ..REAL_SHARE => Severity::Warning,
            _ => Severity::Cause,
        });
    }
}

/// The one that the reader most needs comes first.
pub fn rank(findings: &mut [Finding]) {
    let is_real = |it: &Finding| it.is_cause() && !it.cause.is_routine;
    if findings.iter().any(is_real) {
        let routine = findings.iter_mut().filter(|it| it.cause.is_routine);
        routine.for_each(|it| it.severity = it.severity.max(Severity::Warning));
    }
    let seconds = |it: &Finding| it.at_stake().unwrap_or(0.0);
    findings.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
    findings.sort_by_key(|it| {
        let worth = (!it.is_cause(), it.scope != Scope::Progress, it.is_note());
        let is_past = it.scope == Scope::EarlierRun;
        (worth, is_past, it.next_launch_seconds.is_some())
    });
}

/// Costliest first. Operations count only if there is nothing else.
fn functions_of(compiles: &[&Compile]) -> Vec<String> {
    let has_own = compiles.iter().any(|it| !it.is_operation());
    let named = compiles.iter().filter(|it| !has_own || !it.is_operation());
    let named = named.sorted_by(|a, b| b.seconds().total_cmp(&a.seconds()));
    let names = named.map(|it| &it.function.name).unique();
    names.take(MAX_FUNCTIONS).map(ToString::to_string).collect()
}

/// What hits would have saved, on the rank where that is most.
fn savable<'a>(compiles: impl Iterator<Item = &'a Compile>) -> Option<f64> {
    let seconds = |it: &Compile| it.savable_seconds.or(it.phases.compile_seconds);
    let timed = compiles.filter_map(|it| Some((it.lane(), seconds(it)?)));
    let totals = timed.into_grouping_map().sum();
    totals.into_values().reduce(f64::max)
}
