use crate::prelude::*;

cause! {
    id: "access-time-missing",
    severity: Warning,
    title: "Missing -atime file",
    explanation: "With a size limit, JAX reads every entry's -atime file before each write, and up \
        to 0.11.1 the write fails if one is missing. From 0.5.1, a run without a limit writes no \
        such file.",
    fix: "Delete those entries, and give every run that shares the folder the same \
        jax_compilation_cache_max_size.",
    steps: &[
        Step::Upgrade(since(0, 11, 2), "which only evicts them first."),
    ],
    affects: "JAX 0.4.31 and later",
}

const MAX_NAMED: usize = 5;

/// Without a size limit, releases from 0.5.1 write no such files and need none.
pub fn detect(contents: &Contents) -> Option<Finding> {
    if !contents.has_size_limit && contents.access_times.is_empty() {
        return None;
    }
    let entries = contents.entries.iter();
    let lacking =
        entries.filter(|(key, it)| it.has_suffix && !contents.access_times.contains(*key));
    let keys: Vec<String> = lacking.map(|(key, _)| abridged(key)).collect();
    keys.first()?;
    let count = words::count(keys.len(), "entry");
    let finding = CAUSE.finding(format!("The -atime file is missing for {count}."));
    Some(finding.key("entries", words::list(keys, MAX_NAMED)))
}
