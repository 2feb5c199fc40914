//! The hash tree of one lookup, or of two side by side.

use anstyle::Style;
use whymiss_report::{Entry, Flag, Lookup, Outcome, Source};

use super::Subject;
use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW};

/// Past this many items, entries or flags, only those that matter are listed. The JSON has all.
const MAX_LISTED: usize = 20;
const MAX_FLAGS_LISTED: usize = 200;

type Rows = Vec<(Style, Vec<String>)>;

pub fn subject(page: &mut Page, subject: &Subject) {
    heading(page, subject.a);
    match subject.b {
        None => single(page, subject.a),
        Some(b) => {
            heading(page, b);
            pair(page, subject.a, b, subject.differing);
        }
    }
}

fn heading(page: &mut Page, lookup: &Lookup) {
    let framework = &lookup.framework_name;
    let facts = [
        Some(match &lookup.release {
            Some(release) => format!("{framework} {release}"),
            None => framework.to_owned(),
        }),
        Some(format!("run {}", lookup.run)),
        lookup.rank.map(|rank| format!("rank {rank}")),
        (lookup.outcome != Outcome::Unknown).then(|| lookup.outcome.to_string()),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    page.styled(BOLD, lookup.module.as_deref().unwrap_or("lookup"));
    page.styled(DIM, &format!("  {}", facts.join(" · "))).end();
}

fn single(page: &mut Page, lookup: &Lookup) {
    let mut rows = vec![row(
        DIM,
        ["entry", "this entry", "so far", "source", "holds"],
    )];
    add_entries(&mut rows, &lookup.entries, 0);
    if lookup.shows_entries() {
        page.table(&without_column(rows, 2, is_flat(lookup)));
    }
    key(page, "key", lookup);
    if lookup.shows_entries() {
        notes(page, &lookup.entries);
    }
    if !lookup.flags.is_empty() {
        page.gap();
    }
    if lookup.flags.len() <= MAX_FLAGS_LISTED {
        return lookup.flags.iter().for_each(|it| flag(page, it));
    }
    let included = lookup.flags.iter().filter(|it| it.included).count();
    let counts = format!(
        "{included} flags are in the key, and {} are out. --json gives the reason for each.",
        lookup.flags.len() - included
    );
    page.indent(2).wrapped(&counts);
}

/// Whether its key is one hash of all its entries, with no running digest.
fn is_flat(lookup: &Lookup) -> bool {
    lookup.entries.len() > MAX_LISTED && lookup.entries.iter().all(|it| it.cumulative.is_none())
}

fn without_column(mut rows: Rows, column: usize, is_unwanted: bool) -> Rows {
    rows.iter_mut()
        .filter(|_| is_unwanted)
        .for_each(|it| drop(it.1.remove(column)));
    rows
}

/// A note that several entries share is printed once.
fn notes(page: &mut Page, entries: &[Entry]) {
    let mut notes: Vec<(&str, Vec<&str>)> = Vec::new();
    for (note, name) in entries
        .iter()
        .filter_map(|e| Some((e.note.as_deref()?, &e.name)))
    {
        match notes.iter_mut().find(|(known, _)| *known == note) {
            Some((_, names)) => names.push(name),
            None => notes.push((note, vec![name])),
        }
    }
    for (note, names) in notes {
        page.indent(2)
            .wrapped(&format!("{}: {note}", names.join(", ")));
    }
}

fn add_entries(rows: &mut Rows, entries: &[Entry], depth: usize) {
    for entry in entries {
        let name = format!("{}o {}", "  ".repeat(depth), entry.name);
        let (digest, so_far) = (short(&entry.digest), short(&entry.cumulative));
        let holds = entry.summary.as_deref().unwrap_or_default();
        rows.push(row(
            Style::new(),
            [&name, digest, so_far, &entry.source.to_string(), holds],
        ));
        if entry.children.len() <= MAX_LISTED
            || entry.children.iter().any(|it| it.cumulative.is_some())
        {
            add_entries(rows, &entry.children, depth + 1);
        }
    }
}

fn pair(page: &mut Page, a: &Lookup, b: &Lookup, differing: &[String]) {
    let mut rows = vec![row(
        DIM,
        ["entry", "first", "second", "", "so far", "source"],
    )];
    let only_a = a
        .entries
        .iter()
        .filter(|entry| b.entry(&entry.name).is_none());
    let (mut has_parted, is_flat) = (false, is_flat(a) || is_flat(b));
    let listed = b
        .entries
        .iter()
        .chain(only_a)
        .filter(|it| !is_flat || differing.contains(&it.name));
    for Entry { name, .. } in listed {
        let sides = [a.entry(name), b.entry(name)];
        if let ([Some(a), Some(b)], true) = (sides, is_flat) {
            let items = changed_items(a, b);
            if !items.is_empty() {
                rows.extend(items.into_iter().take(MAX_LISTED));
                continue;
            }
        }
        let [first, second] = sides.map(|it| it.map_or("absent", |it| short(&it.digest)));
        let differs = differing.contains(name);
        let equals = if first == second && first != "?" {
            "="
        } else {
            ""
        };
        let (style, rail, mark) = match (differs, has_parted) {
            (true, _) => (RED, '*', "DIFFERS"),
            (false, true) => (DIM, ':', equals),
            (false, false) => (Style::new(), 'o', equals),
        };
        let so_far = match sides.map(|it| it.map(|it| &it.cumulative)) {
            _ if has_parted => "follows",
            _ if differs => "parts",
            [Some(first), Some(second)] if first == second => short(first),
            _ => "?",
        };
        has_parted |= differs;
        let source = sides
            .iter()
            .flatten()
            .map(|it| it.source)
            .max()
            .unwrap_or_default();
        rows.push(row(
            style,
            [
                &format!("{rail} {name}"),
                first,
                second,
                mark,
                so_far,
                &source.to_string(),
            ],
        ));
    }
    if (a.shows_entries() || b.shows_entries()) && rows.len() > 1 {
        page.table(&without_column(rows, 4, is_flat));
    }
    key(page, "first key ", a);
    key(page, "second key", b);
}

fn changed_items(a: &Entry, b: &Entry) -> Rows {
    let changed = b.children.iter().filter_map(|new| {
        let old = a
            .children
            .iter()
            .find(|it| it.name == new.name && it.digest != new.digest)?;
        let source = old.source.max(new.source).to_string();
        Some(row(
            RED,
            [
                &format!("* {}", new.name),
                short(&old.digest),
                short(&new.digest),
                "DIFFERS",
                "",
                &source,
            ],
        ))
    });
    changed.collect()
}

fn key(page: &mut Page, label: &str, lookup: &Lookup) {
    page.indent(2).styled(DIM, label).plain("  ");
    page.styled(BOLD, lookup.key.as_deref().unwrap_or("unknown"));
    if lookup.key_source != Source::Unknown {
        let remark = lookup
            .verification_label()
            .map(|label| format!(", {label}"));
        page.styled(
            DIM,
            &format!("  ({}{})", lookup.key_source, remark.unwrap_or_default()),
        );
    }
    page.end();
}

fn flag(page: &mut Page, flag: &Flag) {
    match flag.included {
        true => page.indent(2).styled(GREEN, "in   "),
        false => page.indent(2).styled(DIM, "out  "),
    };
    page.plain(&flag.flag)
        .styled(DIM, &format!("  ({})", flag.origin))
        .end();
    page.indent(7).wrapped(&flag.reason);
    if let Some(warning) = &flag.warning {
        page.indent(7).styled(YELLOW, "Warning: ").wrapped(warning);
    }
}

fn row<const N: usize>(style: Style, cells: [&str; N]) -> (Style, Vec<String>) {
    (style, cells.map(String::from).to_vec())
}

fn short(digest: &Option<String>) -> &str {
    let digest = digest.as_deref().unwrap_or("?");
    digest.get(..8).unwrap_or(digest)
}
