//! A report for the terminal: the answer first, then the hash trees as evidence.

mod findings;
mod page;
mod sections;
pub mod short;
mod tree;

use whymiss_report::{
    Finding, Lookup, Report, Run, Scope, Section, Severity, Verdict, cost_table, fold_problems,
};

use self::page::{BOLD, DIM, Page, RED};
pub use self::page::{inert, inert_lines};

/// With more lookups than this, each gets one line unless all are asked for.
const MAX_TREES: usize = 3;
const MAX_FUNCTIONS: usize = 6;
const MAX_LINES: usize = 40;

/// The text has colour codes, for `anstream` to remove where they are not wanted.
pub fn report(report: &Report, whole: bool) -> String {
    let mut page = Page::default();
    if let Some(headline) = short::headline(report) {
        page.styled(BOLD, headline).end();
    }
    if whole || !report.headline.says_all {
        details(&mut page, report, whole);
    }
    problems(&mut page, report);
    page.into_text()
}

fn details(page: &mut Page, report: &Report, whole: bool) {
    let has_cause = report
        .findings
        .iter()
        .any(|it| it.severity == Severity::Cause);
    // Beside a cause, a note would not change the reader's next step.
    let is_shown = |it: &&Finding| {
        whole || it.severity != Severity::Note || !has_cause || it.scope == Scope::Progress
    };
    for finding in report.findings.iter().filter(is_shown) {
        findings::finding(page.gap(), finding);
    }
    functions(page, report, if whole { usize::MAX } else { MAX_FUNCTIONS });

    let mut subjects = subjects(report);
    subjects.retain(|it| it.b.unwrap_or(it.a).has_tree());
    let has_difference = subjects
        .first()
        .is_some_and(|it| it.verdict == Some(Verdict::Different));
    if !whole && report.has_phases() && !subjects.is_empty() {
        // The table stands in for the list of lookups.
        if has_difference {
            tree::subject(page.gap(), &subjects[0]);
        }
        page.gap()
            .styled(DIM, "--all prints every note and every hash tree.")
            .end();
    } else if whole || subjects.len() <= MAX_TREES {
        for subject in &subjects {
            tree::subject(page.gap(), subject);
        }
    } else {
        tree::subject(page.gap(), &subjects[0]);
        list(page.gap(), &subjects);
    }
    for exhibit in &report.exhibits {
        sections::exhibit(
            page.gap(),
            exhibit,
            if whole { usize::MAX } else { MAX_LINES },
        );
    }
}

pub fn table(table: &Section) -> String {
    let mut page = Page::default();
    page.end();
    titled(&mut page, &table.title, table);
    page.into_text()
}

fn titled(page: &mut Page, title: &str, table: &Section) {
    page.styled(BOLD, title).end();
    sections::section(page, table, usize::MAX);
}

/// A table for each run that has times. That of before and after stands for the earlier run's.
fn functions(page: &mut Page, report: &Report, most: usize) {
    let runs = &report.runs;
    report
        .before_and_after
        .iter()
        .for_each(|it| titled(page.gap(), &it.title, it));
    let shown = if most == usize::MAX {
        most
    } else {
        2 - usize::from(report.before_and_after.is_some())
    };
    for Run {
        name: run,
        phases,
        wall_seconds,
        ..
    } in &runs[runs.len().saturating_sub(shown)..]
    {
        let functions: Vec<_> = report
            .functions
            .iter()
            .filter(|it| it.run == *run)
            .collect();
        if functions.iter().any(|it| it.phases.total() > 0.0) {
            let mut table = cost_table(&functions, phases, most);
            let seconds = functions.iter().map(|it| it.phases.total()).sum();
            let wall = wall_seconds.filter(|_| report.before_and_after.is_none());
            table.note =
                wall.map(|it| format!("These were {}.", whymiss_report::share_of_job(seconds, it)));
            let title = if runs.len() > 1 {
                format!("{} in {run}", table.title)
            } else {
                table.title.clone()
            };
            titled(page.gap(), &title, &table);
        }
    }
}

fn problems(page: &mut Page, report: &Report) {
    if !report.problems.is_empty() {
        page.gap();
    }
    for problem in fold_problems(&report.problems) {
        page.styled(RED, "PROBLEM ");
        page.wrapped(&format!("{}: {}", problem.file, problem.message));
    }
}

/// A pair, or a lookup that is in none.
struct Subject<'a> {
    a: &'a Lookup,
    b: Option<&'a Lookup>,
    verdict: Option<Verdict>,
    differing: &'a [String],
}

/// Pairs that differ come first, and of those the ones that the first finding is about.
fn subjects(report: &Report) -> Vec<Subject<'_>> {
    let mut is_paired = vec![false; report.lookups.len()];
    let mut subjects = Vec::new();
    for pair in &report.pairs {
        let [a, b] = [pair.a, pair.b].map(|id| id.0 as usize);
        (is_paired[a], is_paired[b]) = (true, true);
        subjects.push(Subject {
            a: &report.lookups[a],
            b: Some(&report.lookups[b]),
            verdict: Some(pair.verdict),
            differing: &pair.differing,
        });
    }
    let alone = report
        .lookups
        .iter()
        .zip(is_paired)
        .filter(|(_, is_paired)| !is_paired);
    subjects.extend(alone.map(|(a, _)| Subject {
        a,
        b: None,
        verdict: None,
        differing: &[],
    }));
    let leading = report.findings.first().map_or(&[][..], |it| &it.lookups);
    subjects.sort_by_key(|it| {
        (
            it.verdict != Some(Verdict::Different),
            it.b.is_none_or(|b| leading.binary_search(&b.id).is_err()),
            !it.a.shows_entries(),
        )
    });
    subjects
}

fn list(page: &mut Page, subjects: &[Subject]) {
    let row = |subject: &Subject| {
        let lookup = subject.b.unwrap_or(subject.a);
        let key = |lookup: &Lookup| lookup.short_key().unwrap_or("?".into());
        let keys = match subject.b {
            Some(b) if subject.verdict == Some(Verdict::Same) => format!("{} in both", key(b)),
            Some(b) => format!("{} → {}", key(subject.a), key(b)),
            None => key(lookup),
        };
        let cells = vec![
            lookup.module.clone().unwrap_or_default(),
            lookup.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            keys,
            lookup.outcome.to_string(),
            subject.differing.join(", "),
        ];
        (Default::default(), cells)
    };
    let heading = ["module", "rank", "key", "outcome", "differs in"];
    let heading = (DIM, heading.map(String::from).to_vec());
    let rows = subjects.iter().take(MAX_LINES).map(row);
    page.table(&[heading].into_iter().chain(rows).collect::<Vec<_>>());
    let more = match subjects.len().saturating_sub(MAX_LINES) {
        0 => String::new(),
        more => format!("{more} more. "),
    };
    page.styled(DIM, &format!("  {more}--all prints every hash tree."))
        .end();
}
