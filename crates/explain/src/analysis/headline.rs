//! The answer in a sentence or two.

use std::collections::HashSet;

use whymiss_model::words::{count, duration};
use whymiss_model::{CacheUse, Finding, Inspected, RunKind, counts, of_slowest_rank};
use whymiss_report::{End, Headline, Outcome, Scope, Severity, Verdict};

use super::{Analysis, PlacedRun};
use crate::cost::{self, Wait};

impl Analysis {
    pub(super) fn headline(&self) -> Headline {
        let last = self.last_run();
        let doubt = self.doubt();
        let sentences = |is_among_others: bool| {
            let verdict = self.verdict_in_words().filter(|_| is_among_others);
            let of_run = last.into_iter().flat_map(|it| {
                [
                    self.wait(it, is_among_others),
                    self.outcomes(it, is_among_others),
                    self.lack_of_cache(it, is_among_others),
                ]
            });
            let mut parts = Vec::from_iter(verdict.into_iter().chain(of_run.flatten()));
            let is_harmless = self.findings.iter().all(|it| it.severity == Severity::Note);
            if parts.is_empty()
                && is_harmless
                && self.compiles.iter().any(|it| it.earlier.is_some())
            {
                // A note that asks for more evidence is all that can be said.
                let doubt = self
                    .findings
                    .iter()
                    .find(|it| it.command.is_some() && !it.compiles.is_empty());
                parts.push(
                    doubt.map_or("No needless recompile shows here.".into(), |it| {
                        it.summary.clone()
                    }),
                );
            } else if parts.is_empty() {
                parts.push(without_compiles(&self.lookups, &self.findings));
            }
            Vec::from_iter(doubt.into_iter().chain(parts.iter().map(|it| &**it))).join(" ")
        };
        let has_others = self.has_other_runs();
        let has_phases = last.is_some_and(|it| Wait::of(self.compiles_of(it)).has_phases);
        Headline {
            text: sentences(has_others),
            of_last_run: sentences(false),
            says_all: has_phases
                && !has_others
                && self.findings.iter().all(|it| it.severity == Severity::Note),
        }
    }

    /// The headline without what a page shows beside it: the verdict and the findings.
    pub(super) fn cost_in_words(&self) -> Option<String> {
        let (last, has_others) = (self.last_run()?, self.has_other_runs());
        let parts = [
            self.doubt().map(Into::into),
            self.wait(last, has_others),
            self.outcomes(last, has_others),
        ];
        let parts = parts.into_iter().flatten();
        parts.reduce(|all, it| format!("{all} {it}"))
    }

    fn has_other_runs(&self) -> bool {
        let mut launches = self.runs.iter().filter(|it| it.kind == RunKind::Launch);
        self.verdict.is_some() || launches.nth(1).is_some()
    }

