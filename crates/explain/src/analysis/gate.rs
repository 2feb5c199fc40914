//! Holds the last launch against conditions, for a test or a CI job.

use std::collections::HashSet;

use whymiss_model::{
    About, CacheUse, Compile, CompileLimits, RunKind, counts, distinct, grouped, words,
};
use whymiss_report::{ChangeKind, CompileId, Scope};

use super::Analysis;

const MAX_ARGUMENTS_SHOWN: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub expect_hits: bool,
    pub max_compiles: CompileLimits,
    /// Whether run A is a baseline for run B.
    pub has_baseline: bool,
}

/// Why the conditions are not known to hold. The first two are empty if they do.
#[derive(Debug, Default)]
pub struct GateResult {
    pub failures: Vec<String>,
    pub doubts: Vec<String>,
    /// Which runs were loaded and not judged.
    pub remark: Option<String>,
    /// Those that the failures are about.
    pub compiles: HashSet<CompileId>,
}

impl Analysis {
    pub fn gate(&self, conditions: &Conditions) -> GateResult {
        let mut result = GateResult::default();
        let doubts = self.findings.iter().filter(|it| it.scope == Scope::Doubt);
        result.doubts.extend(doubts.map(|it| it.summary.clone()));
        let Some(last) = self.last_run().filter(|it| {
            it.kind == RunKind::Launch && (it.extent.is_captured || !it.compiles.is_empty())
        }) else {
            result.doubts.push("The evidence shows no launch.".into());
            return result;
        };
        // One launch may use several frameworks.
        let launches = self
            .runs
            .iter()
            .filter(|it| it.kind == RunKind::Launch && it.side == last.side);
        let is_last = |it: &&super::PlacedRun| {
            it.name == last.name
                || (it.origin.starts_with(&last.origin)
                    && it.framework.about().id != last.framework.about().id)
        };
        let (judged, others): (Vec<_>, Vec<_>) = launches.partition(is_last);
        let others = words::list(others.iter().map(|it| &it.name), 6);
        result.remark = (!others.is_empty()).then(|| {
            format!(
                "Only the last run, {}, was judged, and not {others}.",
                last.name
            )
        });
        let compiles = Vec::from_iter(
            judged
                .into_iter()
                .flat_map(|it| self.compiles_of(it))
                .filter(|it| !it.is_remembered),
        );
        let limits = conditions.max_compiles.over(&self.declared);
        result.limit(&conditions.max_compiles, &limits, &compiles);
        if conditions.has_baseline {
            self.check_baseline(&limits, &mut result);
        }
        if conditions.expect_hits {
            result.expect_hits(&compiles, last.framework.about());
        }
        result
    }
}

impl GateResult {
    /// A function that is traced again counts even if the cache then serves it, or a warm cache
    /// would hide every recompile. Only `NAME=0` lets a first compile pass if it hit.
    fn limit(&mut self, asked: &CompileLimits, limits: &CompileLimits, all: &[&Compile]) {
        let functions = grouped(all.iter().copied(), |it| &it.function.name);
        let names = || {
            functions
                .iter()
                .filter(|it| !it[0].is_operation())
                .map(|it| &it[0].function.name)
        };
        for name in asked.0.iter().filter_map(|it| it.0.as_deref()) {
            if !functions.iter().any(|it| &*it[0].function.name == name) {
                self.doubts.push(match words::list(names(), 8).as_str() {
                    "" => format!("No function named `{name}` was compiled."),
                    names => format!(
                        "No function named `{name}` was compiled. The evidence has {names}."
                    ),
                });
            }
        }
        for compiles in &functions {
            let name = &compiles[0].function.name;
            let general = limits
                .named(None)
                .filter(|_| compiles.iter().any(|it| !it.is_operation()));
            let Some(most) = limits.named(Some(name)).or(general) else {
                continue;
            };
            let is_named = limits.named(Some(name)).is_some();
            let count = |own: &[&Compile]| {
                counts(own.iter().copied().filter(|it| {
                    most > 0 || !it.is_served() || !is_named || it.repeats().is_some()
                }))
                .iter()
                .sum::<usize>()
            };
            // Without a name, the limit is not on all the lambdas together.
            let processes = grouped(compiles.iter().copied(), |it| {
                (
                    it.rank,
                    it.process,
                    it.function.part,
                    it.function.defined_at.as_ref().filter(|_| !is_named),
                )
            });
            if let Some(own) = processes
                .into_iter()
                .max_by_key(|it| count(it))
                .filter(|it| count(it) > most)
            {
                let verb = if own.iter().any(|it| it.is_served()) {
                    "was traced"
                } else {
                    "compiled"
                };
                // With no earlier compile in the evidence, no finding will show the arguments.
                let call = own
                    .last()
                    .filter(|it| it.repeats().is_none())
                    .and_then(|it| described(it));
                let times = words::times(count(&own));
                self.failures.push(format!(
                    "{name} {verb} {times}, and the limit is {most}.{}",
                    call.unwrap_or_default()
                ));
                self.compiles.extend(own.iter().map(|it| it.id));
            }
        }
    }

    fn expect_hits(&mut self, all: &[&Compile], framework: &About) {
        let unserved = all
            .iter()
            .copied()
            .filter(|it| !it.is_served() && it.cache != CacheUse::Declined);
        let (unsure, mut missed): (Vec<_>, Vec<_>) =
            unserved.partition(|it| it.cache == CacheUse::MaybeDeclined);
        missed.sort_by_key(|it| it.is_operation());
        let names =
            |some: &[&Compile]| words::list(distinct(some.iter().map(|it| &it.function.name)), 3);
        let advice = framework.advice_to_store_all;
        if !missed.is_empty() {
            self.failures.push(format!(
                "{} missed the cache: {}.",
                words::count(missed.len(), "compile"),
                names(&missed)
            ));
            self.compiles.extend(missed.iter().map(|it| it.id));
        } else if !unsure.is_empty() {
            let count = words::count(unsure.len(), "compile");
            self.doubts.push(format!("The log does not say whether the cache should have served {count}: {}. A capture does.", names(&unsure)));
        } else if all.is_empty() {
            self.doubts
                .push("The evidence shows no compile and no hit.".into());
        } else if !all.iter().any(|it| it.is_served()) {
            self.doubts.push(format!(
                "Nothing hit, but every compile was too quick to be cached. {advice}"
            ));
        }
    }
}

fn described(compile: &Compile) -> Option<String> {
    let leaves = compile.signature.as_ref()?.leaves.iter();
    let values = leaves
        .filter(|it| it.tier == 0 && it.plain().is_none_or(|it| it.kind == ChangeKind::Static));
    let named = values.map(|it| format!("{}: {}", it.path, it.shown(ChangeKind::Shape)));
    let place = compile
        .called_at
        .as_ref()
        .map(|it| format!(" at {it}"))
        .unwrap_or_default();
    Some(format!(
        " It was last called{place} with {}.",
        words::list(named, MAX_ARGUMENTS_SHOWN)
    ))
}
