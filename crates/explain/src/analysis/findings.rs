//! Gathers the findings of every run. The answer is about the later run: what only an earlier one had
//! is a note.

use std::collections::{HashMap, HashSet};

use itertools::{Itertools, chain};
use whymiss_model::{CacheUse, Compile, Finding, Inspected, grouped};
use whymiss_report::{CompileId, LookupId, Scope, Severity, Verdict};

use super::{Analysis, PlacedRun};
use crate::causes::{evidence_incomplete, fixed, job_ended_early, now_served};
use crate::cost::{self, Wait};
use crate::merge::merge;
use crate::ranks::compiles::ranks_of;

impl Analysis {
    pub(super) fn gather_findings(&mut self) {
        let mut compile_of: HashMap<LookupId, CompileId> = HashMap::new();
        let mut without_cache = HashSet::<LookupId>::new();
        for it in &self.compiles {
            compile_of.extend(it.lookups.iter().map(|&id| (id, it.id)));
            without_cache.extend(it.lookups.iter().filter(|_| it.cache == CacheUse::Absent));
        }
        // A change of key costs nothing where there was no cache to hit.
        for pair in &mut self.pairs {
            if without_cache.contains(&pair.a) || without_cache.contains(&pair.b) {
                let findings = pair.findings.iter_mut();
                findings.for_each(|it| it.severity = Severity::Note);
            }
        }
        let others = std::mem::take(&mut self.findings);
        let of_pairs = self.pairs.iter().flat_map(|pair| pair.findings.clone());
        let of_lookups = self.lookups.iter().flat_map(Inspected::own_findings);
        let of_runs = grouped(chain!(of_pairs, of_lookups, others), |it| {
            self.earlier_run_of(it)
        });
        let mut findings = Vec::from_iter(of_runs.into_iter().flat_map(|it| self.merge(it)));

        let waits = Vec::from_iter(self.runs.iter().map(|it| Wait::of(self.compiles_of(it))));
        for finding in &mut findings {
            let ids = finding.lookups.iter().filter_map(|id| compile_of.get(id));
            let ids = ids.chain(&finding.compiles).copied();
            finding.compiles = ids.sorted().dedup().collect();
            self.add_lookups(finding);
            if let Some(at) = self.run_of(finding) {
                let (run, ids) = (&self.runs[at], finding.compiles.iter());
                let own = ids.filter(|id| run.compiles.contains(&(id.0 as usize)));
                let compiles = own.map(|&id| &self[id]).collect_vec();
                let is_rerun = |it: &Compile| !run.extent.has_ended_early() && self.is_rerun(it);
                waits[at].weigh(finding, &compiles, is_rerun);
            }
        }
        let earlier = findings.extract_if(.., |it| self.is_of_earlier_run(it));
        let mut earlier = earlier.collect_vec();
        self.add_progress(&mut findings, &mut earlier);
        add_history(&mut findings, earlier);
        cost::rank(&mut findings);
        self.findings = Vec::from_iter(findings.into_iter().map(|it| self.with_subject(it)));
        self.add_growth();
        self.add_doubts();
    }

    pub(super) fn merge(&self, findings: Vec<Finding>) -> Vec<Finding> {
        merge(findings, &|id| self.lookup(id)?.lookup.module.as_deref())
    }

    /// Those of its compiles, unless it names its own.
    pub(super) fn add_lookups(&self, finding: &mut Finding) {
        if finding.lookups.is_empty() {
            let of_compiles = finding.compiles.iter().flat_map(|&id| &self[id].lookups);
            finding.lookups = of_compiles.copied().collect();
        }
    }

    /// With `--twice`, the job's own lack of a cache cost nothing in this launch.
    fn is_rerun(&self, compile: &Compile) -> bool {
        let is_alike = |id: CompileId| chain(self[id].program, compile.program).all_equal();
        compile.cache != CacheUse::Lent
            && self.partners[compile.id.0 as usize].is_some_and(is_alike)
    }

    /// The last of those that it concerns.
    pub(super) fn run_of(&self, finding: &Finding) -> Option<usize> {
        let compile = finding.compiles.iter().max().map(|id| id.0 as usize);
        let lookup = finding.lookups.iter().max().map(|id| id.0 as usize);
        let is_before =
            |it: &PlacedRun| Some(it.compiles.end) <= compile || Some(it.lookups.end) <= lookup;
        let place = self.runs.partition_point(is_before);
        (compile.or(lookup).is_some() && place < self.runs.len()).then_some(place)
    }

