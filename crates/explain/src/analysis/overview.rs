//! An analysis in the parts that a page asks for, one at a time.

use std::collections::HashMap;

use whymiss_model::{Compile, Finding, Inspected};
use whymiss_report::{
    Comparison, CompileId, CompilePlace, Group, LookupId, LookupRow, OpenCompile, Overview,
    ProgramChange, Severity, Subject, Timeline,
};

use super::{Analysis, PlacedRun};
use crate::compare::{Pair, compare};
use crate::merge::merge;
use crate::timeline::Layout;

const MAX_TIMELINES: usize = 4;

impl Analysis {
    pub fn overview(&self) -> Overview {
        let (left_out, drawn) = self.timed_runs();
        let place = |id: &CompileId| {
            let id = id.0 as usize;
            let at = drawn.iter().position(|it| it.compiles.contains(&id))?;
            Some(CompilePlace(at, id - drawn[at].compiles.start))
        };
        let places = drawn.iter().flat_map(|it| self.compiles_of(it));
        let places = places.flat_map(|it| it.lookups.iter().map(|&id| (id, place(&it.id))));
        let findings = shown(&self.findings);
        let mut leading = findings.iter().take(1).flat_map(|it| &it.compiles);
        Overview {
            verdict: self.verdict,
            files: self.files.clone(),
            problems: whymiss_report::fold_problems(&self.problems),
            headline: self.cost_in_words(),
            timelines: self.timelines(),
            runs_left_out: left_out,
            leading_compile: leading.find_map(place),
            findings,
            before_and_after: self.before_and_after(),
            groups: self.groups(&places.collect()),
            exhibits: self.exhibits.iter().map(|e| e.title.clone()).collect(),
        }
    }

    /// One for each of the last few runs whose compiles are timed.
    pub fn timelines(&self) -> Vec<Timeline> {
        let timeline = |run: &PlacedRun| self.layout(run).timeline(&run.name);
        self.timed_runs().1.into_iter().map(timeline).collect()
    }

    pub fn compile(&self, CompilePlace(timeline, index): CompilePlace) -> Option<OpenCompile> {
        let run = *self.timed_runs().1.get(timeline)?;
        let compile = self.compiles_of(run).get(index)?;
        Some(OpenCompile {
            program: self.program_change(compile),
            ..self.layout(run).open(index, self.listed(run, compile))
        })
    }

