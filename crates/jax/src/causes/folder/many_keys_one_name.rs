use whymiss_jax_read::folder::contents::ModuleEntries;

use super::entries;
use crate::prelude::*;

cause! {
    id: "many-keys-one-name",
    severity: Warning,
    title: "Many keys under one name",
    explanation: "A module has one key for each shape, option and topology that it was compiled \
        with. A count that grows with every run means an unstable key.",
    fix: "That is right if it ran with so many shapes or settings. If each run adds a key, compare \
        two of its entries, or two captures, with `whymiss diff`.",
}

const MAX_MODULES: usize = 5;
const USUAL_FOR_AN_OPERATION: usize = 100;
const MAX_NAMED: usize = 5;

pub fn detect(contents: &Contents) -> Vec<Finding> {
    let modules = contents.modules();
    let found = modules.iter().filter_map(|(name, it)| of_module(name, it));
    found.take(MAX_MODULES).collect()
}

fn of_module(module: &str, entries: &ModuleEntries) -> Option<Finding> {
    let is_operation = is_operation_name(function_of(module));
    if entries.len() <= 1 || is_operation && entries.len() <= USUAL_FOR_AN_OPERATION {
        return None;
    }
    let count = words::count(entries.len(), "key");
    let finding = CAUSE.finding(format!("{module} is stored under {count}."));
    let keys = words::list(entries.iter().map(|(key, _)| abridged(key)), 3);
    let finding = finding.key("keys", keys);
    let stored = entries.iter();
    let mut files = stored.filter_map(|(key, it)| Some((abridged(key), it.file.as_ref()?)));
    let Some((first_key, first)) = files.next() else {
        return Some(finding.command(CAPTURE_COMMAND));
    };
    Some(finding.each(files.take(MAX_NAMED), |all, (key, file)| {
        let found = entries::explain([first, file]).into_iter();
        let causes = found.filter(|it| it.severity == Severity::Cause);
        let summaries = causes.map(|it| it.summary).join(" ");
        let label = format!("{key} against {first_key}");
        all.when(!summaries.is_empty(), |it| it.fact(&label, summaries))
    }))
}
