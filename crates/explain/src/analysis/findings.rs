//! Gathers the findings of every run. The answer is about the later run: what only an earlier one had
//! is a note.

use std::collections::{HashMap, HashSet};

use whymiss_model::{CacheUse, Compile, Finding, Inspected, RunKind, distinct, grouped};
use whymiss_report::{CompileId, LookupId, Scope, Severity, Verdict};

use super::{Analysis, PlacedRun};
use crate::causes::{evidence_incomplete, fixed, job_ended_early, now_served};
use crate::cost::{self, Wait};
use crate::merge::merge;
use crate::ranks::compiles::ranks_of;

impl Analysis {
    pub(super) fn gather_findings(&mut self) {
        let of_lookups = self
            .compiles
            .iter()
            .flat_map(|it| it.lookups.iter().map(|&id| (id, it.id)));
        let compile_of: HashMap<LookupId, CompileId> = of_lookups.collect();
        let had_no_cache = |id| {
            compile_of
                .get(&id)
                .is_some_and(|it| self.compiles[it.0 as usize].cache == CacheUse::Absent)
        };
        // A change of key costs nothing where there was no cache to hit.
        for pair in self
            .pairs
            .iter_mut()
            .filter(|it| had_no_cache(it.a) || had_no_cache(it.b))
        {
            pair.findings
                .iter_mut()
                .for_each(|it| it.severity = Severity::Note);
        }
        let others = std::mem::take(&mut self.findings);
        let of_pairs = self.pairs.iter().flat_map(|pair| pair.findings.clone());
        let all = of_pairs
            .chain(self.lookups.iter().flat_map(Inspected::own_findings))
            .chain(others);
        let of_runs = grouped(all, |it| {
            self.run_of(it).filter(|&at| self.runs[at].is_earlier)
        });
        let module_of = |id| self.lookup(id)?.lookup.module.as_deref();
        let mut findings = Vec::from_iter(of_runs.into_iter().flat_map(|it| merge(it, module_of)));

        let waits = Vec::from_iter(self.runs.iter().map(|it| Wait::of(self.compiles_of(it))));
        for finding in &mut findings {
            let mut ids = Vec::from_iter(
                finding
                    .lookups
                    .iter()
                    .filter_map(|id| compile_of.get(id).copied()),
            );
            ids.extend(&finding.compiles);
            ids.sort_unstable();
            ids.dedup();
            finding.compiles = ids;
            if finding.lookups.is_empty() {
                finding.lookups = self
                    .compiles_about(finding)
                    .iter()
                    .flat_map(|it| it.lookups.clone())
                    .collect();
            }
            if let Some(run) = self.run_of(finding) {
                let mut compiles = self.compiles_about(finding);
                compiles.retain(|it| self.runs[run].compiles.contains(&(it.id.0 as usize)));
                // With `--twice`, the job's own lack of a cache cost nothing in this launch.
                waits[run].weigh(finding, &compiles, |it| {
                    let partner =
                        self.partners[it.id.0 as usize].map(|id| &self.compiles[id.0 as usize]);
                    let is_other = |other: &Compile| {
                        other.program.zip(it.program).is_some_and(|(a, b)| a != b)
                    };
                    partner.is_some_and(|it| !is_other(it))
                        && it.cache != CacheUse::Lent
                        && !self.runs[run].extent.has_ended_early()
                });
            }
        }
        let (earlier, mut findings): (Vec<_>, Vec<_>) = findings
            .into_iter()
            .partition(|it| self.is_of_earlier_run(it));
        self.add_history(&mut findings, earlier);
        cost::rank(&mut findings);
        self.findings = findings
            .into_iter()
            .map(|it| self.with_subject(it))
            .collect();
        self.add_growth();
        self.add_doubts();
    }

    /// The last of those that it concerns.
    pub(super) fn run_of(&self, finding: &Finding) -> Option<usize> {
        let compile = finding.compiles.iter().max().map(|id| {
            self.runs
                .partition_point(|it| it.compiles.end <= id.0 as usize)
        });
        let lookup = finding.lookups.iter().max().map(|id| {
            self.runs
                .partition_point(|it| it.lookups.end <= id.0 as usize)
        });
        compile.max(lookup).filter(|&at| at < self.runs.len())
    }

    fn compiles_about(&self, finding: &Finding) -> Vec<&Compile> {
        finding
            .compiles
            .iter()
            .map(|id| &self.compiles[id.0 as usize])
            .collect()
    }

    /// That only the first of the last two runs has a lookup is about the two.
    fn is_of_earlier_run(&self, finding: &Finding) -> bool {
        let Some(run) = self.run_of(finding).filter(|&at| self.runs[at].is_earlier) else {
            return false;
        };
        let is_before_last = self
            .runs
            .iter()
            .any(|it| it.follows == Some(run) && !it.is_earlier);
        let is_own_pair = self.runs[run].follows.is_some() && finding.severity != Severity::Warning;
        finding.scope != Scope::Comparison || !is_before_last || is_own_pair
    }

