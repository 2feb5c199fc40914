//! The ranks of a launch as tables: one column for each group of ranks that behaved alike.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};
use whymiss_model::{grouped, words};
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
    let names = shown.iter().map(|it| name_ranks(&it.ranks)).collect_vec();
    let names = || names.iter().map(String::as_str);
    let columns = chain!(["module"], names(), ["differs in"]).collect_vec();
    let mut keys = Section::table("Keys and outcomes", &columns, compile_rows(compiles, shown));
    if groups.len() > MAX_COLUMNS {
        keys.note = Some(format!(
            "The {MAX_COLUMNS} largest of {} groups.",
            groups.len()
        ));
    }
    let first_odd = (0..compiles.len()).find(|&index| !differing(shown, index).is_empty());
    let entries = first_odd.map(|index| {
        let module = compiles[index].module;
        let module = module.unwrap_or("the first compile that differs");
        let columns = chain(["entry"], names()).collect_vec();
        Section::table(
            format!("Entries of {module}"),
            &columns,
            entry_rows(shown, index),
        )
    });
    chain([summary(&groups), keys], entries).collect()
}

/// The largest first.
fn groups<'a>(compiles: &[Compile<'a>]) -> Vec<Group<'a>> {
    let mut ranks: BTreeMap<u32, BTreeMap<usize, &Lookup>> = BTreeMap::new();
    for (index, compile) in compiles.iter().enumerate() {
        for &it in &compile.lookups {
            let rank = it.rank.unwrap_or(0);
            ranks.entry(rank).or_default().insert(index, it);
        }
    }
    let alike = grouped(ranks, |(_, own)| {
        Vec::from_iter(own.iter().map(|(&at, &it)| (at, identity(it), it.outcome)))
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
    let row = |Group { ranks, lookups }: &Group| {
        let hits = lookups.values().filter(|it| it.outcome == Outcome::Hit);
        let seconds: Option<f64> = lookups.values().filter_map(|it| it.compile_seconds).sum1();
        let differing =
            |(at, own): (_, &&_)| Some(differing_entries(groups[0].lookups.get(at)?, own));
        let entries = words::list(lookups.iter().filter_map(differing).flatten().unique(), 4);
        let cells = [
            name_ranks(ranks),
            lookups.len().to_string(),
            hits.count().to_string(),
            seconds.map(|it| format!("{it:.2}")).unwrap_or_default(),
            entries.clone(),
        ];
        Row::new(cells).with_tone(tone(!entries.is_empty(), Tone::Plain))
    };
    let last = "differs from the first group in";
    let columns = ["group", "lookups", "hits", "compile s", last];
    let rows = groups.iter().take(MAX_GROUPS).map(row).collect();
    let section = Section::table("Ranks that behaved alike", &columns, rows);
    match groups.len().saturating_sub(MAX_GROUPS) {
        0 => section,
        more => section.with_note(format!("{} left out.", words::count(more, "smaller group"))),
    }
}

/// The compiles whose keys differ come first.
fn compile_rows(compiles: &[Compile], groups: &[Group]) -> Vec<Row> {
    let row = |(index, compile): (usize, &Compile)| {
        let cell = |group: &Group| match group.lookups.get(&index) {
            Some(it) => format!("{} {}", it.short_key().unwrap_or("?".into()), it.outcome),
            None => "-".to_owned(),
        };
        let module = compile.module.unwrap_or("?").to_owned();
        let entries = words::list(differing(groups, index), 4);
        let cells = chain!([module], groups.iter().map(cell), [entries]);
        Row::new(cells).with_tone(tone(compile.by_key().len() > 1, Tone::Plain))
    };
    let mut rows: Vec<Row> = compiles.iter().enumerate().map(row).collect();
    rows.sort_by_key(|row| row.tone != Tone::Changed);
    rows
}

/// The entries in which some group differs from the first that has this compile.
fn differing(groups: &[Group], index: usize) -> Vec<String> {
    let mut lookups = groups.iter().filter_map(|it| it.lookups.get(&index));
    let first = lookups.next();
    let names = lookups.filter_map(|other| Some(differing_entries(first?, other)));
    names.flatten().unique().collect()
}

fn entry_rows(groups: &[Group], index: usize) -> Vec<Row> {
    let differing = differing(groups, index);
    let lookups = || groups.iter().map(|group| group.lookups.get(&index));
    let entries = lookups().flatten().flat_map(|lookup| &lookup.entries);
    let row = |name: &String| {
        let digest = |it: Option<&&Lookup>| it?.entry(name)?.digest.clone();
        let cells = lookups().map(|it| format!("{:.8}", digest(it).unwrap_or("-".into())));
        let tone = tone(differing.contains(name), Tone::Muted);
        Row::new(chain([name.clone()], cells)).with_tone(tone)
    };
    entries.map(|it| &it.name).unique().map(row).collect()
}

fn tone(differs: bool, otherwise: Tone) -> Tone {
    if differs { Tone::Changed } else { otherwise }
}
