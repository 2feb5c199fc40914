//! An analysis as the plain data that front ends show.

use std::collections::HashMap;

use whymiss_model::{Compile, Finding, Inspected};
use whymiss_report::{
    self as report, Comparison, Edit, Entry, Exhibit, FORMAT, Function, Group, Headline, Lookup,
    LookupId, LookupRow, Overview, Report, Section, Severity, Subject, Timeline,
};

use super::{Analysis, PlacedRun, headline};
use crate::causes::cannot_predict;
use crate::compare::{Pair, compare};
use crate::merge::merge;
use crate::{cost, timeline};

const MAX_TIMELINES: usize = 4;

impl Analysis {
    pub fn report(&self) -> Report {
        Report {
            lookups: self.lookups.iter().map(|it| it.lookup.clone()).collect(),
            ..self.report_without_lookups()
        }
    }

    pub fn into_report(self) -> Report {
        let report = self.report_without_lookups();
        let lookups = self.lookups.into_iter().map(|it| it.lookup).collect();
        Report { lookups, ..report }
    }

    /// A large run's list of compiles is as large again, so only the JSON has it.
    pub fn listed_compiles(&self) -> impl Iterator<Item = report::Compile> {
        self.runs
            .iter()
            .flat_map(|run| self.compiles_of(run).iter().map(|it| self.listed(run, it)))
    }

    fn listed(&self, run: &PlacedRun, compile: &Compile) -> report::Compile {
        let repeated = compile.repeats().map(|id| &self.compiles[id.0 as usize]);
        report::Compile {
            id: compile.id,
            run: run.name.clone(),
            rank: compile.rank,
            function: compile.function.name.clone(),
            called_at: compile.called_at.clone(),
            start: compile.start,
            phases: compile.phases,
            result: compile.result,
            lookups: compile.lookups.clone(),
            repeats: compile.repeats(),
            changes: repeated
                .into_iter()
                .flat_map(|it| compile.differences(it))
                .map(|it| it.to_report())
                .collect(),
            partner: self.partners[compile.id.0 as usize],
        }
    }

    fn report_without_lookups(&self) -> Report {
        let exhibit = |it: &whymiss_model::Exhibit| Exhibit {
            title: it.title.clone(),
            sections: (it.sections)(),
        };
        let run = |it: &PlacedRun| report::Run {
            name: it.name.to_string(),
            end: it.extent.end,
            wall_seconds: it.extent.wall_seconds,
            phases: it.framework.about().phases.map(Into::into),
        };
        Report {
            format: FORMAT,
            verdict: self.verdict.or_else(|| {
                self.was_given_two_sides()
                    .then_some(whymiss_report::Verdict::CannotTell)
            }),
            headline: self.headline(),
            runs: self.runs.iter().map(run).collect(),
            compiles: Vec::new(),
            lookups: Vec::new(),
            pairs: match self.pairs.as_slice() {
                [only] => vec![to_report(only, reported(&only.findings))],
                many => many.iter().map(in_brief).collect(),
            },
            findings: reported(&self.findings),
            functions: self.functions(),
            before_and_after: self.before_and_after(),
            problems: self.problems.clone(),
            files: self.files.clone(),
            exhibits: self.exhibits.iter().map(exhibit).collect(),
        }
    }

    /// Each lookup is replaced by its rerun, and the findings say how the two differ.
    pub fn report_if(&self, edits: &[Edit]) -> Report {
        let mut report = self.report_without_lookups();
        let (mut findings, mut reruns) = (Vec::new(), Vec::new());
        for original in &self.lookups {
            let mut rerun = original.predict(edits).unwrap_or_else(|problem| {
                let rerun = without_digests(original, cannot_predict::of_refusal(&problem));
                if !report.problems.contains(&problem) {
                    report.problems.push(problem);
                }
                rerun
            });
            rerun.lookup.id = original.lookup.id;
            rerun.lookup.run.clone_from(&original.lookup.run);
            findings.extend(compare(original, &rerun).findings);
            findings.extend(rerun.own_findings());
            reruns.push(rerun);
        }
        let merged = merge(findings, |id| self.lookup(id)?.lookup.module.as_deref());
        let text = headline::without_compiles(&reruns, &merged);
        report.headline = Headline {
            of_last_run: text.clone(),
            text,
            says_all: false,
        };
        report.findings = reported(&merged);
        report.lookups = reruns.into_iter().map(|it| it.lookup).collect();
        report.pairs.clear();
        report.functions.clear();
        report.before_and_after = None;
        report.verdict = None;
        report
    }

    pub fn overview(&self) -> Overview {
        Overview {
            verdict: self.verdict,
            files: self.files.clone(),
            problems: whymiss_report::fold_problems(&self.problems),
            findings: reported(&self.findings),
            wait: (!self.compiles.is_empty()).then(|| self.headline().of_last_run),
            timelines: self.timelines(),
            before_and_after: self.before_and_after(),
            groups: self.groups(),
            exhibits: self.exhibits.iter().map(|e| e.title.clone()).collect(),
        }
    }

    fn was_given_two_sides(&self) -> bool {
        self.files.iter().any(|it| it.side != self.files[0].side)
    }

    fn functions(&self) -> Vec<Function> {
        let mut all: Vec<_> = self
            .runs
            .iter()
            .flat_map(|run| cost::functions(&run.name, self.compiles_of(run)))
            .collect();
        cost::sort_by_cost(&mut all);
        all
    }

