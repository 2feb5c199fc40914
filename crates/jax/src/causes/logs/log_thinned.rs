use crate::prelude::*;

cause! {
    id: "log-thinned",
    severity: Warning,
    title: "Ray left out repeated lines",
    explanation: "Ray prints one of several workers' lines if they differ only in words with \
        digits, which digests are.",
    fix: "Run again with RAY_DEDUP_LOGS=0.",
}

pub fn detect(logs: &[Located<Log>]) -> Option<Finding> {
    let summary = "Ray left out lines that several workers logged alike, so lookups and ranks may be missing.";
    logs.iter().find(|log| log.was_thinned)?;
    Some(CAUSE.finding(summary))
}
