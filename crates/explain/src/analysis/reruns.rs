//! Decides which runs are compared, and pairs their compiles and their lookups.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use whymiss_model::{Compile, Extent, Finding, Step, agreed, paths};
use whymiss_report::{Outcome, Scope, Side, Verdict};

use super::{Analysis, PlacedRun};
use crate::causes::{order_unknown, same_key_not_found, several_runs_in_one_file};
use crate::compare::{Compared, RunComparison, compare_runs};
use crate::{pairing, verdict};

impl Analysis {
    /// Launches are compared with launches. A cache folder takes part only if its side has none.
    /// `copy` says so if both sides are one log.
    pub(super) fn compare_sides(&mut self, copy: Option<Finding>) {
        let [a, b] = [Side::A, Side::B].map(|side| {
            let places = self.runs.iter().positions(|it| it.side == side);
            places.max_set_by_key(|&at| self.runs[at].is_launch())
        });
        let mut outcome = self.compare(&a, &b);
        for pair in outcome.pairs.iter_mut().filter(|_| copy.is_some()) {
            pair.findings
                .retain(|it| *it.cause != same_key_not_found::CAUSE);
        }
        self.verdict = Some(outcome.verdict);
        self.pairs = outcome.pairs;
        self.findings.extend(chain(copy, outcome.findings));
    }

    /// Compares each launch with the one before it, if they seem to be of one program.
    pub(super) fn compare_reruns(&mut self, is_ordered: bool) {
        let launches = Vec::from_iter(self.runs.iter().positions(PlacedRun::is_launch));
        let mut verdicts = Vec::new();
        for (&a, &b) in launches.iter().tuple_windows() {
            let (earlier, later) = (&self.runs[a], &self.runs[b]);
            if !self.is_one_program([earlier, later], launches.len()) {
                continue;
            }
            if earlier.extent.stand_in_cache != later.extent.stand_in_cache {
                (self.runs[a].is_earlier, self.runs[b].follows) = (true, Some(a));
                continue;
            }
            let [first, second] = [earlier, later].map(|it| it.name.clone());
            let mut outcome = self.compare(&[a], &[b]);
            for it in outcome
                .all_findings()
                .filter(|_| launches.last() != Some(&b))
            {
                *it = it.clone().between([&first, &second]);
            }
            verdicts.push(outcome.verdict);
            self.pairs.extend(outcome.pairs);
            self.findings.extend(outcome.findings);
        }
        self.verdict = (!verdicts.is_empty()).then(|| verdict::overall(verdicts));
        let split = several_runs_in_one_file::detect(self.launches().map(|it| &*it.origin));
        self.findings.extend(split);
        let mut findings = self.pairs.iter().flat_map(|pair| &pair.findings);
        if !is_ordered && findings.any(Finding::is_cause) {
            let first = &self.runs[launches[0]].name;
            self.findings.push(order_unknown::finding(first));
        }
    }

    fn is_one_program(&self, [earlier, later]: [&PlacedRun; 2], launches: usize) -> bool {
        // Many folders of one lookup each are a collection, and not a job run again and again.
        let mut outcomes = self.lookups_of(later).iter().map(|it| it.lookup.outcome);
        let was_run = !later.compiles.is_empty() || outcomes.any(|it| it != Outcome::Unknown);
        let is_idle = later.compiles.is_empty() && later.lookups.is_empty();
        earlier.origin == later.origin
            || (is_idle && earlier.extent.is_captured && later.extent.is_captured)
            || ((launches == 2 || was_run) && !self.names(earlier).is_disjoint(&self.names(later)))
    }

    /// Of its functions and modules.
    fn names(&self, run: &PlacedRun) -> HashSet<(&str, Option<&str>)> {
        let (lookups, compiles) = (self.lookups_of(run), self.compiles_of(run));
        let modules = lookups.iter().map(|it| it.lookup.module.as_deref());
        let names = modules.chain(compiles.iter().map(|it| Some(&*it.function.name)));
        names.map(|it| (run.about().id, it)).collect()
    }

