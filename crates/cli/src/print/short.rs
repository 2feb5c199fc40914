//! The short answer: the wait, and each cause with the user's line and the fix.

use whymiss_model::words;
use whymiss_report::{EvidenceKind, Finding, Report, Scope, Severity};

use super::findings::{advice, evidence, summary};
use super::page::{BOLD, Page};

const MAX_FINDINGS: usize = 3;
const MAX_EVIDENCE: usize = 7;

pub fn answer(report: &Report) -> String {
    text(progress(report).chain(headline(report)), &leading(report))
}

/// `None` if it is the first finding's own summary.
pub fn headline(report: &Report) -> Option<&String> {
    let first = report.findings.first().map(|it| &it.summary);
    Some(&report.headline.text).filter(|&it| Some(it) != first)
}

/// What is fixed since the run before.
pub fn progress(report: &Report) -> impl Iterator<Item = &String> {
    let all = report.findings.iter();
    all.filter_map(|it| (it.scope == Scope::Progress).then_some(&it.summary))
}

/// The causes in the last run or, with none, its warnings. With them, every recompile and every doubt.
pub fn leading(report: &Report) -> Vec<&Finding> {
    let severities = report.findings.iter().map(|it| it.severity);
    let worst = severities.fold(Severity::Warning, Ord::min);
    let leads = |it: &&Finding| {
        it.severity == worst || matches!(it.scope, Scope::Doubt | Scope::Recompiles)
    };
    report.findings.iter().filter(leads).collect()
}

/// Paths are given from the current folder.
pub fn text(lead: impl Iterator<Item = impl AsRef<str>>, findings: &[&Finding]) -> String {
    let (mut page, here) = (Page::default(), current_folder());
    for line in lead {
        page.line(BOLD, line.as_ref());
    }
    for finding in findings.iter().take(MAX_FINDINGS) {
        brief(page.gap(), finding, &here);
    }
    if let more @ 1.. = findings.len().saturating_sub(MAX_FINDINGS) {
        let more = words::count(more, "lesser finding");
        page.gap().plain(&format!("And {more}.")).end();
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
    let (functions, said) = (&finding.functions, &finding.summary);
    let leads = functions.iter().any(|it| said.starts_with(it));
    let names = match functions.first() {
        Some(name) if !leads && !said.contains(name) => words::list(functions, 2) + ": ",
        _ => String::new(),
    };
    summary(page, &(names + said), finding, 0);
    let mut items = finding.evidence.clone();
    items.retain(|it| it.kind != Some(EvidenceKind::Subject));
    // The user's line comes last, and must not be the one that is left out.
    if items.len() > MAX_EVIDENCE {
        items.drain(MAX_EVIDENCE - 1..items.len() - 1);
    }
    for item in &mut items {
        item.at = item.at.as_ref().map(|it| it.replace(here, ""));
        evidence(page, item, 2);
    }
    advice(page.indent(2).styled(BOLD, "Fix: "), finding, 7);
}