    /// One for each of the last few runs whose compiles are timed.
    pub fn timelines(&self) -> Vec<Timeline> {
        let timeline =
            |run: &PlacedRun| timeline::of(&run.name, self.compiles_of(run), run.framework.about());
        self.timed_runs().map(timeline).collect()
    }

    /// By the place of its timeline, and its own place in that run.
    pub fn compile(&self, timeline: usize, index: usize) -> Option<report::OpenCompile> {
        let run = self.timed_runs().nth(timeline)?;
        let compiles = self.compiles_of(run);
        Some(timeline::open(
            compiles,
            index,
            self.listed(run, compiles.get(index)?),
            run.framework.about(),
        ))
    }

    fn timed_runs(&self) -> impl Iterator<Item = &PlacedRun> {
        let is_timed = |run: &&PlacedRun| self.compiles_of(run).iter().any(|it| it.seconds() > 0.0);
        let count = self.runs.iter().filter(is_timed).count();
        self.runs
            .iter()
            .filter(is_timed)
            .skip(count.saturating_sub(MAX_TIMELINES))
    }

    pub fn exhibit(&self, title: &str) -> Option<Vec<Section>> {
        let exhibit = self.exhibits.iter().find(|e| e.title == title)?;
        Some((exhibit.sections)())
    }

    pub fn comparison(&self, a: &Inspected, b: Option<&Inspected>) -> Comparison {
        let pair = b.map(|b| {
            let ids = (a.lookup.id, b.lookup.id);
            let known = self.pairs.iter().find(|pair| (pair.a, pair.b) == ids);
            known.cloned().unwrap_or_else(|| compare(a, b))
        });
        let mut findings = pair.as_ref().map_or_else(Vec::new, |p| p.findings.clone());
        let latest = b.unwrap_or(a);
        findings.extend(latest.own_findings());
        let shared = self.findings.iter().filter(|finding| {
            finding.lookups.binary_search(&latest.lookup.id).is_ok()
                && !findings.iter().any(|known| known.cause == finding.cause)
        });
        findings.extend(shared.cloned().collect::<Vec<_>>());
        Comparison {
            a: a.lookup.clone(),
            b: b.map(|b| b.lookup.clone()),
            verdict: pair.as_ref().map(|pair| pair.verdict),
            differing: pair.map(|pair| pair.differing).unwrap_or_default(),
            findings: reported(&merge(findings, |_| None)),
        }
    }

    /// Every subject under the worst finding about it.
    fn groups(&self) -> Vec<Group> {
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
        for subject in self.subjects() {
            let id = subject.b.unwrap_or(subject.a);
            let index = worst.get(&id).copied().unwrap_or(self.findings.len());
            groups[index].rows.extend(self.row(subject));
        }
        groups.retain(|group| !group.rows.is_empty());
        groups
    }

    fn subjects(&self) -> Vec<Subject> {
        let mut is_paired = vec![false; self.lookups.len()];
        let mut subjects = Vec::new();
        for pair in &self.pairs {
            is_paired[pair.a.0 as usize] = true;
            is_paired[pair.b.0 as usize] = true;
            let (a, b) = (pair.a, Some(pair.b));
            subjects.push(Subject { a, b });
        }
        let ids = self.lookups.iter().map(|inspected| inspected.lookup.id);
        let alone = ids.filter(|id| !is_paired[id.0 as usize]);
        subjects.extend(alone.map(|a| Subject { a, b: None }));
        subjects
    }

    fn row(&self, subject: Subject) -> Option<LookupRow> {
        let lookup = &self.lookup(subject.b.unwrap_or(subject.a))?.lookup;
        Some(LookupRow {
            subject,
            module: lookup.module.clone(),
            rank: lookup.rank,
            short_key: lookup.short_key(),
            outcome: lookup.outcome,
        })
    }
}

fn reported(findings: &[Finding]) -> Vec<report::Finding> {
    findings.iter().map(Finding::to_report).collect()
}

fn to_report(pair: &Pair, findings: Vec<report::Finding>) -> report::Pair {
    report::Pair {
        a: pair.a,
        b: pair.b,
        verdict: pair.verdict,
        differing: pair.differing.clone(),
        findings,
    }
}

/// Among many pairs, each names its causes and leaves the rest to the report's own findings.
fn in_brief(pair: &Pair) -> report::Pair {
    let brief = |it: &Finding| {
        let finding = it.cause.finding(&it.summary).severity(it.severity);
        finding.advice("See the report's findings.").to_report()
    };
    let is_listed = |it: &&Finding| it.severity != Severity::Note;
    to_report(
        pair,
        pair.findings.iter().filter(is_listed).map(brief).collect(),
    )
}

/// Stands in for a rerun that cannot be predicted.
fn without_digests(original: &Inspected, why: Finding) -> Inspected {
    let unknown = |entry: &Entry| Entry {
        name: entry.name.clone(),
        ..Entry::default()
    };
    let lookup = Lookup {
        framework: original.lookup.framework.clone(),
        framework_name: original.lookup.framework_name.clone(),
        release: original.lookup.release.clone(),
        module: original.lookup.module.clone(),
        rank: original.lookup.rank,
        entries: original.lookup.entries.iter().map(unknown).collect(),
        ..Lookup::default()
    };
    Inspected {
        framework: original.framework,
        lookup,
        program: Default::default(),
        findings: vec![why],
        detail: original.detail.clone(),
    }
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
