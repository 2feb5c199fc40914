//! The answer for passing on: findings, timelines and digests, masked as the reply is.

use std::collections::HashSet;

use whymiss_model::{distinct, words};
use whymiss_report::{
    Finding, Lookup, Outcome, Report, SharedAnswer, SharedBar, SharedDigests, SharedFinding,
    SharedLane, SharedTimeline, SharedTree, Source, Timeline, Verdict, fold_problems,
};

use crate::mask::{Masking, Masks};

/// Digests do not compress, and this many fit in a link.
const MAX_TREES: usize = 24;

pub fn shared_answer(report: &Report, timelines: &[Timeline]) -> SharedAnswer {
    let masks = Masks::of(report, Masking::Masked);
    let subjects = subjects(report);
    let left_out = subjects.len().saturating_sub(MAX_TREES);
    let problems = fold_problems(&report.problems).into_iter();
    let remarks =
        problems.map(|it| masks.apply(&format!("Could not use {}: {}", it.file, it.message)));
    let cut = (left_out > 0).then(|| format!("Left out: {}.", words::count(left_out, "more key")));
    SharedAnswer {
        headline: masks.apply(&report.headline.text),
        findings: report
            .findings
            .iter()
            .filter(|it| !it.is_in_headline)
            .map(|it| finding(it, &masks))
            .collect(),
        timelines: timelines.iter().map(|it| timeline(it, &masks)).collect(),
        trees: subjects
            .iter()
            .take(MAX_TREES)
            .map(|it| tree(it, &masks))
            .collect(),
        before_and_after: report
            .before_and_after
            .iter()
            .flat_map(|it| &it.rows)
            .map(|row| row.cells.iter().map(|it| masks.apply(it)).collect())
            .collect(),
        remarks: cut.into_iter().chain(remarks).collect(),
    }
}

fn finding(finding: &Finding, masks: &Masks) -> SharedFinding {
    let evidence = finding.evidence.iter().map(|it| {
        let place = it
            .at
            .as_ref()
            .map(|at| format!(" at {at}"))
            .unwrap_or_default();
        [it.label.clone(), it.values() + &place]
    });
    let consequences = finding
        .consequences
        .iter()
        .map(|it| ["as a result".into(), it.clone()]);
    SharedFinding {
        severity: finding.severity,
        summary: masks.apply(&finding.summary),
        cost: finding.cost(),
        evidence: evidence
            .chain(consequences)
            .map(|it| it.map(|text| masks.apply(&text)))
            .collect(),
        advice: masks.apply(&finding.advice),
        command: finding.command.as_ref().map(|it| masks.apply(it)),
    }
}

fn timeline(timeline: &Timeline, masks: &Masks) -> SharedTimeline {
    let rounded = |seconds: f64| (seconds * 1e3).round() / 1e3;
    let lanes = timeline.lanes.iter().map(|lane| {
        let bars = lane.bars.iter().map(|bar| SharedBar {
            start: rounded(bar.start),
            end: rounded(bar.end),
            is_recompile: bar.is_repeat,
            label: masks.apply(&bar.label),
        });
        SharedLane {
            name: masks.apply(&lane.name),
            summary: lane.summary.clone(),
            bars: bars.collect(),
        }
    });
    SharedTimeline {
        run: masks.apply(&timeline.run),
        whose: timeline.whose.clone(),
        length: timeline.length,
        lanes: lanes.collect(),
    }
}

/// A lookup or a pair, with the entries that differ.
struct Subject<'a> {
    sides: Vec<&'a Lookup>,
    differing: &'a [String],
    verdict: Option<Verdict>,
}

/// Those that the first finding is about come first.
fn subjects(report: &Report) -> Vec<Subject<'_>> {
    let paired: HashSet<_> = report.pairs.iter().flat_map(|it| [it.a, it.b]).collect();
    let pairs = report.pairs.iter().map(|pair| Subject {
        sides: [pair.a, pair.b]
            .map(|id| &report.lookups[id.0 as usize])
            .to_vec(),
        differing: &pair.differing,
        verdict: Some(pair.verdict),
    });
    let alone = report.lookups.iter().filter(|it| !paired.contains(&it.id));
    let alone = alone.map(|it| Subject {
        sides: vec![it],
        differing: &[],
        verdict: None,
    });
    let mut all: Vec<_> = pairs
        .chain(alone)
        .filter(|it| it.sides.iter().any(|it| it.has_tree()))
        .collect();
    let leading = report.findings.first().map_or(&[][..], |it| &it.lookups);
    all.sort_by_key(|it| {
        it.sides
            .iter()
            .all(|side| leading.binary_search(&side.id).is_err())
    });
    all
}

fn tree(subject: &Subject, masks: &Masks) -> SharedTree {
    let row = |name: &str, differs, digest: &dyn Fn(&Lookup) -> Option<(String, Source)>| {
        let sides = subject.sides.iter().map(|it| match digest(it) {
            Some((digest, source)) => [masks.apply(&digest), source.to_string()],
            None => [String::new(), Source::Unknown.to_string()],
        });
        SharedDigests {
            name: masks.apply(name),
            sides: sides.collect(),
            differs,
        }
    };
    let names = distinct(
        subject
            .sides
            .iter()
            .flat_map(|it| &it.entries)
            .map(|it| &it.name),
    );
    let entries = names.map(|name| {
        row(name, subject.differing.contains(name), &|it| {
            it.entry(name)
                .and_then(|it| Some((it.digest.clone()?, it.source)))
        })
    });
    let key = row("key", subject.verdict == Some(Verdict::Different), &|it| {
        Some((it.key.clone()?, it.key_source))
    });
    let last = subject.sides[subject.sides.len() - 1];
    let rank = last
        .rank
        .filter(|&it| it > 0)
        .map(|it| format!(" on rank {it}"))
        .unwrap_or_default();
    let module = last.module.as_deref().unwrap_or("A lookup");
    SharedTree {
        title: masks.apply(&match last.outcome {
            Outcome::Unknown => format!("{module}{rank}"),
            outcome => format!("{module}{rank}: {outcome}"),
        }),
        rows: entries.chain([key]).collect(),
    }
}
