//! What is amiss in a folder, whichever run uses it.

use whymiss_report::{Finding, Severity};

use super::contents::{Contents, Namesakes};
use super::differences;
use super::name::abridged;
use crate::explain::causes::{FindingExt, jax_folder as cause};
use crate::schemes::jax::explain::CAPTURE_COMMAND;
use crate::words;

const MOST_MODULES: usize = 5;
const MOST_NAMED: usize = 5;

pub(super) fn findings(contents: &Contents) -> Vec<Finding> {
    let modules = contents.modules();
    let crowded = modules.iter().filter(|(_, entries)| entries.len() > 1);
    let crowded = crowded
        .take(MOST_MODULES)
        .map(|(module, entries)| many_keys(module, entries));
    let others = [damaged(contents), without_access_times(contents)];
    others.into_iter().flatten().chain(crowded).collect()
}

fn damaged(contents: &Contents) -> Option<Finding> {
    let entries = contents.entries.iter();
    let damaged: Vec<_> = entries
        .filter_map(|(key, it)| Some((key, it.damage()?)))
        .collect();
    damaged.first()?;
    let summary = format!(
        "The cache folder has {}.",
        words::count(damaged.len(), "damaged entry")
    );
    let finding = cause::DAMAGED_ENTRY.finding(summary);
    let named = damaged.into_iter().take(MOST_NAMED);
    Some(named.fold(finding, |finding, (key, damage)| finding.value(key, damage)))
}

/// Without a size limit, releases from 0.5.1 write no such files and need none.
fn without_access_times(contents: &Contents) -> Option<Finding> {
    if !contents.has_size_limit && contents.access_times.is_empty() {
        return None;
    }
    let entries = contents.entries.iter();
    let lacking =
        entries.filter(|(key, it)| it.has_suffix && !contents.access_times.contains(*key));
    let keys: Vec<String> = lacking.map(|(key, _)| abridged(key)).collect();
    keys.first()?;
    let summary = format!(
        "The -atime file is missing for {}.",
        words::count(keys.len(), "entry")
    );
    let finding = cause::ACCESS_TIME_MISSING.finding(summary);
    Some(finding.value("entries", words::list(keys, MOST_NAMED)))
}

fn many_keys(module: &str, entries: &Namesakes) -> Finding {
    let summary = format!(
        "{module} is stored under {}.",
        words::count(entries.len(), "key")
    );
    let keys = words::list(entries.iter().map(|(key, _)| abridged(key)), 3);
    let mut finding = cause::MANY_KEYS_ONE_NAME
        .finding(summary)
        .value("keys", keys);
    let files: Vec<_> = entries
        .iter()
        .filter_map(|(key, it)| Some((key, it.file.as_ref()?)))
        .collect();
    let Some(((first_key, first), others)) = files.split_first() else {
        return finding.command(CAPTURE_COMMAND);
    };
    for (key, file) in others.iter().take(MOST_NAMED) {
        let found = differences::between(first, file);
        let causes = found.iter().filter(|it| it.severity == Severity::Cause);
        let summaries: Vec<&str> = causes.map(|it| it.summary.as_str()).collect();
        if !summaries.is_empty() {
            let label = format!("{} against {}", abridged(key), abridged(first_key));
            finding = finding.value(&label, summaries.join(" "));
        }
    }
    finding
}