    fn doubt(&self) -> Option<&'static str> {
        let last = self.last_run();
        let is_incomplete = self.losses.iter().any(|it| !it.is_empty())
            && self.findings.iter().any(|it| it.scope == Scope::Doubt);
        match last.map(|it| it.extent.end) {
            _ if is_incomplete => Some("The evidence is incomplete."),
            _ if last.is_some_and(|it| it.extent.is_running) => Some("The job is still running."),
            Some(End::Failed) => Some("The job failed."),
            Some(End::Killed) => Some("The job was killed."),
            _ => None,
        }
    }

    /// Of the last two runs.
    fn verdict_in_words(&self) -> Option<String> {
        let pairs = self.pairs.len();
        let differing = self
            .pairs
            .iter()
            .filter(|it| it.verdict == Verdict::Different)
            .count();
        Some(match (self.verdict?, differing) {
            (Verdict::Same, _) if pairs == 1 => "Both runs have the same key.".into(),
            (Verdict::Same, _) => format!("Both runs have the same {pairs} keys."),
            (Verdict::Different, 0) if pairs == 0 => {
                "The runs do not make the same compiles.".into()
            }
            (Verdict::Different, 0) => "The runs do not make the same lookups.".into(),
            (Verdict::Different, _) if pairs == 1 => "The keys differ.".into(),
            (Verdict::Different, some) => format!("The keys differ in {some} of {pairs} pairs."),
            (Verdict::CannotTell, _) if self.runs.iter().any(|it| self.has_no_keys(it)) => {
                return None;
            }
            (Verdict::CannotTell, _) => "Cannot tell whether the keys are the same.".into(),
        })
    }

    /// Those that are about this run, or about none.
    fn findings_of(&self, run: &PlacedRun) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |it| {
            self.run_of(it)
                .is_none_or(|at| std::ptr::eq(&self.runs[at], run))
        })
    }

    /// How long the run waited, and how much of that the causes account for.
    fn wait(&self, run: &PlacedRun, is_among_others: bool) -> Option<String> {
        let compiles = self.compiles_of(run);
        let (wait, functions) = (Wait::of(compiles), cost::functions("", compiles));
        if run.extent.is_captured && compiles.is_empty() && run.lookups.is_empty() {
            return Some("Nothing was compiled.".into());
        }
        let top = functions.first().filter(|_| wait.seconds >= 0.005)?;
        let what = if wait.has_phases {
            "tracing and compiling"
        } else {
            "compiling"
        };
        let spent = match is_among_others {
            true => format!("The last run spent {} {what}", duration(wait.seconds)),
            false => format!("{} of {what}", duration(wait.seconds)),
        };
        // Two causes may cost the same compile, which one fix alone would not save twice.
        let mut counted = HashSet::new();
        let causes = self
            .findings_of(run)
            .filter(|it| it.severity == Severity::Cause && it.seconds.is_some());
        let causes = causes.filter(|it| {
            it.compiles.is_empty()
                || it.compiles.iter().filter(|&&id| counted.insert(id)).count() > 0
        });
        let avoidable = causes
            .filter_map(|it| it.seconds)
            .sum::<f64>()
            .min(wait.seconds);
        if avoidable >= 0.005 {
            return Some(format!("{spent}, {} of it avoidable.", duration(avoidable)));
        }
        let phases = top
            .phases
            .each()
            .into_iter()
            .enumerate()
            .filter_map(|(place, it)| Some((it?, place)));
        let (seconds, phase) = phases.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let no_cache = if top.hits > 0
            && phase < 2
            && (phase == 0 || compiles.iter().all(|it| it.savable_seconds.is_none()))
        {
            "; no cache saves that"
        } else {
            ""
        };
        let spent = match functions.len() == 1 && seconds == wait.seconds {
            true => format!("{spent}, in {}.", top.name),
            false => format!(
                "{spent}; the longest part is {} {} ({}){no_cache}.",
                run.framework.about().phases[phase],
                top.name,
                duration(seconds)
            ),
        };
        let is_harmless = |it: &Finding| {
            it.severity == Severity::Note
                || (it.severity, it.scope) == (Severity::Warning, Scope::Comparison)
        };
        // A log that says nothing of the persistent cache may be an excerpt.
        let is_whole = run.extent.is_captured
            || compiles.iter().any(|it| {
                !it.lookups.is_empty() || it.signature.as_ref().is_some_and(|it| !it.is_partial)
            });
        Some(
            match self.findings_of(run).all(is_harmless) && run.kind == RunKind::Launch {
                true if is_whole && wait.has_phases => {
                    format!("Nothing compiled needlessly. {spent}")
                }
                true => format!("No recompile shows here. {spent}"),
                false => spent,
            },
        )
    }

    fn outcomes(&self, run: &PlacedRun, is_among_others: bool) -> Option<String> {
        let compiles = self.compiles_of(run);
        if Wait::of(compiles).has_phases {
            let [compiles, hits] = counts(
                of_slowest_rank(compiles)
                    .into_iter()
                    .filter(|it| it.cache != CacheUse::Lent),
            );
            return (hits > 0).then(|| {
                format!(
                    "{}, {}.",
                    count(hits, "cache hit"),
                    count(compiles, "compile")
                )
            });
        }
        let outcomes = self.lookups[run.lookups.clone()].iter();
        let (hits, others): (Vec<_>, Vec<_>) = outcomes
            .map(|it| it.lookup.outcome)
            .filter(|&it| it != Outcome::Unknown)
            .partition(|&it| it == Outcome::Hit);
        let which = if is_among_others {
            " in the last run"
        } else {
            ""
        };
        let (hits, compiles) = (hits.len(), others.len());
        (hits + compiles > 0).then(|| {
            format!(
                "{}, {}{which}.",
                count(hits, "cache hit"),
                count(compiles, "compile")
            )
        })
    }

    /// What keeps most of the wait from being cached, unless a cause will say so.
    fn lack_of_cache(&self, run: &PlacedRun, is_among_others: bool) -> Option<String> {
        let compiles = of_slowest_rank(self.compiles_of(run));
        let total: f64 = compiles
            .iter()
            .filter_map(|it| it.phases.compile_seconds)
            .sum();
        let is_healthy = self
            .findings_of(run)
            .all(|it| it.severity != Severity::Cause);
        let is_lent = compiles.iter().any(|it| it.cache == CacheUse::Lent);
        let mut notes = self
            .findings_of(run)
            .filter(|it| is_healthy && it.severity == Severity::Note && it.cause.helps_next_launch);
        let note =
            notes.find(|it| is_lent || it.seconds.or(it.next_launch_seconds) > Some(total / 2.0));
        let is_off = is_among_others
            && !compiles.is_empty()
            && compiles.iter().all(|it| it.cache == CacheUse::Absent);
        is_off
            .then(|| {
                if self.has_no_keys(run) {
                    "It used no cache."
                } else {
                    "Its cache was off."
                }
                .into()
            })
            .or(note.map(|it| it.summary.clone()))
    }
}

pub fn without_compiles<'a>(
    lookups: impl IntoIterator<Item = &'a Inspected>,
    findings: &[Finding],
) -> String {
    match (
        lookups
            .into_iter()
            .filter(|it| it.lookup.has_tree())
            .count(),
        findings.first(),
    ) {
        (0, Some(first)) if first.severity < Severity::Note => first.summary.clone(),
        (0, _) => "No timed compile and no lookup of a persistent cache was found.".into(),
        (lookups, _) => format!("{}.", count(lookups, "key")),
    }
}
