//! The answer in a sentence or two.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use whymiss_model::words::{count, duration};
use whymiss_model::{CacheUse, Compile, Finding, Inspected, counts, of_slowest_rank};
use whymiss_report::{End, Headline, Outcome, Scope, Severity, Verdict};

use super::{Analysis, PlacedRun};
use crate::cost::{self, Wait};

/// Shorter times are shown as 0.00 s.
const SHORTEST: f64 = 0.005;

/// The run that the answer is about.
struct LastRun<'a> {
    run: &'a PlacedRun,
    compiles: &'a [Compile],
    lookups: &'a [Inspected],
    /// Those that are about this run, or about none.
    findings: Vec<&'a Finding>,
    wait: Wait,
    has_no_keys: bool,
}

impl Analysis {
    pub(super) fn headline(&self) -> Headline {
        let last = self.last();
        let sentences = |is_among_others: bool| {
            let verdict = self.verdict_in_words().filter(|_| is_among_others);
            let of_run = last
                .iter()
                .flat_map(|it| chain(it.cost(is_among_others), it.lack_of_cache(is_among_others)));
            let mut parts = chain(verdict, of_run).collect_vec();
            parts.extend(parts.is_empty().then(|| self.without_times()));
            chain(self.doubt(), parts).join(" ")
        };
        let has_others = self.has_other_runs();
        let has_phases = last.as_ref().is_some_and(|it| it.wait.has_phases);
        Headline {
            text: sentences(has_others),
            of_last_run: sentences(false),
            says_all: has_phases && !has_others && self.findings.iter().all(Finding::is_note),
        }
    }

    /// The headline without what a page shows beside it: the verdict and the findings.
    pub(super) fn cost_in_words(&self) -> Option<String> {
        let text = chain(self.doubt(), self.last()?.cost(self.has_other_runs())).join(" ");
        (!text.is_empty()).then_some(text)
    }

    fn last(&self) -> Option<LastRun<'_>> {
        let run = self.last_run()?;
        let is_last = |at: usize| std::ptr::eq(&self.runs[at], run);
        let is_about_it = |it: &&Finding| self.run_of(it).is_none_or(is_last);
        Some(LastRun {
            run,
            compiles: self.compiles_of(run),
            lookups: self.lookups_of(run),
            findings: self.findings.iter().filter(is_about_it).collect(),
            wait: Wait::of(self.compiles_of(run)),
            has_no_keys: self.has_no_keys(run),
        })
    }

    fn has_other_runs(&self) -> bool {
        self.verdict.is_some() || self.launches().count() > 1
    }

    fn doubt(&self) -> Option<String> {
        let is_incomplete = self.losses.iter().any(|it| !it.is_empty())
            && self.findings.iter().any(|it| it.scope == Scope::Doubt);
        let text = match self
            .last_run()
            .map(|it| (it.extent.is_running, it.extent.end))
        {
            _ if is_incomplete => "The evidence is incomplete.",
            Some((true, _)) => "The job is still running.",
            Some((_, End::Failed)) => "The job failed.",
            Some((_, End::Killed)) => "The job was killed.",
            _ => return None,
        };
        Some(text.into())
    }

    /// Of the last two runs.
    fn verdict_in_words(&self) -> Option<String> {
        use Verdict::*;
        let differing = self.pairs.iter().filter(|it| it.verdict == Different);
        Some(match (self.verdict?, differing.count(), self.pairs.len()) {
            (Same, _, 1) => "Both runs have the same key.".into(),
            (Same, _, all) => format!("Both runs have the same {all} keys."),
            (Different, 0, 0) => "The runs do not make the same compiles.".into(),
            (Different, 0, _) => "The runs do not make the same lookups.".into(),
            (Different, _, 1) => "The keys differ.".into(),
            (Different, some, all) => format!("The keys differ in {some} of {all} pairs."),
            (CannotTell, ..) if self.runs.iter().any(|it| self.has_no_keys(it)) => return None,
            (CannotTell, ..) => "Cannot tell whether the keys are the same.".into(),
        })
    }

    fn without_times(&self) -> String {
        let has_compared = self.compiles.iter().any(|it| it.earlier.is_some());
        if !has_compared || !self.findings.iter().all(Finding::is_note) {
            return without_compiles(&self.lookups, &self.findings);
        }
        // A note that asks for more evidence is all that can be said.
        let asks = |it: &&Finding| it.command.is_some() && !it.compiles.is_empty();
        let note = self.findings.iter().find(asks).map(|it| &*it.summary);
        note.unwrap_or("No needless recompile shows here.").into()
    }
}

