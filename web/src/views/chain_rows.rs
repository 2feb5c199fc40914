//! Which rows of a hash tree are drawn. A key may have 700 entries, of which one differs.

use std::collections::HashMap;

use whymiss_report::{Comparison, Entry};

use super::digests::Sides;
use super::pairing::pair_up;

/// A longer list of entries is folded.
pub const MAX_UNFOLDED: usize = 16;
const FIRST_OF_FOLDED: usize = 12;

pub enum Line<'a> {
    Entry(ChainRow<'a>),
    Folded {
        parent: &'a str,
        depth: usize,
        count: usize,
        are_same: bool,
    },
}

pub struct ChainRow<'a> {
    pub sides: Sides<'a>,
    pub depth: usize,
    pub differs: bool,
}

pub struct View<'a> {
    pub open: Option<&'a str>,
    /// In lower case.
    pub search: &'a str,
    /// How many more of its children the user has asked for, by parent.
    pub unfolded: &'a HashMap<String, usize>,
}

pub fn lines<'a>(comparison: &'a Comparison, view: &View) -> Vec<Line<'a>> {
    let theirs = comparison.b.as_ref().map_or(&[][..], |b| &b.entries);
    let mut top = align(&comparison.a.entries, theirs, 0);
    for row in &mut top {
        row.differs = comparison.differing.contains(&row.entry().name);
    }
    let mut lines = Vec::new();
    add_lines("", top, view, &mut lines);
    lines
}

/// Of an entry with too many children to look through, the first that differs.
pub fn differing_part<'a>(comparison: &'a Comparison, name: &str) -> Option<&'a Entry> {
    let parent = ChainRow {
        sides: [comparison.a.entry(name), comparison.b.as_ref()?.entry(name)],
        depth: 0,
        differs: true,
    };
    let children = Some(parent.children()).filter(|it| it.len() > MAX_UNFOLDED)?;
    Some(children.iter().find(|it| it.differs)?.entry())
}

fn add_lines<'a>(
    parent: &'a str,
    mut rows: Vec<ChainRow<'a>>,
    view: &View,
    lines: &mut Vec<Line<'a>>,
) {
    let is_searching = !view.search.is_empty();
    if is_searching {
        rows.retain(|row| row.holds(&|it| matches(it, view.search)));
    }
    let is_open = |row: &ChainRow| row.holds(&|it| Some(&*it.name) == view.open);
    let (total, depth) = (rows.len(), rows.first().map_or(0, |it| it.depth));
    let differing = rows.iter().filter(|it| it.differs).count();
    let mut are_same = false;
    if total > MAX_UNFOLDED {
        let extra = view.unfolded.get(parent).copied().unwrap_or(0);
        let first = if differing == 0 { FIRST_OF_FOLDED } else { 0 };
        let mut slots = [
            0..first + extra.saturating_sub(differing.saturating_sub(MAX_UNFOLDED)),
            0..MAX_UNFOLDED + extra,
        ];
        are_same = differing > 0 && differing <= MAX_UNFOLDED + extra;
        rows.retain(|row| slots[usize::from(row.differs)].next().is_some() || is_open(row));
    }
    let count = total - rows.len();
    for row in rows {
        let (name, children) = (&row.entry().name, row.children());
        let shows_children =
            is_searching || is_open(&row) || (row.differs && children.len() > MAX_UNFOLDED);
        lines.push(Line::Entry(row));
        if shows_children {
            add_lines(name, children, view, lines);
        }
    }
    lines.extend((count > 0).then_some(Line::Folded {
        parent,
        depth,
        count,
        are_same,
    }));
}

fn matches(entry: &Entry, search: &str) -> bool {
    let texts = [Some(&entry.name), entry.summary.as_ref()];
    let mut texts = texts.into_iter().flatten();
    texts.any(|it| it.to_lowercase().contains(search))
}

fn align<'a>(ours: &'a [Entry], theirs: &'a [Entry], depth: usize) -> Vec<ChainRow<'a>> {
    let pairs = pair_up(ours, theirs, |entry| &*entry.name);
    let rows = pairs.into_iter().map(|sides| ChainRow {
        sides,
        depth,
        differs: false,
    });
    rows.collect()
}

impl<'a> ChainRow<'a> {
    pub fn entry(&self) -> &'a Entry {
        let [ours, theirs] = self.sides;
        theirs.or(ours).expect("a row has at least one side")
    }

    fn children(&self) -> Vec<Self> {
        let [ours, theirs] = self
            .sides
            .map(|side| side.map_or(&[][..], |side| &side.children));
        let mut children = align(ours, theirs, self.depth + 1);
        for child in &mut children {
            child.differs = self.differs && !child.is_same();
        }
        children
    }

    /// Whether it or an entry under it is wanted.
    fn holds(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> bool {
        let mut sides = self.sides.into_iter().flatten();
        sides.any(|it| it.find(is_wanted).is_some())
    }

    fn is_same(&self) -> bool {
        match self.sides {
            [Some(a), Some(b)] if a.digest.is_some() => a.digest == b.digest,
            [Some(a), Some(b)] => b.digest.is_none() && a.summary == b.summary,
            _ => false,
        }
    }
}
