//! Which rows of a hash tree are drawn. A key may have 700 entries, of which one differs.

use std::collections::HashMap;

use whymiss_report::{Comparison, Entry, Lookup};

use super::digests::Sides;
use super::pairing::pair_up;

/// A longer list of entries is folded.
pub const MAX_UNFOLDED: usize = 16;
const FIRST_OF_FOLDED: usize = 12;

pub enum Line<'a> {
    Entry(ChainRow<'a>),
    Folded(Folded<'a>),
}

pub struct Folded<'a> {
    pub parent: &'a str,
    pub depth: usize,
    pub count: usize,
    pub are_same: bool,
}

pub struct ChainRow<'a> {
    pub sides: Sides<'a>,
    pub depth: usize,
    pub differs: bool,
}

pub struct View<'a> {
    pub open: Option<&'a str>,
    /// In lower case.
    pub search: String,
    /// How many more of its children the user has asked for, by parent.
    pub unfolded: &'a HashMap<String, usize>,
}

pub fn lines<'a>(comparison: &'a Comparison, view: &View) -> Vec<Line<'a>> {
    let (a, b) = (&comparison.a, comparison.b.as_ref());
    let is_drawn = |it: &Lookup| it.shows_entries() || it.key.is_none();
    if !is_drawn(a) && !b.is_some_and(is_drawn) {
        return Vec::new();
    }
    let is_listed = |it: &Entry| comparison.differing.contains(&it.name);
    let differs = |[ours, theirs]: Sides| theirs.or(ours).is_some_and(is_listed);
    let top = align([&a.entries, b.map_or(&[], |b| &b.entries)], 0, differs);
    lines_under("", top, view)
}

/// Of an entry with too many children to look through, the first that differs.
pub fn differing_part<'a>(comparison: &'a Comparison, name: &str) -> Option<&'a Entry> {
    let sides = [comparison.a.entry(name), comparison.b.as_ref()?.entry(name)];
    let children = Some(children(sides, 0, true)).filter(|it| it.len() > MAX_UNFOLDED)?;
    Some(children.iter().find(|it| it.differs)?.entry())
}

fn lines_under<'a>(parent: &'a str, mut rows: Vec<ChainRow<'a>>, view: &View) -> Vec<Line<'a>> {
    let is_searching = !view.search.is_empty();
    let matches = |text: &String| text.to_lowercase().contains(&view.search);
    if is_searching {
        rows.retain(|row| row.holds(&|it| matches(&it.name) || it.summary.iter().any(matches)));
    }
    let is_open = |row: &ChainRow| row.holds(&|it| Some(&*it.name) == view.open);
    let (total, depth) = (rows.len(), rows.first().map_or(0, |it| it.depth));
    let differing = rows.iter().filter(|it| it.differs).count();
    let extra = view.unfolded.get(parent).copied().unwrap_or(0);
    if total > MAX_UNFOLDED {
        let first = if differing == 0 { FIRST_OF_FOLDED } else { 0 };
        let same = first + extra.saturating_sub(differing.saturating_sub(MAX_UNFOLDED));
        let mut slots = [0..same, 0..MAX_UNFOLDED + extra];
        rows.retain(|row| slots[usize::from(row.differs)].next().is_some() || is_open(row));
    }
    let folded = Folded {
        parent,
        depth,
        count: total - rows.len(),
        are_same: (1..=MAX_UNFOLDED + extra).contains(&differing),
    };
    let mut lines = Vec::new();
    for row in rows {
        let (name, children) = (&row.entry().name, children(row.sides, depth, row.differs));
        let shows_children =
            is_searching || is_open(&row) || (row.differs && children.len() > MAX_UNFOLDED);
        lines.push(Line::Entry(row));
        if shows_children {
            lines.extend(lines_under(name, children, view));
        }
    }
    lines.extend((folded.count > 0).then_some(Line::Folded(folded)));
    lines
}

fn children(parent: Sides<'_>, depth: usize, differs: bool) -> Vec<ChainRow<'_>> {
    let children = parent.map(|side| side.map_or(&[][..], |side| &side.children));
    align(children, depth + 1, |child| match child {
        _ if !differs => false,
        [Some(a), Some(b)] if a.digest.is_some() => a.digest != b.digest,
        [Some(a), Some(b)] => b.digest.is_some() || a.summary != b.summary,
        _ => true,
    })
}

fn align<'a>(
    [ours, theirs]: [&'a [Entry]; 2],
    depth: usize,
    differs: impl Fn(Sides) -> bool,
) -> Vec<ChainRow<'a>> {
    let pairs = pair_up(ours, theirs, |entry| &*entry.name).into_iter();
    Vec::from_iter(pairs.map(|sides| ChainRow {
        sides,
        depth,
        differs: differs(sides),
    }))
}

impl Line<'_> {
    pub fn row(&self) -> Option<&ChainRow<'_>> {
        match self {
            Self::Entry(row) => Some(row),
            Self::Folded(_) => None,
        }
    }
}

impl<'a> ChainRow<'a> {
    pub fn entry(&self) -> &'a Entry {
        let [ours, theirs] = self.sides;
        theirs.or(ours).expect("a row has at least one side")
    }

    /// Whether it or an entry under it is wanted.
    fn holds(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> bool {
        let mut sides = self.sides.into_iter().flatten();
        sides.any(|it| it.find(is_wanted).is_some())
    }
}
