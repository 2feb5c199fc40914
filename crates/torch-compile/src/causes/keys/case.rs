//! Two lookups, and the components in which their compiles differ. Each cause takes those that it explains.

use std::rc::Rc;

use whymiss_explain::line_diff::Statement;
use whymiss_model::ValueChange;

use crate::assemble::lookups::{Key, TorchLookup};
use crate::key::Cache;
use crate::key::component::{self, Component, GRAPH, Values};

pub struct Case<'a> {
    pub lookups: [&'a TorchLookup; 2],
    pub is_same_key: bool,
    /// The keys that show most. The lookups of one compile all give one answer.
    pub keys: [&'a Key; 2],
    pub open: Vec<Change<'a>>,
    pub has_cause: bool,
}

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub name: &'a str,
    pub sides: [Option<&'a Rc<Component>>; 2],
}

impl<'a> Case<'a> {
    pub fn of(lookups: [&'a TorchLookup; 2]) -> Self {
        let own = lookups.map(TorchLookup::own);
        let is_same_key = own[0].key.is_some() && own[0].key == own[1].key;
        let of_cache = |cache| {
            let [a, b] = lookups.map(|it| it.keys.iter().filter(move |it| it.cache == cache));
            a.zip(b).map(<[_; 2]>::from)
        };
        let mut all = of_cache(Cache::Autograd).chain(of_cache(Cache::FxGraph));
        let keys = all
            .find(|[a, b]| {
                !is_same_key
                    && a.key != b.key
                    && !a.components.is_empty()
                    && !b.components.is_empty()
            })
            .unwrap_or(own);
        let is_shown = !is_same_key && keys.iter().all(|it| !it.components.is_empty());
        let open = if is_shown {
            changes(keys.map(|it| &it.components[..]))
        } else {
            Vec::new()
        };
        Self {
            lookups,
            is_same_key,
            keys,
            open,
            has_cause: false,
        }
    }

    pub fn function(&self) -> &str {
        &self.lookups[1].function
    }

    pub fn take(&mut self, name: &str) -> Option<Change<'a>> {
        let at = self.open.iter().position(|it| it.name == name)?;
        Some(self.open.remove(at))
    }
}

impl<'a> Change<'a> {
    /// The items that differ, or else itself.
    pub fn innermost(self) -> Vec<Change<'a>> {
        let items = changes(self.sides.map(|it| it.map_or(&[][..], |it| &it.children)));
        if items.is_empty() { vec![self] } else { items }
    }

    pub fn own_name(self) -> &'a str {
        self.sides
            .into_iter()
            .flatten()
            .next()
            .map_or(self.name, |it| it.own_name())
    }

    pub fn texts(self) -> [Option<&'a str>; 2] {
        self.sides.map(|it| Some(&*it?.text))
    }
}

/// Texts do not decide it: one may hold an address, and another may leave out what differs.
pub fn differ(a: &Component, b: &Component) -> bool {
    match a.digest.as_ref().zip(b.digest.as_ref()) {
        Some((a, b)) => a != b,
        None => {
            a.children.len() != b.children.len()
                || a.children
                    .iter()
                    .zip(&b.children)
                    .any(|(a, b)| a.name != b.name || differ(a, b))
        }
    }
}

fn changes<'a>(sides: [&'a [Rc<Component>]; 2]) -> Vec<Change<'a>> {
    let [a, b] = sides.map(|all| {
        std::collections::HashMap::<_, _>::from_iter(all.iter().map(|it| (&*it.name, it)))
    });
    let names = whymiss_model::distinct(sides.into_iter().flatten().map(|it| &*it.name));
    let all = names.map(|name| Change {
        name,
        sides: [a.get(name).copied(), b.get(name).copied()],
    });
    all.filter(|it| {
        it.sides[0]
            .zip(it.sides[1])
            .is_none_or(|(a, b)| differ(a, b))
    })
    .collect()
}

pub fn values(component: &Component) -> Values {
    let items = component
        .children
        .iter()
        .map(|it| (it.own_name().into(), it.text.clone()));
    items.chain(component.parts.iter().cloned()).collect()
}

pub fn changed_values(a: &Component, b: &Component) -> Vec<ValueChange> {
    let items = changes([&a.children, &b.children]).into_iter();
    let items =
        items.map(|it| ValueChange::new(it.own_name(), it.texts().map(|it| it.map(Into::into))));
    items
        .chain(ValueChange::between(&a.parts, &b.parts))
        .collect()
}

pub fn statements(graph: &Component) -> Vec<Statement> {
    let lines = component::statements(&graph.text).filter(|_| graph.name == GRAPH);
    lines.map(|it| Statement::plain(it.into())).collect()
}
