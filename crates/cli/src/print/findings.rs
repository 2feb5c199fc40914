//! One finding: the cause, its evidence and its fix.

use whymiss_report::{Evidence, Finding, Severity};

use super::page::{BOLD, DIM, Page, RED, YELLOW};

const MARGIN: usize = 8;

pub fn finding(page: &mut Page, finding: &Finding) {
    match finding.severity {
        Severity::Cause => page.styled(RED, "CAUSE"),
        Severity::Warning => page.styled(YELLOW, "WARNING"),
        Severity::Note => page.styled(DIM, "NOTE"),
    };
    summary(page.indent(MARGIN), &finding.summary, finding, MARGIN);
    for item in &finding.evidence {
        evidence(page, item, MARGIN);
    }
    for consequence in &finding.consequences {
        page.indent(MARGIN).styled(DIM, "- as a result: ");
        page.wrapped(consequence);
    }
    page.indent(MARGIN);
    if finding.severity != Severity::Note {
        page.styled(BOLD, "Fix: ");
    }
    advice(page, finding, MARGIN + 2);
}

pub fn summary(page: &mut Page, text: &str, finding: &Finding, margin: usize) {
    page.filled(text, margin);
    if let Some(cost) = finding.cost() {
        page.unbroken(BOLD, &format!("({cost})"), margin);
    }
    page.end();
}

pub fn advice(page: &mut Page, finding: &Finding, margin_of_command: usize) {
    page.wrapped(&finding.advice);
    for line in finding.command.iter().flat_map(|it| it.lines()) {
        page.indent(margin_of_command).line(BOLD, line);
    }
}

pub fn evidence(page: &mut Page, evidence: &Evidence, margin: usize) {
    page.indent(margin)
        .styled(DIM, &format!("- {}: ", evidence.label));
    page.filled(&evidence.values(), margin + 4);
    if let Some(place) = &evidence.at {
        page.unbroken(DIM, &format!(" at {place}"), margin + 3);
    }
    page.end();
}
