//! The short answer: the wait, and each cause with the user's line and the fix.

use whymiss_model::words;
use whymiss_report::{EvidenceKind, Finding, Report, Scope, Severity};

use super::findings::evidence;
use super::page::{BOLD, Page};

const MAX_FINDINGS: usize = 3;
const MAX_EVIDENCE: usize = 7;

pub fn answer(report: &Report) -> String {
    text(
        &Vec::from_iter(progress(report).chain(headline(report)).cloned()),
        &leading(report),
    )
}

/// `None` if it is the first finding's own summary.
pub fn headline(report: &Report) -> Option<&String> {
    Some(&report.headline.text).filter(|&it| {
        report
            .findings
            .first()
            .is_none_or(|first| first.summary != *it)
    })
}

/// What is fixed since the run before.
pub fn progress(report: &Report) -> impl Iterator<Item = &String> {
    report
        .findings
        .iter()
        .filter(|it| it.scope == Scope::Progress)
        .map(|it| &it.summary)
}

/// The causes in the last run or, with none, its warnings. With them, every recompile and every doubt.
pub fn leading(report: &Report) -> Vec<&Finding> {
    let worst = report
        .findings
        .iter()
        .map(|it| it.severity)
        .min()
        .filter(|&it| it != Severity::Note);
    report
        .findings
        .iter()
        .filter(|it| {
            Some(it.severity) == worst || matches!(it.scope, Scope::Doubt | Scope::Recompiles)
        })
        .collect()
}

/// Paths are given from the current folder.
pub fn text(lead: &[String], findings: &[&Finding]) -> String {
    let mut page = Page::default();
    for line in lead {
        page.styled(BOLD, line).end();
    }
    let here = current_folder();
    for finding in findings.iter().take(MAX_FINDINGS) {
        brief(page.gap(), finding, &here);
    }
    if let more @ 1.. = findings.len().saturating_sub(MAX_FINDINGS) {
        page.gap()
            .plain(&format!("And {}.", words::count(more, "lesser finding")))
            .end();
    }
    page.into_text().replace(&here, "")
}

/// With its last separator. For the root, it is what no path starts with.
pub fn current_folder() -> String {
    let here =
        std::env::current_dir().map(|it| format!("{}{}", it.display(), std::path::MAIN_SEPARATOR));
    here.ok().filter(|it| it.len() > 2).unwrap_or("\0".into())
}

fn brief(page: &mut Page, finding: &Finding, here: &str) {
    let unnamed = finding
        .functions
        .first()
        .filter(|it| !finding.summary.contains(*it));
    let names = unnamed.map(|_| format!("{}: ", words::list(&finding.functions, 2)));
    page.filled(&(names.unwrap_or_default() + &finding.summary), 0);
    if let Some(cost) = finding.cost() {
        page.unbroken(BOLD, &format!("({cost})"), 0);
    }
    page.end();
    let mut items: Vec<_> = finding
        .evidence
        .iter()
        .filter(|it| it.kind != Some(EvidenceKind::Subject))
        .cloned()
        .collect();
    // The user's line comes last, and must not be the one that is left out.
    if items.len() > MAX_EVIDENCE {
        items.drain(MAX_EVIDENCE - 1..items.len() - 1);
    }
    for item in &mut items {
        item.at = item.at.as_ref().map(|it| it.replace(here, ""));
        evidence(page, item, 2);
    }
    page.indent(2)
        .styled(BOLD, "Fix: ")
        .wrapped(&finding.advice);
    for line in finding.command.iter().flat_map(|it| it.lines()) {
        page.indent(7).styled(BOLD, line).end();
    }
}
