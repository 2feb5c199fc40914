use super::entries;
use crate::about::TWICE_COMMAND;
use crate::prelude::*;

cause! {
    id: "key-changes-each-launch",
    severity: Cause,
    title: "A new key at each launch",
    explanation: "A function missed, though the folder holds it under keys that this launch did \
        not ask for. Unless the program was edited each time, something in it differs from launch \
        to launch, such as a seed from the clock.",
    fix: "Launch it twice with this command, which names what changes.",
}

/// `earlier` are the module's keys in the folder that this launch did not look up.
pub fn detect(module: &str, own: &Stored, earlier: &[&Stored]) -> Option<Finding> {
    earlier.first()?;
    let keys = words::count(earlier.len(), "other key");
    let finding = CAUSE.finding(format!(
        "{module} missed, and the folder has it under {keys}: its key changes between launches, so a rerun may miss too."
    ));
    let file = earlier.iter().find_map(|it| it.file.as_ref());
    let files = file.into_iter().zip(&own.file);
    let found = files.flat_map(|(a, b)| entries::explain([a, b]));
    let causes = found.filter(|it| it.severity != Severity::Note).take(2);
    Some(finding.command(TWICE_COMMAND).each(causes, |all, cause| {
        let mut all = all.fact("against an earlier entry", &cause.summary);
        all.evidence.extend(cause.evidence.into_iter().take(2));
        all
    }))
}
