use crate::prelude::*;

cause! {
    id: "lines-not-understood",
    severity: Warning,
    title: "Lines not understood",
    explanation: "These lines come from the cache's loggers or speak of the cache, and match no \
        known message. They may be cut, edited, or from a newer release.",
    fix: "Read them yourself: the verdict leaves them out.",
}

pub fn detect(log: &Located<Log>) -> Option<Finding> {
    let unknown = Some(&log.not_understood).filter(|it| it.count > 0)?;
    let (lines, file) = (words::count(unknown.count, "line"), log.file_name());
    let summary = format!("{lines} of {file} looked relevant and could not be understood.");
    let finding = CAUSE.finding(summary);
    Some(finding.each(&unknown.examples, |all, (line, text)| {
        all.message(&format!("line {line}"), text)
    }))
}
