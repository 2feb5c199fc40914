//! The hash tree of one lookup, or of two side by side.

use anstyle::Style;
use itertools::{Itertools, chain};
use whymiss_model::grouped;
use whymiss_model::words::led_by;
use whymiss_report::{Entry, Flag, Lookup, Outcome, Source, Trees};

use super::page::{BOLD, DIM, GREEN, Page, RED, Row, YELLOW, row};

/// Past this many items, entries or flags, only those that matter are listed. The JSON has all.
const MAX_LISTED: usize = 20;
const MAX_FLAGS_LISTED: usize = 200;

pub fn trees(page: &mut Page, trees: &Trees) {
    trees.sides.iter().for_each(|it| heading(page, it));
    match trees.sides[..] {
        [a, b] => pair(page, a, b, trees.differing),
        _ => single(page, trees.last()),
    }
}

fn heading(page: &mut Page, lookup: &Lookup) {
    let framework = lookup.framework_name.clone() + &led_by(" ", lookup.release.as_ref());
    let rank = lookup.rank.map(|rank| format!("rank {rank}"));
    let outcome = (lookup.outcome != Outcome::Unknown).then(|| lookup.outcome.to_string());
    let mut facts = chain!([framework, format!("run {}", lookup.run)], rank, outcome);
    page.styled(BOLD, lookup.module.as_deref().unwrap_or("lookup"));
    page.line(DIM, &format!("  {}", facts.join(" · ")));
}

fn single(page: &mut Page, lookup: &Lookup) {
    let heading = ["entry", "this entry", "so far", "source", "holds"];
    let mut rows = vec![row(DIM, heading)];
    add_entries(&mut rows, &lookup.entries, 0);
    if lookup.shows_entries() {
        page.table(&without_column(rows, 2, are_flat(&lookup.entries)));
    }
    key(page, "key", lookup);
    // A note that several entries share is printed once.
    let noted = lookup.entries.iter().filter(|it| it.note.is_some());
    for alike in grouped(noted.filter(|_| lookup.shows_entries()), |it| &it.note) {
        let names = alike.iter().map(|it| &it.name).join(", ");
        page.indent(2)
            .wrapped(&(names + &led_by(": ", alike[0].note.as_ref())));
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

/// Whether they make one hash together, with no running digest.
fn are_flat(entries: &[Entry]) -> bool {
    entries.len() > MAX_LISTED && entries.iter().all(|it| it.cumulative.is_none())
}

fn without_column(mut rows: Vec<Row>, column: usize, is_unwanted: bool) -> Vec<Row> {
    for (_, cells) in rows.iter_mut().filter(|_| is_unwanted) {
        cells.remove(column);
    }
    rows
}

fn add_entries(rows: &mut Vec<Row>, entries: &[Entry], depth: usize) {
    for entry in entries {
        let name = format!("{}o {}", "  ".repeat(depth), entry.name);
        let (digest, so_far) = (short(&entry.digest), short(&entry.cumulative));
        let (source, children) = (entry.source.to_string(), &entry.children);
        let holds = entry.summary.as_deref().unwrap_or_default();
        rows.push(row(Style::new(), [&name, digest, so_far, &source, holds]));
        if !are_flat(children) {
            add_entries(rows, children, depth + 1);
        }
    }
}

fn pair(page: &mut Page, a: &Lookup, b: &Lookup, differing: &[String]) {
    let heading = ["entry", "first", "second", "", "so far", "source"];
    let (mut rows, mut has_parted) = (vec![row(DIM, heading)], false);
    let is_flat = are_flat(&a.entries) || are_flat(&b.entries);
    let names = b.entry_names_with(a);
    for name in names.filter(|it| !is_flat || differing.contains(it)) {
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
        let is_equal = first == second && first != "?";
        let equals = if is_equal { "=" } else { "" };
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
        let source = sides.iter().flatten().map(|it| it.source).max();
        let (name, source) = (format!("{rail} {name}"), led_by("", source));
        rows.push(row(style, [&name, first, second, mark, so_far, &source]));
    }
    if (a.shows_entries() || b.shows_entries()) && rows.len() > 1 {
        page.table(&without_column(rows, 4, is_flat));
    }
    key(page, "first key ", a);
    key(page, "second key", b);
}

fn changed_items(a: &Entry, b: &Entry) -> Vec<Row> {
    let changed = b.children.iter().filter_map(|new| {
        let mut earlier = a.children.iter();
        let old = earlier.find(|it| it.name == new.name && it.digest != new.digest)?;
        let name = format!("* {}", new.name);
        let [first, second] = [old, new].map(|it| short(&it.digest));
        let source = old.source.max(new.source).to_string();
        Some(row(RED, [&name, first, second, "DIFFERS", "", &source]))
    });
    changed.collect()
}

fn key(page: &mut Page, label: &str, lookup: &Lookup) {
    page.indent(2).styled(DIM, label).plain("  ");
    page.styled(BOLD, lookup.key.as_deref().unwrap_or("unknown"));
    if lookup.key_source != Source::Unknown {
        let remark = led_by(", ", lookup.verification_label());
        page.styled(DIM, &format!("  ({}{remark})", lookup.key_source));
    }
    page.end();
}

fn flag(page: &mut Page, flag: &Flag) {
    match flag.included {
        true => page.indent(2).styled(GREEN, "in   "),
        false => page.indent(2).styled(DIM, "out  "),
    };
    page.plain(&flag.flag)
        .line(DIM, &format!("  ({})", flag.origin));
    page.indent(7).wrapped(&flag.reason);
    if let Some(warning) = &flag.warning {
        page.indent(7).styled(YELLOW, "Warning: ").wrapped(warning);
    }
}

fn short(digest: &Option<String>) -> &str {
    let digest = digest.as_deref().unwrap_or("?");
    digest.get(..8).unwrap_or(digest)
}
