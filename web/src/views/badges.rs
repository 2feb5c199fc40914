//! The words and colours of verdicts, outcomes and severities.

use whymiss_report::{Outcome, Severity, Verdict};
use yew::prelude::*;

use super::widgets::badge;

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

pub fn severity_class(severity: Severity) -> &'static str {
    match severity {
        Severity::Cause => "bad",
        Severity::Warning => "warn",
        Severity::Note => "plain",
    }
}