    fn layout(&self, run: &PlacedRun) -> Layout<'_> {
        Layout::of(self.compiles_of(run), run.about())
    }

    fn program_change(&self, compile: &Compile) -> Option<ProgramChange> {
        // Of several caches, the first is the one that both consulted.
        let first = |it: &Compile| self.lookup(*it.lookups.first()?);
        let [a, b] = [first(&self[compile.earlier?.id])?, first(compile)?];
        let digests = a.program.digest.as_ref().zip(b.program.digest.as_ref());
        let differs = digests.map(|(a, b)| a != b);
        let findings = (differs == Some(true)).then(|| compare(a, b).findings);
        let cause = findings.into_iter().flatten().find(Finding::is_cause);
        let (a, b) = (a.lookup.id, Some(b.lookup.id));
        Some(ProgramChange {
            subject: Subject { a, b },
            differs,
            summary: cause.map(|it| it.summary),
        })
    }

    pub(super) fn is_timed(&self, run: &PlacedRun) -> bool {
        self.compiles_of(run).iter().any(|it| it.seconds() > 0.0)
    }

    /// How many are left out, and the others.
    fn timed_runs(&self) -> (usize, Vec<&PlacedRun>) {
        let mut runs = Vec::from_iter(self.runs.iter().filter(|it| self.is_timed(it)));
        let left_out = runs.len().saturating_sub(MAX_TIMELINES);
        (left_out, runs.split_off(left_out))
    }

    pub fn side_names(&self, lookups: [LookupId; 2]) -> [String; 2] {
        let sides = lookups.map(|id| {
            let mut runs = self.runs.iter();
            Some(runs.find(|it| it.lookups.contains(&(id.0 as usize)))?.side)
        });
        match sides[0] == sides[1] {
            true => ["earlier", "later"].map(Into::into),
            false => ["A", "B"].map(Into::into),
        }
    }

    pub fn comparison(
        &self,
        a: &Inspected,
        b: Option<&Inspected>,
        names: [String; 2],
    ) -> Comparison {
        let pair = b.map(|b| {
            let ids = (a.lookup.id, b.lookup.id);
            let known = self.pairs.iter().find(|pair| (pair.a, pair.b) == ids);
            known.cloned().unwrap_or_else(|| compare(a, b))
        });
        let latest = b.unwrap_or(a);
        let of_pair = pair.iter().flat_map(|it| it.findings.clone());
        let mut findings = Vec::from_iter(of_pair.chain(latest.own_findings()));
        if self.lookup(latest.lookup.id).is_some() {
            self.weigh_as_in_answer(&mut findings, latest.lookup.id);
        }
        Comparison {
            a: a.lookup.clone(),
            b: b.map(|b| b.lookup.clone()),
            names,
            verdict: pair.as_ref().map(|pair| pair.verdict),
            differing: pair.map(|pair| pair.differing).unwrap_or_default(),
            findings: shown(&merge(findings, &|_| None)),
        }
    }

    /// A finding has the severity that the answer gives it. One that the answer lacks is a note.
    fn weigh_as_in_answer(&self, findings: &mut Vec<Finding>, lookup: LookupId) {
        let is_about_it = |it: &&Finding| it.lookups.binary_search(&lookup).is_ok();
        let mut in_answer = Vec::from_iter(self.findings.iter().filter(is_about_it));
        for finding in findings.iter_mut() {
            let same = in_answer.iter().find(|it| it.cause == finding.cause);
            finding.severity = same.map_or(Severity::Note, |it| it.severity);
        }
        in_answer.retain(|it| findings.iter().all(|known| known.cause != it.cause));
        findings.extend(in_answer.into_iter().cloned());
    }

    /// Every subject under the worst finding about it.
    fn groups(&self, places: &HashMap<LookupId, Option<CompilePlace>>) -> Vec<Group> {
        let mut worst: HashMap<LookupId, usize> = HashMap::new();
        for (index, finding) in self.findings.iter().enumerate() {
            for &id in &finding.lookups {
                worst.entry(id).or_insert(index);
            }
        }
        let mut groups: Vec<Group> = self.findings.iter().map(empty_group).collect();
        groups.push(Group {
            title: "Nothing to report".into(),
            severity: None,
            rows: Vec::new(),
        });
        for (subject, _) in Pair::subjects(&self.pairs, self.lookups.len()) {
            let id = subject.b.unwrap_or(subject.a);
            let lookup = &self.lookups[id.0 as usize].lookup;
            let index = worst.get(&id).copied().unwrap_or(self.findings.len());
            groups[index].rows.push(LookupRow {
                subject,
                compiles: [Some(subject.a), subject.b].map(|id| *places.get(&id?)?),
                module: lookup.module.clone(),
                rank: lookup.rank,
                short_key: lookup.short_key(),
                outcome: lookup.outcome,
            });
        }
        groups.retain(|group| !group.rows.is_empty());
        groups
    }
}

fn shown(findings: &[Finding]) -> Vec<whymiss_report::Finding> {
    let shown = findings.iter().filter(|it| !it.is_in_headline);
    shown.map(Finding::to_report).collect()
}

fn empty_group(finding: &Finding) -> Group {
    let title = match finding.severity {
        Severity::Cause => finding.summary.clone(),
        _ => finding.cause.title.to_owned(),
    };
    Group {
        title,
        severity: Some(finding.severity),
        rows: Vec::new(),
    }
}
