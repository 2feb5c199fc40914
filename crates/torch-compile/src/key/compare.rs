//! How the components of two keys differ.

use whymiss_explain::line_diff::{self, Statement};
use whymiss_report::Row;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub name: &'a str,
    pub sides: [Option<&'a Component>; 2],
}

impl<'a> Change<'a> {
    /// The items that differ, or else itself.
    pub fn innermost(self) -> Vec<Self> {
        let items = changes(self.sides.map(|it| it.map_or(&[][..], |it| &it.children)));
        if items.is_empty() { vec![self] } else { items }
    }

    pub fn own_name(self) -> &'a str {
        let [a, b] = self.sides;
        a.or(b).map_or(self.name, Component::own_name)
    }

    pub fn texts(self) -> [Option<&'a str>; 2] {
        self.sides.map(|it| Some(&*it?.text))
    }
}

/// Texts do not decide it: one may hold an address, and another may leave out what differs.
pub fn differ(a: &Component, b: &Component) -> bool {
    if a.digest.is_some() && b.digest.is_some() {
        return a.digest != b.digest;
    }
    let mut items = a.children.iter().zip(&b.children);
    a.children.len() != b.children.len() || items.any(|(a, b)| a.name != b.name || differ(a, b))
}

pub fn changes(sides: [&[Rc<Component>]; 2]) -> Vec<Change<'_>> {
    let mut all = IndexMap::<&str, [Option<&Component>; 2]>::new();
    for (side, components) in sides.into_iter().enumerate() {
        for it in components {
            all.entry(&it.name).or_default()[side] = Some(it);
        }
    }
    all.retain(|_, [a, b]| a.zip(*b).is_none_or(|(a, b)| differ(a, b)));
    Vec::from_iter(all.into_iter().map(|(name, sides)| Change { name, sides }))
}

/// Of the items and the parts.
pub fn values(a: &Component, b: &Component) -> Vec<ValueChange> {
    let value = |it: Change| ValueChange::new(it.own_name(), it.texts().map(|it| Some(it?.into())));
    let items = changes([&a.children, &b.children]).into_iter().map(value);
    Vec::from_iter(items.chain(ValueChange::between(&a.parts, &b.parts)))
}

/// Empty unless they are graphs with other code.
pub fn lines(a: &Component, b: &Component) -> Vec<Row> {
    let [a, b] = [a, b].map(|it| it.statements().map(String::from).map(Statement::plain));
    line_diff::rows(&a.collect_vec(), &b.collect_vec())
}
