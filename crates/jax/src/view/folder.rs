//! What a folder holds, by module and by entry.

use whymiss_jax_read::folder::contents::{ModuleEntries, Size};

use crate::prelude::*;

pub fn of(contents: &Contents) -> Vec<Section> {
    let modules = contents.modules();
    let rows = Vec::from_iter(modules.iter().map(|(name, it)| module_row(name, it)));
    let by_module = Section::table("By module", &["module", "keys", "size", "compile s"], rows);
    let rows = Vec::from_iter(contents.entries.iter().map(|(key, stored)| {
        let (seconds, damage) = (stored.compile_seconds(), stored.damage());
        let row = Row::new([key.clone(), cell(stored.size), cell(seconds), cell(damage)]);
        row.with_tone(damage.map_or(Tone::Plain, |_| Tone::Warning))
    }));
    let entries = Section::table("Entries", &["key", "size", "compile s", "damage"], rows);
    let note = "Only the files themselves hold compile times, in seconds rounded down.";
    vec![
        by_module.with_note(totals(contents)),
        entries.with_note(note),
    ]
}

fn module_row(module: &str, entries: &ModuleEntries) -> Row {
    let size = Size::total(entries.iter().map(|(_, it)| it.size));
    let times = entries.iter().filter_map(|(_, it)| it.compile_seconds());
    let seconds = times.map(u64::from).reduce(u64::saturating_add);
    let keys = entries.len().to_string();
    Row::new([module.to_owned(), keys, cell(size), cell(seconds)])
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn totals(contents: &Contents) -> String {
    let mut parts = vec![words::count(contents.entries.len(), "entry")];
    let size = Size::total(contents.entries.values().map(|it| it.size));
    parts.extend(size.map(|size| format!("{size} in all")));
    let is_orphan = |key: &&String| !contents.entries.contains_key(*key);
    if let orphans @ 1.. = contents.access_times.iter().filter(is_orphan).count() {
        parts.push(words::count(orphans, "-atime file") + " with no entry");
    }
    if contents.unfinished_writes > 0 {
        parts.push(words::count(contents.unfinished_writes, "unfinished write"));
    }
    if contents.has_size_limit {
        parts.push("a .lockfile, so a size limit was set".into());
    }
    parts.join("; ") + "."
}