impl LastRun<'_> {
    fn cost(&self, is_among_others: bool) -> impl Iterator<Item = String> + use<> {
        chain(self.wait(is_among_others), self.outcomes(is_among_others))
    }

    /// How long the run waited, and how much of that the causes account for.
    fn wait(&self, is_among_others: bool) -> Option<String> {
        let (run, compiles, wait) = (self.run, self.compiles, self.wait);
        if run.extent.is_captured && compiles.is_empty() && run.lookups.is_empty() {
            return Some("Nothing was compiled.".into());
        }
        let time = (wait.seconds >= SHORTEST).then(|| duration(wait.seconds))?;
        let tracing = if wait.has_phases { "tracing and " } else { "" };
        let spent = match is_among_others {
            true => format!("The last run spent {time} {tracing}compiling"),
            false => format!("{time} of {tracing}compiling"),
        };
        if let avoidable @ SHORTEST.. = self.avoidable() {
            return Some(format!("{spent}, {} of it avoidable.", duration(avoidable)));
        }
        let is_harmless = |it: &&Finding| {
            it.is_note() || (it.severity, it.scope) == (Severity::Warning, Scope::Comparison)
        };
        // A log that says nothing of the persistent cache may be an excerpt.
        let shows_all =
            |it: &Compile| !it.lookups.is_empty() || it.signature.iter().any(|it| !it.is_partial);
        let is_whole = run.extent.is_captured || compiles.iter().any(shows_all);
        let health = match run.is_launch() && self.findings.iter().all(is_harmless) {
            true if is_whole && wait.has_phases => "Nothing compiled needlessly. ",
            true => "No recompile shows here. ",
            false => "",
        };
        Some(format!("{health}{spent}{}.", self.longest_part()?))
    }

    fn avoidable(&self) -> f64 {
        // Two causes may cost the same compile, which one fix alone would not save twice.
        let mut counted = HashSet::new();
        let causes = self.findings.iter().filter(|it| it.is_cause());
        let seconds = causes.filter_map(|it| {
            let (seconds, ids) = (it.seconds?, &it.compiles);
            let new = ids.iter().filter(|&id| counted.insert(id)).count();
            (ids.is_empty() || new > 0).then_some(seconds)
        });
        seconds.sum::<f64>().min(self.wait.seconds)
    }

    fn longest_part(&self) -> Option<String> {
        let functions = cost::functions("", self.compiles);
        let top = functions.first()?;
        let phases = top.phases.each().into_iter().enumerate();
        let phases = phases.filter_map(|(place, it)| Some((it?, place)));
        let (seconds, phase) = phases.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if functions.len() == 1 && seconds == self.wait.seconds {
            return Some(format!(", in {}", top.name));
        }
        let saves_only_compiler = self.compiles.iter().all(|it| it.savable_seconds.is_none());
        let no_cache = match phase {
            0 if top.hits > 0 => "; no cache saves that",
            1 if top.hits > 0 && saves_only_compiler => "; no cache saves that",
            _ => "",
        };
        let (phase, name, time) = (self.run.about().phases[phase], &top.name, duration(seconds));
        Some(format!(
            "; the longest part is {phase} {name} ({time}){no_cache}"
        ))
    }

    fn outcomes(&self, is_among_others: bool) -> Option<String> {
        let text = |hits, misses| count(hits, "cache hit") + ", " + &count(misses, "compile");
        if self.wait.has_phases {
            let own = of_slowest_rank(self.compiles).into_iter();
            let [compiles, hits] = counts(own.filter(|it| it.cache != CacheUse::Lent));
            return (hits > 0).then(|| text(hits, compiles) + ".");
        }
        let outcomes = self.lookups.iter().map(|it| it.lookup.outcome);
        let known = outcomes
            .clone()
            .filter(|&it| it != Outcome::Unknown)
            .count();
        let hits = outcomes.filter(|&it| it == Outcome::Hit).count();
        let end = if is_among_others {
            " in the last run."
        } else {
            "."
        };
        (known > 0).then(|| text(hits, known - hits) + end)
    }

    /// What keeps most of the wait from being cached, unless a cause will say so.
    fn lack_of_cache(&self, is_among_others: bool) -> Option<String> {
        let compiles = of_slowest_rank(self.compiles);
        let is_off = !compiles.is_empty() && compiles.iter().all(|it| it.cache == CacheUse::Absent);
        match is_among_others && is_off {
            true if self.has_no_keys => return Some("It used no cache.".into()),
            true => return Some("Its cache was off.".into()),
            false if self.findings.iter().any(|it| it.is_cause()) => return None,
            false => {}
        }
        let half = cost::compiler_seconds(&compiles) / 2.0;
        let is_lent = compiles.iter().any(|it| it.cache == CacheUse::Lent);
        let notes = self.findings.iter().filter(|it| it.is_note());
        let mut notes = notes.filter(|it| it.cause.helps_next_launch);
        let note = notes.find(|it| is_lent || it.at_stake() > Some(half))?;
        Some(note.summary.clone())
    }
}

pub fn without_compiles(lookups: &[Inspected], findings: &[Finding]) -> String {
    let keys = lookups.iter().filter(|it| it.lookup.has_tree());
    match (keys.count(), findings.first()) {
        (0, Some(first)) if !first.is_note() => first.summary.clone(),
        (0, _) => "No timed compile and no lookup of a persistent cache was found.".into(),
        (keys, _) => format!("{}.", count(keys, "key")),
    }
}
