//! The answer for passing on: findings, timelines and digests, masked as the reply is.

use itertools::{Itertools, chain};
use whymiss_model::words;
use whymiss_report::{
    Finding, Lookup, Outcome, Report, Row, SharedAnswer, SharedBar, SharedDigests, SharedFinding,
    SharedLane, SharedTimeline, SharedTree, Source, Timeline, Trees, Verdict, fold_problems,
};

use crate::mask::{Masking, Masks};

/// Digests do not compress, and this many fit in a link.
const MAX_TREES: usize = 24;

pub fn shared_answer(report: &Report, timelines: &[Timeline]) -> SharedAnswer {
    let masks = Masks::of(report, Masking::Masked);
    let mut trees = report.trees();
    trees.retain(|it| it.sides.iter().any(|it| it.has_tree()));
    trees.sort_by_key(|it| !it.sides.iter().any(|it| report.is_leading(it)));
    let left_out = trees.len().saturating_sub(MAX_TREES);
    trees.truncate(MAX_TREES);
    let cut = (left_out > 0).then(|| format!("Left out: {}.", words::count(left_out, "more key")));
    let problems = fold_problems(&report.problems).into_iter();
    let remarks = problems.map(|it| masks.apply(&format!("Could not use {it}")));
    let findings = report.findings.iter().filter(|it| !it.is_in_headline);
    let rows = report.before_and_after.iter().flat_map(|it| &it.rows);
    let cells = |row: &Row| row.cells.iter().map(|it| masks.apply(it)).collect();
    SharedAnswer {
        headline: masks.apply(&report.headline.text),
        findings: findings.map(|it| finding(it, &masks)).collect(),
        timelines: timelines.iter().map(|it| timeline(it, &masks)).collect(),
        trees: trees.iter().map(|it| tree(it, &masks)).collect(),
        before_and_after: rows.map(cells).collect(),
        remarks: chain(cut, remarks).collect(),
    }
}

fn finding(finding: &Finding, masks: &Masks) -> SharedFinding {
    let evidence = finding.evidence.iter().map(|it| {
        let place = words::led_by(" at ", it.at.as_ref());
        [masks.apply(&it.label), masks.apply(&(it.values() + &place))]
    });
    let consequences = finding.consequences.iter();
    let consequences = consequences.map(|it| ["as a result".into(), masks.apply(it)]);
    SharedFinding {
        severity: finding.severity,
        summary: masks.apply(&finding.summary),
        cost: finding.cost(),
        evidence: evidence.chain(consequences).collect(),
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

fn tree(subject: &Trees, masks: &Masks) -> SharedTree {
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
    let last = subject.last();
    let names = subject.sides[0].entry_names_with(last);
    let entries = names.unique().map(|name| {
        row(name, subject.differing.contains(name), &|it| {
            Some((it.entry(name)?.digest.clone()?, it.entry(name)?.source))
        })
    });
    let key = row("key", subject.verdict == Some(Verdict::Different), &|it| {
        Some((it.key.clone()?, it.key_source))
    });
    let rank = words::led_by(" on rank ", last.rank.filter(|&it| it > 0));
    let outcome = words::led_by(
        ": ",
        Some(last.outcome).filter(|&it| it != Outcome::Unknown),
    );
    let module = last.module.as_deref().unwrap_or("A lookup");
    SharedTree {
        title: masks.apply(&format!("{module}{rank}{outcome}")),
        rows: entries.chain([key]).collect(),
    }
}
