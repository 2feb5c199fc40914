//! Decides which runs are compared, and pairs their compiles and their lookups.

use std::collections::{HashMap, HashSet, VecDeque};

use whymiss_model::{CacheUse, Compile, Extent, Finding, Program, RunKind};
use whymiss_report::{Outcome, Scope, Severity, Side, Verdict};

use super::{Analysis, PlacedRun};
use crate::causes::{order_unknown, same_key_not_found, several_runs_in_one_file};
use crate::compare::{Compared, RunComparison, compare_runs};
use crate::verdict;

impl Analysis {
    /// Launches are compared with launches. A cache folder takes part only if its side has none.
    /// `copy` says so if both sides are one log.
    pub(super) fn compare_sides(&mut self, copy: Option<Finding>) {
        let [a, b] = [Side::A, Side::B].map(|side| {
            let mut places =
                Vec::from_iter((0..self.runs.len()).filter(|&at| self.runs[at].side == side));
            if places
                .iter()
                .any(|&at| self.runs[at].kind == RunKind::Launch)
            {
                places.retain(|&at| self.runs[at].kind == RunKind::Launch);
            }
            places
        });
        let mut outcome = self.compare(&a, &b);
        for pair in outcome.pairs.iter_mut().filter(|_| copy.is_some()) {
            pair.findings
                .retain(|it| *it.cause != same_key_not_found::CAUSE);
        }
        self.verdict = Some(outcome.verdict);
        self.pairs = outcome.pairs;
        self.findings
            .extend(copy.into_iter().chain(outcome.findings));
    }

    /// Compares each launch with the one before it, if they seem to be of one program.
    pub(super) fn compare_reruns(&mut self, is_ordered: bool) {
        let launches = Vec::from_iter(
            (0..self.runs.len()).filter(|&at| self.runs[at].kind == RunKind::Launch),
        );
        let mut verdicts = Vec::new();
        for (&a, &b) in launches.iter().zip(launches.iter().skip(1)) {
            let (earlier, later) = (&self.runs[a], &self.runs[b]);
            // Many folders of one lookup each are a collection, and not a job run again and again.
            let lookups = &self.lookups[later.lookups.clone()];
            let was_run = !later.compiles.is_empty()
                || lookups
                    .iter()
                    .any(|it| it.lookup.outcome != Outcome::Unknown);
            let is_rerun = (launches.len() == 2 || was_run)
                && !self.names(earlier).is_disjoint(&self.names(later));
            let is_idle = later.compiles.is_empty() && lookups.is_empty();
            if !is_rerun
                && earlier.origin != later.origin
                && !(later.extent.is_captured && earlier.extent.is_captured && is_idle)
            {
                continue;
            }
            if earlier.extent.stand_in_cache != later.extent.stand_in_cache {
                (self.runs[a].is_earlier, self.runs[b].follows) = (true, Some(a));
                continue;
            }
            let names = [earlier.name.clone(), later.name.clone()];
            let mut outcome = self.compare(&[a], &[b]);
            let of_pairs = outcome.pairs.iter_mut().map(|pair| &mut pair.findings);
            for findings in of_pairs
                .chain([&mut outcome.findings])
                .filter(|_| launches.last() != Some(&b))
            {
                *findings = findings
                    .drain(..)
                    .map(|it| it.between([&names[0], &names[1]]))
                    .collect();
            }
            verdicts.push(outcome.verdict);
            self.pairs.extend(outcome.pairs);
            self.findings.extend(outcome.findings);
        }
        self.verdict = (!verdicts.is_empty()).then(|| verdict::overall(verdicts));
        let runs = launches.iter().map(|&at| &self.runs[at]);
        self.findings
            .extend(several_runs_in_one_file::detect(runs.map(|it| &*it.origin)));
        let mut findings = self.pairs.iter().flat_map(|pair| &pair.findings);
        if !is_ordered && findings.any(|it| it.severity == Severity::Cause) {
            self.findings
                .push(order_unknown::finding(&self.runs[launches[0]].name));
        }
    }

    /// Of its functions and modules.
    fn names(&self, run: &PlacedRun) -> HashSet<(&str, Option<&str>)> {
        let modules = self.lookups[run.lookups.clone()]
            .iter()
            .map(|it| it.lookup.module.as_deref());
        let functions = self
            .compiles_of(run)
            .iter()
            .map(|it| Some(&*it.function.name));
        modules
            .chain(functions)
            .map(|it| (run.framework.about().id, it))
            .collect()
    }

