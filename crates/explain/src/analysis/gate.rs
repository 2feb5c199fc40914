//! Holds the last launch against conditions, for a test or a CI job.

use std::collections::HashSet;

use itertools::Itertools;
use whymiss_model::{About, CacheUse, Compile, CompileLimits, grouped, total, words};
use whymiss_report::{ChangeKind, CompileId, Scope};

use super::{Analysis, PlacedRun};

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
        let is_shown = |it: &PlacedRun| it.extent.is_captured || !it.compiles.is_empty();
        let Some(last) = self.last_run().filter(|it| it.is_launch() && is_shown(it)) else {
            result.doubt("The evidence shows no launch.");
            return result;
        };
        let (name, launches) = (
            &last.name,
            self.launches().filter(|it| it.side == last.side),
        );
        // One launch may use several frameworks.
        let (judged, others): (Vec<_>, Vec<_>) = launches.partition(|it| {
            let is_beside = it.origin.starts_with(&last.origin) && it.about().id != last.about().id;
            it.name == *name || is_beside
        });
        let others = words::list(others.iter().map(|it| &it.name), 6);
        let remark = format!("Only the last run, {name}, was judged, and not {others}.");
        result.remark = (!others.is_empty()).then_some(remark);
        let compiles = judged.into_iter().flat_map(|it| self.compiles_of(it));
        let compiles = compiles.filter(|it| !it.is_remembered).collect_vec();
        let limits = conditions.max_compiles.over(&self.declared);
        let functions = grouped(compiles.iter().copied(), |it| &it.function.name);
        result.expect_functions(&conditions.max_compiles, &functions);
        for own in &functions {
            result.limit(&limits, own);
        }
        if conditions.has_baseline {
            self.check_baseline(&limits, &mut result);
        }
        if conditions.expect_hits {
            result.expect_hits(&compiles, last.about());
        }
        result
    }
}

impl GateResult {
    pub(super) fn doubt(&mut self, text: impl Into<String>) {
        self.doubts.push(text.into());
    }

    pub(super) fn fail(&mut self, text: String, about: &[&Compile]) {
        self.failures.push(text);
        self.compiles.extend(about.iter().map(|it| it.id));
    }

    fn expect_functions(&mut self, asked: &CompileLimits, functions: &[Vec<&Compile>]) {
        let own = functions.iter().filter(|it| !it[0].is_operation());
        let others = match words::list(own.map(|it| &it[0].function.name), 8) {
            none if none.is_empty() => none,
            names => format!(" The evidence has {names}."),
        };
        for name in asked.0.iter().filter_map(|it| it.0.as_deref()) {
            if !functions.iter().any(|it| &*it[0].function.name == name) {
                self.doubt(format!("No function named `{name}` was compiled.{others}"));
            }
        }
    }

    /// A function that is traced again counts even if the cache then serves it, or a warm cache
    /// would hide every recompile. Only `NAME=0` lets a first compile pass if it hit.
    fn limit(&mut self, limits: &CompileLimits, compiles: &[&Compile]) -> Option<()> {
        let name = &compiles[0].function.name;
        let is_named = limits.named(Some(name)).is_some();
        let is_own = compiles.iter().any(|it| !it.is_operation());
        let most = limits.of(name).filter(|_| is_named || is_own)?;
        let is_first_hit = |it: &Compile| it.is_served() && it.repeats().is_none();
        let is_counted = |it: &&Compile| !(is_named && most == 0 && is_first_hit(it));
        let count = |own: &Vec<&Compile>| total(own.iter().copied().filter(is_counted));
        // Without a name, the limit is not on all the lambdas together.
        let processes = grouped(compiles.iter().copied(), |it| {
            let place = it.function.defined_at.as_ref().filter(|_| !is_named);
            (it.rank, it.process, it.function.part, place)
        });
        let own = processes.into_iter().max_by_key(count);
        let own = own.filter(|it| count(it) > most)?;
        let has_hit = own.iter().any(|it| it.is_served());
        let verb = if has_hit { "was traced" } else { "compiled" };
        // With no earlier compile in the evidence, no finding will show the arguments.
        let last = own.last().filter(|it| it.repeats().is_none());
        let call = last.and_then(|it| described(it)).unwrap_or_default();
        let times = words::times(count(&own));
        let text = format!("{name} {verb} {times}, and the limit is {most}.{call}");
        self.fail(text, &own);
        Some(())
    }

    fn expect_hits(&mut self, all: &[&Compile], framework: &About) {
        let unserved = all.iter().copied().filter(|it| !it.is_served());
        let storable = unserved.filter(|it| it.cache != CacheUse::Declined);
        let (unsure, mut missed): (Vec<_>, Vec<_>) =
            storable.partition(|it| it.cache == CacheUse::MaybeDeclined);
        missed.sort_by_key(|it| it.is_operation());
        let listed = if missed.is_empty() { &unsure } else { &missed };
        let count = words::count(listed.len(), "compile");
        let names = words::list(listed.iter().map(|it| &it.function.name).unique(), 3);
        let advice = framework.advice_to_store_all;
        if !missed.is_empty() {
            self.fail(format!("{count} missed the cache: {names}."), &missed);
        } else if !unsure.is_empty() {
            self.doubt(format!(
                "The log does not say whether the cache should have served {count}: {names}. A \
                 capture does."
            ));
        } else if all.is_empty() {
            self.doubt("The evidence shows no compile and no hit.");
        } else if !all.iter().any(|it| it.is_served()) {
            self.doubt(format!(
                "Nothing hit, but every compile was too quick to be cached. {advice}"
            ));
        }
    }
}

fn described(compile: &Compile) -> Option<String> {
    let leaves = compile.signature.as_ref()?.passed();
    let values = leaves.filter(|it| it.plain().is_none_or(|it| it.kind == ChangeKind::Static));
    let named = values.map(|it| format!("{}: {}", it.path, it.shown(ChangeKind::Shape)));
    let place = words::led_by(" at ", compile.called_at.as_ref());
    let arguments = words::list(named, MAX_ARGUMENTS_SHOWN);
    Some(format!(" It was last called{place} with {arguments}."))
}
