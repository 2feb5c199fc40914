//! A report for the terminal: the answer first, then the hash trees as evidence.

mod findings;
mod page;
mod sections;
pub mod short;
mod tree;

use anstyle::Style;
use itertools::chain;
use whymiss_model::words::led_by;
use whymiss_report::{
    Finding, Lookup, Report, Scope, Section, Severity, Trees, Verdict, cost_table, fold_problems,
    share_of_job,
};

use self::page::{BOLD, DIM, Page, RED, row};
pub use self::page::{inert, inert_lines};

/// With more lookups than this, each gets one line unless all are asked for.
const MAX_TREES: usize = 3;
const MAX_FUNCTIONS: usize = 6;
const MAX_LINES: usize = 40;

/// The text has colour codes, for `anstream` to remove where they are not wanted.
pub fn report(report: &Report, whole: bool) -> String {
    let mut page = Page::default();
    if let Some(headline) = short::headline(report) {
        page.line(BOLD, headline);
    }
    if whole || !report.headline.says_all {
        details(&mut page, report, whole);
    }
    if !report.problems.is_empty() {
        page.gap();
    }
    for problem in fold_problems(&report.problems) {
        page.styled(RED, "PROBLEM ").wrapped(&problem.to_string());
    }
    page.into_text()
}

/// Why there is no answer.
pub fn failure(summary: &str, report: &Report) -> String {
    let problems = fold_problems(&report.problems).into_iter();
    chain([summary.into()], problems.map(|it| format!("\n  {it}"))).collect()
}

fn details(page: &mut Page, report: &Report, whole: bool) {
    let worst = report.findings.iter().map(|it| it.severity).min();
    // Beside a cause, a note would not change the reader's next step.
    let has_notes = whole || worst != Some(Severity::Cause);
    let is_shown =
        |it: &&Finding| has_notes || it.severity != Severity::Note || it.scope == Scope::Progress;
    for finding in report.findings.iter().filter(is_shown) {
        findings::finding(page.gap(), finding);
    }
    functions(page, report, if whole { usize::MAX } else { MAX_FUNCTIONS });

    let mut all = report.trees();
    all.retain(|it| it.last().has_tree());
    // Pairs that differ come first, and of those the ones that the first finding is about.
    let differs = |it: &Trees| it.verdict == Some(Verdict::Different);
    let is_leading = |it: &Trees| it.verdict.is_some() && report.is_leading(it.last());
    all.sort_by_key(|it| (!differs(it), !is_leading(it), !it.sides[0].shows_entries()));
    if !whole && report.has_phases() && !all.is_empty() {
        // The table stands in for the list of lookups.
        if differs(&all[0]) {
            tree::trees(page.gap(), &all[0]);
        }
        page.gap()
            .line(DIM, "--all prints every note and every hash tree.");
    } else if whole || all.len() <= MAX_TREES {
        all.iter().for_each(|it| tree::trees(page.gap(), it));
    } else {
        tree::trees(page.gap(), &all[0]);
        list(page.gap(), &all);
    }
    let most_rows = if whole { usize::MAX } else { MAX_LINES };
    for exhibit in &report.exhibits {
        sections::exhibit(page.gap(), exhibit, most_rows);
    }
}

pub fn table(table: &Section) -> String {
    let mut page = Page::default();
    titled(&mut page, table);
    page.into_text()
}

fn titled(page: &mut Page, table: &Section) {
    page.gap().line(BOLD, &table.title);
    sections::section(page, table, usize::MAX);
}

/// A table for each run that has times. That of before and after stands for the earlier run's.
fn functions(page: &mut Page, report: &Report, most: usize) {
    let (runs, comparison) = (&report.runs, &report.before_and_after);
    comparison.iter().for_each(|it| titled(page, it));
    let shown = match most {
        usize::MAX => most,
        _ => 2 - usize::from(comparison.is_some()),
    };
    for run in &runs[runs.len().saturating_sub(shown)..] {
        let functions = report.functions_of(run);
        let seconds = functions.iter().map(|it| it.phases.total()).sum();
        if seconds > 0.0 {
            let mut table = cost_table(&functions, &run.phases, most);
            let wall = run.wall_seconds.filter(|_| comparison.is_none());
            table.note = wall.map(|it| format!("These were {}.", share_of_job(seconds, it)));
            table.title += &led_by(" in ", (runs.len() > 1).then_some(&run.name));
            titled(page, &table);
        }
    }
}

fn list(page: &mut Page, all: &[Trees]) {
    let mut rows = vec![row(DIM, ["module", "rank", "key", "outcome", "differs in"])];
    for trees in all.iter().take(MAX_LINES) {
        let (last, differing) = (trees.last(), trees.differing.join(", "));
        let key = |lookup: &Lookup| lookup.short_key().unwrap_or("?".into());
        let keys = match trees.verdict {
            Some(Verdict::Same) => format!("{} in both", key(last)),
            Some(_) => format!("{} → {}", key(trees.sides[0]), key(last)),
            None => key(last),
        };
        let module = last.module.clone().unwrap_or_default();
        let (rank, outcome) = (led_by("", last.rank), last.outcome.to_string());
        rows.push((Style::new(), vec![module, rank, keys, outcome, differing]));
    }
    let more = match all.len().saturating_sub(MAX_LINES) {
        0 => String::new(),
        more => format!("{more} more. "),
    };
    page.table(&rows);
    page.line(DIM, &format!("  {more}--all prints every hash tree."));
}
