use whymiss_jax_read::folder::contents::{Contents, ModuleEntries};
use whymiss_jax_read::folder::name::abridged;

use super::entries;
use crate::prelude::*;
use whymiss_jax_read::functions::function_of;
use whymiss_jax_read::functions::is_operation_name;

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
    let crowded = modules.iter().filter(|(module, entries)| {
        entries.len()
            > if is_operation_name(function_of(module)) {
                USUAL_FOR_AN_OPERATION
            } else {
                1
            }
    });
    crowded
        .take(MAX_MODULES)
        .map(|(module, entries)| finding(module, entries))
        .collect()
}

fn finding(module: &str, entries: &ModuleEntries) -> Finding {
    let summary = format!(
        "{module} is stored under {}.",
        words::count(entries.len(), "key")
    );
    let keys = words::list(entries.iter().map(|(key, _)| abridged(key)), 3);
    let mut finding = CAUSE.finding(summary).key("keys", keys);
    let files: Vec<_> = entries
        .iter()
        .filter_map(|(key, it)| Some((key, it.file.as_ref()?)))
        .collect();
    let Some(((first_key, first), others)) = files.split_first() else {
        return finding.command(CAPTURE_COMMAND);
    };
    for (key, file) in others.iter().take(MAX_NAMED) {
        let found = entries::explain([first, file]);
        let causes = found.iter().filter(|it| it.severity == Severity::Cause);
        let summaries: Vec<&str> = causes.map(|it| it.summary.as_str()).collect();
        if !summaries.is_empty() {
            let label = format!("{} against {}", abridged(key), abridged(first_key));
            finding = finding.fact(&label, summaries.join(" "));
        }
    }
    finding
}