    /// Says what is fixed, and keeps as notes what else only an earlier run had.
    fn add_history(&self, findings: &mut Vec<Finding>, mut earlier: Vec<Finding>) {
        if let Some((last, previous)) = self
            .last_run()
            .and_then(|it| Some((it, self.before_any_change(it)?)))
        {
            let is_whole =
                self.losses[last.side as usize].is_empty() && !last.extent.has_ended_early();
            let runs = fixed::Runs {
                before: self.compiles_of(&self.runs[previous]),
                now: self.compiles_of(last),
                end: last.extent.end,
            };
            let is_previous = |it: &Finding| self.run_of(it) == Some(previous);
            let progress = if is_whole {
                fixed::detect(&runs, &mut earlier, is_previous, findings)
            } else {
                Vec::new()
            };
            let before = last
                .follows
                .map_or(&[][..], |at| self.compiles_of(&self.runs[at]));
            // One of several caches may have served, while another missed.
            let missed = findings.iter().filter(|it| {
                let has_cost = it.seconds.or(it.next_launch_seconds).is_some();
                it.scope != Scope::Recompiles && has_cost
                    || (it.scope, it.severity) == (Scope::Comparison, Severity::Cause)
            });
            let missed = HashSet::from_iter(missed.flat_map(|it| it.compiles.iter().copied()));
            let served =
                now_served::detect(before, runs.now, &missed).filter(|_| progress.is_empty());
            findings.splice(0..0, progress.into_iter().chain(served));
        }
        let mut known: HashSet<_> = findings
            .iter()
            .map(|it| (it.cause.id, it.functions.first().cloned()))
            .collect();
        earlier.retain(|old| {
            !findings
                .iter()
                .any(|it| it.cause.supersedes.contains(&old.cause))
        });
        earlier.sort_by_key(|it| it.severity);
        earlier.retain(|it| it.severity != Severity::Note || it.scope == Scope::Comparison);
        for finding in earlier.into_iter().filter(|it| {
            it.scope == Scope::Comparison
                || known.insert((it.cause.id, it.functions.first().cloned()))
        }) {
            let lead = if finding.scope == Scope::Comparison {
                ""
            } else {
                "In an earlier run: "
            };
            findings.push(Finding {
                summary: format!("{lead}{}", finding.summary),
                severity: Severity::Note,
                scope: Scope::EarlierRun,
                seconds: None,
                next_launch_seconds: None,
                ..finding
            });
        }
    }

    /// The launch before, or before both of a `--twice`.
    fn before_any_change(&self, last: &PlacedRun) -> Option<usize> {
        let first = last.follows?;
        let cache = &last.extent.stand_in_cache;
        let is_twice = cache.is_some() && self.runs[first].extent.stand_in_cache == *cache;
        self.runs[first]
            .follows
            .filter(|_| is_twice)
            .or(Some(first))
    }

    /// Says which ranks a difference between two runs concerns, or which of several runs has a cause.
    fn with_subject(&self, finding: Finding) -> Finding {
        let lookups = Vec::from_iter(
            finding
                .lookups
                .iter()
                .map(|id| &self.lookups[id.0 as usize].lookup),
        );
        let Some(run) = self.run_of(&finding).map(|at| &self.runs[at]) else {
            return finding;
        };
        let ranks = distinct(lookups.iter().filter_map(|it| it.rank)).count();
        let all_ranks = || {
            distinct(
                self.lookups[run.lookups.clone()]
                    .iter()
                    .map(|it| it.lookup.rank),
            )
            .count()
        };
        let is_one_of_many = || {
            self.runs
                .iter()
                .filter(|it| it.kind == RunKind::Launch && !it.is_earlier)
                .count()
                > 1
        };
        match finding.scope {
            Scope::Comparison if ranks > 0 && ranks < all_ranks() => {
                finding.place("only on", ranks_of(&lookups))
            }
            Scope::EarlierRun => finding.subject("in", &*run.name),
            _ if finding.severity == Severity::Cause && is_one_of_many() => {
                finding.subject("in", &*run.name)
            }
            _ => finding,
        }
    }

    /// They come first, unless a cause was found that holds regardless.
    fn add_doubts(&mut self) {
        let has_answer = self.verdict.is_some() || !self.runs.is_empty();
        let incomplete =
            evidence_incomplete::detect(self.losses.iter().flatten()).filter(|_| has_answer);
        let ended = self
            .last_run()
            .and_then(|it| job_ended_early::detect(&it.extent, self.compiles_of(it)));
        let place = match self.verdict {
            Some(Verdict::CannotTell) if incomplete.is_some() => 0,
            _ => self
                .findings
                .partition_point(|it| it.severity == Severity::Cause),
        };
        self.findings
            .splice(place..place, incomplete.into_iter().chain(ended));
    }
}