    fn compare(&mut self, a: &[usize], b: &[usize]) -> RunComparison {
        let mut outcome = compare_runs(&self.compared(a), &self.compared(b));
        let has_no_keys = |side: &[usize]| side.iter().all(|&at| self.has_no_keys(&self.runs[at]));
        let is_keyless = has_no_keys(a) || has_no_keys(b);
        let changed = Vec::from_iter(b.iter().flat_map(|&it| self.follow(a, it)).flatten());
        if outcome.pairs.is_empty() && (is_keyless || !changed.is_empty()) {
            outcome.findings.clear();
        }
        if !changed.is_empty() {
            outcome.verdict = Verdict::Different;
        }
        outcome.findings.extend(changed);
        for &at in a {
            self.runs[at].is_earlier = self.runs[at].is_launch();
        }
        let caches = chain(a, b).map(|&at| &self.runs[at].extent.stand_in_cache);
        let is_twice = agreed(caches).is_some_and(Option::is_some);
        for Finding { scope, remedy, .. } in outcome.all_findings() {
            *scope = Scope::Comparison;
            remedy.steps.retain(|it| !is_twice || *it != Step::IfEdited);
        }
        outcome
    }

    /// Of several: the one whose file has the same name, else the most alike, else the last.
    fn counterpart(&self, earlier: &[usize], later: &PlacedRun) -> Option<usize> {
        let is_alike = |&at: &usize| self.runs[at].about().id == later.about().id;
        let name = paths::file_name(&later.origin);
        let has_name = |&at: &usize| paths::file_name(&self.runs[at].origin) == name;
        let named = earlier
            .iter()
            .copied()
            .filter(is_alike)
            .max_set_by_key(has_name);
        if let [only] = named[..] {
            return Some(only);
        }
        let own = pairing::calls(self.compiles_of(later));
        let calls = |at: usize| pairing::calls(self.compiles_of(&self.runs[at]));
        let shared = |&at: &usize| calls(at).intersection(&own).count();
        named.into_iter().max_by_key(shared)
    }

    /// Pairs a run's compiles with those of its counterpart. Gives the reasons why those that show
    /// no key cannot have the same.
    fn follow(&mut self, earlier: &[usize], later: usize) -> Option<Vec<Finding>> {
        let framework = self.runs[later].framework;
        let earlier = self.counterpart(earlier, &self.runs[later])?;
        self.runs[later].follows = Some(earlier);
        let sides = [earlier, later].map(|at| &self.compiles[self.runs[at].compiles.clone()]);
        let known = pairing::calls(sides[0]);
        let changed = pairing::of_compiles(sides)
            .into_iter()
            .filter_map(|[a, b]| {
                self.partners[b.id.0 as usize] = Some(a.id);
                let is_keyless = a.lookups.is_empty() || b.lookups.is_empty();
                let calls = [a.signature.as_deref()?, b.signature.as_deref()?];
                let is_new = !b.is_served() && !known.contains(&pairing::call(b));
                let calls = (is_keyless && is_new && !b.is_operation()).then_some(calls)?;
                Some(framework.compare_calls(calls)?.of_compiles([b]))
            });
        Some(changed.collect())
    }

    /// Whether it is known to have made none, so that no other evidence would show them.
    pub(super) fn has_no_keys(&self, run: &PlacedRun) -> bool {
        let compiles = self.compiles_of(run);
        run.lookups.is_empty() && !compiles.is_empty() && compiles.iter().all(Compile::is_uncached)
    }

    fn compared(&self, places: &[usize]) -> Compared<'_> {
        let runs = || places.iter().map(|&at| &self.runs[at]);
        Compared {
            lookups: runs().flat_map(|it| self.lookups_of(it)).collect(),
            is_whole: runs().all(|it| self.is_whole(it)),
            extent: match places {
                &[only] => self.runs[only].extent.clone(),
                _ => Extent::default(),
            },
        }
    }
}
