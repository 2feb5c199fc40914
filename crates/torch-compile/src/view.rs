//! What a lookup shows and predicts when it is asked.

use std::rc::Rc;

use whymiss_explain::line_diff;
use whymiss_model::{Detail, Finding, Inspected, rows};
use whymiss_report::{Control, Edit, Problem, Row, Section, Source};

use crate::assemble::lookups::{Key, TorchLookup};
use crate::causes::keys::{self, case};
use crate::key::component::{self, Component, GRAPH};
use crate::key::what_if;

impl Detail for TorchLookup {
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        let later = later.and_then(|it| it.of::<Self>()?.own().find(entry));
        match (self.own().find(entry), later) {
            (Some(a), Some(b)) if case::differ(a, b) => changes(a, b),
            (Some(only), _) | (None, Some(only)) => contents(only),
            (None, None) => Vec::new(),
        }
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        later
            .of::<Self>()
            .map(|it| keys::explain([self, it]))
            .unwrap_or_default()
    }

    fn hashed_bytes(&self, entry: &str) -> Option<Rc<Vec<u8>>> {
        self.own().find(entry)?.bytes.clone()
    }

    fn controls(&self) -> Vec<Control> {
        what_if::controls(&self.own().components, self.table())
    }

    fn predict(&self, edits: &[Edit]) -> Option<Result<Inspected, Problem>> {
        Some(rerun(self, edits).map_err(|message| Problem {
            file: "what-if".into(),
            message,
        }))
    }
}

fn rerun(lookup: &TorchLookup, edits: &[Edit]) -> Result<Inspected, String> {
    let own = lookup.own();
    if own.components.is_empty() {
        return Err("the trace has no components of an AOTAutograd key; a capture has them".into());
    }
    if let Some(edit) = edits.iter().find(|it| what_if::turns_off(it, own.cache)) {
        return Err(format!(
            "with this edit of {} the cache is off, so a rerun makes no key and compiles",
            edit.setting.name()
        ));
    }
    let rerun = what_if::predict(
        &own.components,
        own.hashed.as_deref(),
        lookup.table(),
        edits,
    )?;
    let key = rerun
        .hashed
        .as_ref()
        .map(|it| it.key.clone())
        .or(own.key.clone().filter(|_| !rerun.is_changed));
    let key = Key {
        cache: own.cache,
        key,
        components: rerun.components,
        hashed: rerun.hashed.map(Rc::new),
        looked: None,
    };
    let edited = TorchLookup {
        keys: [key].into(),
        place: 0,
        ..lookup.clone()
    };
    let flags = edited.flags();
    let mut inspected = edited.inspected(flags);
    if inspected.lookup.key.is_some() {
        inspected.lookup.key_source = Source::Predicted;
    }
    Ok(inspected)
}

fn contents(component: &Component) -> Vec<Section> {
    let listing = |lines: &mut dyn Iterator<Item = &str>| lines.map(|it| Row::new([it])).collect();
    let own = match &*component.name {
        GRAPH => Some(Section::listing(
            "Graph",
            listing(&mut component::statements(&component.text)),
        )),
        _ if component.text.is_empty() || !component.children.is_empty() => None,
        _ => Some(Section::listing(
            "Value",
            listing(&mut component.text.lines()),
        )),
    };
    let values = Some(case::values(component)).filter(|it| !it.is_empty());
    own.into_iter()
        .chain(values.map(|it| Section::table("Items", &["name", "value"], rows::plain(it))))
        .collect()
}

fn changes(a: &Component, b: &Component) -> Vec<Section> {
    let changed = case::changed_values(a, b);
    let mut rows = Vec::from_iter(
        changed
            .iter()
            .map(|it| rows::change(&it.name, it.values.each_ref())),
    );
    let lines = line_diff::rows(&case::statements(a), &case::statements(b));
    if a.name == GRAPH && !lines.is_empty() {
        return vec![Section::listing("Changes to the graph", lines)];
    }
    if rows.is_empty() && a.text != b.text && a.children.is_empty() {
        rows.push(rows::change(
            a.own_name(),
            [&Some(a.text.clone()), &Some(b.text.clone())],
        ));
    }
    vec![match rows.is_empty() {
        true => Section::remark(
            "Changes",
            "The digests differ, though torch prints the two alike.",
        ),
        false => Section::of_pair("Changes", "name", &[], rows),
    }]
}