    fn compare(&mut self, a: &[usize], b: &[usize]) -> RunComparison {
        let mut outcome = compare_runs(&self.compared(a), &self.compared(b));
        if outcome.pairs.is_empty()
            && [a, b]
                .iter()
                .any(|it| it.iter().all(|&at| self.has_no_keys(&self.runs[at])))
        {
            outcome.findings.clear();
        }
        a.iter()
            .for_each(|&at| self.runs[at].is_earlier = self.runs[at].kind == RunKind::Launch);
        for &later in b {
            let framework = self.runs[later].framework;
            let is_alike =
                |&&at: &&usize| self.runs[at].framework.about().id == framework.about().id;
            let Some(&earlier) = a.iter().rfind(is_alike) else {
                continue;
            };
            self.runs[later].follows = Some(earlier);
            let pairs = pair_compiles(
                self.compiles_of(&self.runs[earlier]),
                self.compiles_of(&self.runs[later]),
            );
            let keyless = pairs.iter().filter(|it| {
                it.iter().any(|it| it.lookups.is_empty())
                    && !it[1].is_served()
                    && !it[1].is_operation()
            });
            let changed = Vec::from_iter(keyless.filter_map(|[a, b]| {
                Some(
                    framework
                        .compare_calls([a.signature.as_ref()?, b.signature.as_ref()?])?
                        .of_compiles([*b]),
                )
            }));
            if !changed.is_empty() && outcome.pairs.is_empty() {
                outcome.findings.clear();
            }
            if !changed.is_empty() {
                outcome.verdict = Verdict::Different;
            }
            outcome.findings.extend(changed);
            let ids = Vec::from_iter(pairs.iter().map(|it| it.map(|it| it.id)));
            ids.into_iter()
                .for_each(|[a, b]| self.partners[b.0 as usize] = Some(a));
        }
        let of_pairs = outcome.pairs.iter_mut().flat_map(|it| &mut it.findings);
        let is_twice = whymiss_model::agreed(
            a.iter()
                .chain(b)
                .map(|&at| self.runs[at].extent.stand_in_cache.as_ref()),
        )
        .flatten()
        .is_some();
        for finding in of_pairs.chain(&mut outcome.findings) {
            finding.scope = Scope::Comparison;
            finding
                .remedy
                .steps
                .retain(|it| !is_twice || *it != whymiss_model::Step::IfEdited);
        }
        outcome
    }

    /// Whether it is known to have made none, so that no other evidence would show them.
    pub(super) fn has_no_keys(&self, run: &PlacedRun) -> bool {
        let compiles = self.compiles_of(run);
        run.lookups.is_empty()
            && !compiles.is_empty()
            && compiles
                .iter()
                .all(|it| matches!(it.cache, CacheUse::Absent | CacheUse::Declined))
    }

    fn compared(&self, places: &[usize]) -> Compared<'_> {
        let runs = || places.iter().map(|&at| &self.runs[at]);
        Compared {
            lookups: runs()
                .flat_map(|run| &self.lookups[run.lookups.clone()])
                .collect(),
            is_whole: runs()
                .all(|it| self.losses[it.side as usize].is_empty() && !it.extent.has_ended_early()),
            extent: match places {
                &[only] => self.runs[only].extent.clone(),
                _ => Extent::default(),
            },
        }
    }
}

/// Within each function and rank: by program, then by the types of the arguments, then in order.
fn pair_compiles<'a>(a: &'a [Compile], b: &'a [Compile]) -> Vec<[&'a Compile; 2]> {
    let features: [fn(&Compile) -> Option<u64>; 3] = [
        |it| it.program,
        |it| Some(Program::outline_of(it.signature.as_ref()?.arrays())),
        |_| Some(0),
    ];
    let (mut left, mut pairs) = ([a, b].map(Vec::from_iter), Vec::new());
    for feature in features {
        let key = |it: &'a Compile| Some((it.rank.unwrap_or(0), &it.function.name, feature(it)?));
        let mut waiting: HashMap<_, VecDeque<&Compile>> = HashMap::new();
        left[0]
            .iter()
            .for_each(|&it| waiting.entry(key(it)).or_default().push_back(it));
        left[1].retain(|&later| {
            let earlier = waiting
                .get_mut(&key(later))
                .filter(|_| key(later).is_some())
                .and_then(VecDeque::pop_front);
            pairs.extend(earlier.map(|earlier| [earlier, later]));
            earlier.is_none()
        });
        left[0] = waiting.into_values().flatten().collect();
        left[0].sort_by_key(|it| it.id);
    }
    pairs
}
