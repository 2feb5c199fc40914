//! The words and colours of verdicts, outcomes and severities.

use whymiss_report::{Severity, Verdict};

use super::prelude::*;

/// `kind` is a CSS class.
pub fn badge(kind: &'static str, label: &str) -> Html {
    html! { <span class={classes!("badge", kind)}>{label}</span> }
}

pub fn verdict_badge(verdict: Verdict) -> Html {
    match verdict {
        Verdict::Same => badge("good", "Same key"),
        Verdict::Different => badge("bad", "Keys differ"),
        Verdict::CannotTell => badge("warn", "Cannot tell"),
    }
}

pub fn outcome_class(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Hit => "good",
        Outcome::Miss | Outcome::LoadFailed | Outcome::WriteFailed => "bad",
        Outcome::NotWritten => "warn",
        Outcome::Unknown => "plain",
    }
}

/// Its class and its name.
pub fn severity_mark(severity: Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::Cause => ("bad", "Cause"),
        Severity::Warning => ("warn", "Warning"),
        Severity::Note => ("plain", "Note"),
    }
}