    fn earlier_run_of(&self, finding: &Finding) -> Option<usize> {
        self.run_of(finding).filter(|&at| self.runs[at].is_earlier)
    }

    /// That only the first of the last two runs has a lookup is about the two.
    fn is_of_earlier_run(&self, finding: &Finding) -> bool {
        let Some(run) = self.earlier_run_of(finding) else {
            return false;
        };
        let mut last = self.runs.iter().filter(|it| !it.is_earlier);
        let is_before_last = last.any(|it| it.follows == Some(run));
        let is_own_pair = self.runs[run].follows.is_some() && finding.severity != Severity::Warning;
        finding.scope != Scope::Comparison || !is_before_last || is_own_pair
    }

    /// Says what is fixed, or else what the cache now serves.
    fn add_progress(&self, findings: &mut Vec<Finding>, earlier: &mut Vec<Finding>) -> Option<()> {
        let [before, last] = self.last_two_runs()?;
        // What was fixed was so before both launches of a `--twice`.
        let cache = &last.extent.stand_in_cache;
        let is_twice = cache.is_some() && before.extent.stand_in_cache == *cache;
        let previous = before.follows.filter(|_| is_twice).or(last.follows)?;
        let runs = fixed::Runs {
            before: self.compiles_of(&self.runs[previous]),
            now: self.compiles_of(last),
            end: last.extent.end,
        };
        let is_previous = |it: &Finding| self.run_of(it) == Some(previous);
        let mut progress = match self.is_whole(last) {
            true => fixed::detect(&runs, earlier, is_previous, findings),
            false => Vec::new(),
        };
        if progress.is_empty() {
            progress.extend(now_served::detect(
                self.compiles_of(before),
                runs.now,
                findings,
            ));
        }
        findings.splice(0..0, progress);
        Some(())
    }

    /// Says which ranks a difference between two runs concerns, or which of several runs has a cause.
    fn with_subject(&self, finding: Finding) -> Finding {
        let Some(run) = self.run_of(&finding).map(|at| &self.runs[at]) else {
            return finding;
        };
        let lookups = finding.lookups.iter().filter_map(|&id| self.lookup(id));
        let lookups = lookups.map(|it| &it.lookup).collect_vec();
        let ranks = lookups.iter().filter_map(|it| it.rank).unique().count();
        let all_ranks = self.lookups_of(run).iter().map(|it| it.lookup.rank);
        let is_one_of_many = || self.launches().filter(|it| !it.is_earlier).count() > 1;
        if finding.scope == Scope::Comparison && ranks > 0 && ranks < all_ranks.unique().count() {
            finding.place("only on", ranks_of(&lookups))
        } else if finding.scope == Scope::EarlierRun || (finding.is_cause() && is_one_of_many()) {
            finding.subject("in", &*run.name)
        } else {
            finding
        }
    }

    /// They come first, unless a cause was found that holds regardless.
    fn add_doubts(&mut self) {
        let has_answer = self.verdict.is_some() || !self.runs.is_empty();
        let losses = self.losses.iter().flatten().filter(|_| has_answer);
        let incomplete = evidence_incomplete::detect(losses);
        let last = self.last_run();
        let ended = last.and_then(|it| job_ended_early::detect(&it.extent, self.compiles_of(it)));
        let place = match self.verdict {
            Some(Verdict::CannotTell) if incomplete.is_some() => 0,
            _ => self.findings.partition_point(Finding::is_cause),
        };
        self.findings.splice(place..place, chain(incomplete, ended));
    }
}

/// Keeps as notes what only an earlier run had.
fn add_history(findings: &mut Vec<Finding>, mut earlier: Vec<Finding>) {
    let kind = |it: &Finding| (it.cause.id, it.functions.first().cloned());
    let mut known: HashSet<_> = findings.iter().map(kind).collect();
    let superseded = Vec::from_iter(findings.iter().flat_map(|it| it.cause.supersedes));
    earlier.retain(|it| !superseded.contains(&&it.cause));
    earlier.sort_by_key(|it| it.severity);
    for mut finding in earlier {
        if finding.scope != Scope::Comparison {
            if finding.is_note() || !known.insert(kind(&finding)) {
                continue;
            }
            finding.summary.insert_str(0, "In an earlier run: ");
        }
        finding.make_note();
        (finding.scope, finding.next_launch_seconds) = (Scope::EarlierRun, None);
        findings.push(finding);
    }
}
