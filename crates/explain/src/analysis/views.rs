//! An analysis as a report.

use whymiss_model::{Compile, Finding, Inspected};
use whymiss_report::{
    self as report, Edit, Entry, Exhibit, FORMAT, Headline, Lookup, Report, Section, Verdict,
};

use super::{Analysis, PlacedRun, headline};
use crate::causes::cannot_predict;
use crate::compare::{Pair, compare};
use crate::cost;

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
        let runs = self.runs.iter();
        runs.flat_map(|run| self.compiles_of(run).iter().map(|it| self.listed(run, it)))
    }

    pub(super) fn listed(&self, run: &PlacedRun, compile: &Compile) -> report::Compile {
        let differences = compile.repeats().map(|id| compile.differences(&self[id]));
        let changes = differences.iter().flatten().map(|it| it.to_report());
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
            changes: changes.collect(),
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
            phases: it.about().phases.map(Into::into),
        };
        let of_run = |run: &PlacedRun| cost::functions(&run.name, self.compiles_of(run));
        let mut functions = Vec::from_iter(self.runs.iter().flat_map(of_run));
        cost::sort_by_cost(&mut functions);
        let was_given_two_sides = self.files.iter().any(|it| it.side != self.files[0].side);
        let unknown = was_given_two_sides.then_some(Verdict::CannotTell);
        Report {
            format: FORMAT,
            verdict: self.verdict.or(unknown),
            headline: self.headline(),
            runs: self.runs.iter().map(run).collect(),
            compiles: Vec::new(),
            lookups: Vec::new(),
            pairs: match self.pairs.as_slice() {
                [only] => vec![to_report(only, reported(&only.findings))],
                many => many.iter().map(in_brief).collect(),
            },
            findings: reported(&self.findings),
            functions,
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
        let merged = self.merge(findings);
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

    pub fn exhibit(&self, title: &str) -> Option<Vec<Section>> {
        let exhibit = self.exhibits.iter().find(|e| e.title == title)?;
        Some((exhibit.sections)())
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
        let mut finding = it.cause.finding(&it.summary).severity(it.severity);
        finding.scope = it.scope;
        finding.advice("See the report's findings.").to_report()
    };
    let listed = pair.findings.iter().filter(|it| !it.is_note());
    to_report(pair, listed.map(brief).collect())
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
