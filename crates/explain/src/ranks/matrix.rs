//! The ranks of a launch as tables: one column for each group of ranks that behaved alike.

use std::collections::BTreeMap;

use whymiss_model::{distinct, grouped, words};
use whymiss_report::{Lookup, Outcome, Row, Section, Tone};

use super::compiles::{Compile, identity, name_ranks};
use crate::verdict::differing_entries;

const MAX_COLUMNS: usize = 6;
const MAX_GROUPS: usize = 64;

/// Ranks with the same keys and outcomes throughout.
struct Group<'a> {
    ranks: Vec<u32>,
    /// Those of its first rank, by the index of the compile.
    lookups: BTreeMap<usize, &'a Lookup>,
}

pub fn sections(compiles: &[Compile]) -> Vec<Section> {
    let groups = groups(compiles);
    let shown = &groups[..groups.len().min(MAX_COLUMNS)];
    let mut by_compile = table(
        "Keys and outcomes",
        "module",
        shown,
        Some("differs in"),
        compile_rows(compiles, shown),
    );
    if groups.len() > shown.len() {
        let note = format!("The {} largest of {} groups.", shown.len(), groups.len());
        by_compile = by_compile.with_note(note);
    }
    let mut sections = vec![summary(&groups), by_compile];
    let first_odd = (0..compiles.len()).find(|&index| !differing(shown, index).is_empty());
    sections.extend(first_odd.map(|index| {
        let title = format!(
            "Entries of {}",
            compiles[index]
                .module
                .unwrap_or("the first compile that differs")
        );
        table(&title, "entry", shown, None, entry_rows(shown, index))
    }));
    sections
}

/// The largest first.
fn groups<'a>(compiles: &[Compile<'a>]) -> Vec<Group<'a>> {
    let mut ranks: BTreeMap<u32, BTreeMap<usize, &Lookup>> = BTreeMap::new();
    for (index, compile) in compiles.iter().enumerate() {
        for lookup in compile.lookups.iter().copied() {
            ranks
                .entry(lookup.rank.unwrap_or(0))
                .or_default()
                .insert(index, lookup);
        }
    }
    let alike = grouped(ranks, |(_, lookups)| {
        let pattern = lookups
            .iter()
            .map(|(&index, &it)| (index, identity(it), it.outcome));
        pattern.collect::<Vec<_>>()
    });
    let group = |mut same: Vec<(u32, _)>| Group {
        ranks: same.iter().map(|(rank, _)| *rank).collect(),
        lookups: same.swap_remove(0).1,
    };
    let mut groups: Vec<Group> = alike.into_iter().map(group).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.ranks.len()));
    groups
}

fn summary(groups: &[Group]) -> Section {
    let row = |group: &Group| {
        let hits = group
            .lookups
            .values()
            .filter(|it| it.outcome == Outcome::Hit)
            .count();
        let seconds = group
            .lookups
            .values()
            .filter_map(|it| it.compile_seconds)
            .reduce(|a, b| a + b);
        let usual = |index| groups[0].lookups.get(index);
        let pairs = group
            .lookups
            .iter()
            .filter_map(|(index, &own)| Some((*usual(index)?, own)));
        let entries = pairs.flat_map(|(usual, own)| differing_entries(usual, own));
        let entries = words::list(distinct(entries), 4);
        let tone = if entries.is_empty() {
            Tone::Plain
        } else {
            Tone::Changed
        };
        Row::new([
            name_ranks(&group.ranks),
            group.lookups.len().to_string(),
            hits.to_string(),
            seconds
                .map(|seconds| format!("{seconds:.2}"))
                .unwrap_or_default(),
            entries,
        ])
        .with_tone(tone)
    };
    let columns = [
        "group",
        "lookups",
        "hits",
        "compile s",
        "differs from the first group in",
    ];
    let section = Section::table(
        "Ranks that behaved alike",
        &columns,
        groups.iter().take(MAX_GROUPS).map(row).collect(),
    );
    match groups.len().saturating_sub(MAX_GROUPS) {
        0 => section,
        more => section.with_note(format!("{} left out.", words::count(more, "smaller group"))),
    }
}

fn table(
    title: &str,
    first: &str,
    groups: &[Group],
    last: Option<&str>,
    rows: Vec<Row>,
) -> Section {
    let names: Vec<String> = groups
        .iter()
        .map(|group| name_ranks(&group.ranks))
        .collect();
    let columns = [first]
        .into_iter()
        .chain(names.iter().map(String::as_str))
        .chain(last);
    Section::table(title, &columns.collect::<Vec<_>>(), rows)
}

/// The compiles whose keys differ come first.
fn compile_rows(compiles: &[Compile], groups: &[Group]) -> Vec<Row> {
    let row = |(index, compile): (usize, &Compile)| {
        let cell = |group: &Group| match group.lookups.get(&index) {
            Some(it) => format!(
                "{} {}",
                it.short_key().as_deref().unwrap_or("?"),
                it.outcome
            ),
            None => "-".to_owned(),
        };
        let cells = [compile.module.unwrap_or("?").to_owned()]
            .into_iter()
            .chain(groups.iter().map(cell));
        let tone = if compile.by_key().len() > 1 {
            Tone::Changed
        } else {
            Tone::Plain
        };
        Row::new(cells.chain([words::list(differing(groups, index), 4)])).with_tone(tone)
    };
    let mut rows: Vec<Row> = compiles.iter().enumerate().map(row).collect();
    rows.sort_by_key(|row| row.tone != Tone::Changed);
    rows
}

/// The entries in which some group differs from the first that has this compile.
fn differing(groups: &[Group], index: usize) -> Vec<String> {
    let lookups: Vec<&Lookup> = groups
        .iter()
        .filter_map(|group| group.lookups.get(&index).copied())
        .collect();
    let names = lookups
        .iter()
        .skip(1)
        .flat_map(|other| differing_entries(lookups[0], other));
    distinct(names).collect()
}

fn entry_rows(groups: &[Group], index: usize) -> Vec<Row> {
    let differing = differing(groups, index);
    let lookups = || groups.iter().map(|group| group.lookups.get(&index));
    let entries = lookups().flatten().flat_map(|lookup| &lookup.entries);
    let row = |name: String| {
        let digest = |lookup: Option<&&Lookup>| lookup?.entry(&name)?.digest.clone();
        let cells = lookups()
            .map(|lookup| digest(lookup).map_or("-".into(), |it| it.chars().take(8).collect()));
        let tone = if differing.contains(&name) {
            Tone::Changed
        } else {
            Tone::Muted
        };
        Row::new([name.clone()].into_iter().chain(cells)).with_tone(tone)
    };
    distinct(entries.map(|entry| entry.name.clone()))
        .map(row)
        .collect()
}
