//! What a lookup shows and predicts when it is asked.

use whymiss_model::{Detail, rows};
use whymiss_report::{Control, Edit, Problem, Row, Section};

use crate::causes::keys;
use crate::key::{compare, what_if};
use crate::prelude::*;

impl Detail for TorchLookup {
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        let later = later.and_then(|it| it.of::<Self>()?.own().find(entry));
        match (self.own().find(entry), later) {
            (Some(a), Some(b)) if compare::differ(a, b) => vec![changes(a, b)],
            (a, b) => a.or(b).map_or(Vec::new(), |it| contents(it)),
        }
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        let case = later.of().map(|later| Case::of([self, later]));
        case.map_or(Vec::new(), |mut it| keys::detect(&mut it))
    }

    fn hashed_bytes(&self, entry: &str) -> Option<Rc<Vec<u8>>> {
        self.own().find(entry)?.bytes.clone()
    }

    fn controls(&self) -> Vec<Control> {
        what_if::controls(self.own(), self.table())
    }

    fn predict(&self, edits: &[Edit]) -> Option<Result<Inspected, Problem>> {
        let file = "what-if".into();
        Some(rerun(self.clone(), edits).map_err(|message| Problem { file, message }))
    }
}

fn rerun(mut lookup: TorchLookup, edits: &[Edit]) -> Result<Inspected, String> {
    let key = what_if::predict(lookup.own(), lookup.table(), edits)?;
    (lookup.keys, lookup.place) = ([key].into(), 0);
    let flags = lookup.flags();
    let mut inspected = lookup.inspected(flags);
    if inspected.lookup.key.is_some() {
        inspected.lookup.key_source = Source::Predicted;
    }
    Ok(inspected)
}

fn contents(component: &Component) -> Vec<Section> {
    let (mut sections, row) = (Vec::new(), |line| Row::new([line]));
    if component.name == GRAPH {
        let lines = component.statements().map(row);
        sections.push(Section::listing("Graph", lines.collect()));
    } else if !component.text.is_empty() && component.children.is_empty() {
        let lines = component.text.lines().map(row);
        sections.push(Section::listing("Value", lines.collect()));
    }
    let rows = Vec::from_iter(component.values().map(<[_; 2]>::from).map(Row::new));
    if !rows.is_empty() {
        sections.push(Section::table("Items", &["name", "value"], rows));
    }
    sections
}

fn changes(a: &Component, b: &Component) -> Section {
    let lines = compare::lines(a, b);
    if !lines.is_empty() {
        return Section::listing("Changes to the graph", lines);
    }
    let mut changed = compare::values(a, b);
    if changed.is_empty() && a.text != b.text && a.children.is_empty() {
        let texts = [a, b].map(|it| Some(it.text.clone()));
        changed.push(ValueChange::new(a.own_name(), texts));
    }
    if changed.is_empty() {
        let note = "The digests differ, though torch prints the two alike.";
        return Section::remark("Changes", note);
    }
    let row = |it: &ValueChange| rows::change(&it.name, it.values.each_ref());
    Section::of_pair("Changes", "name", &[], changed.iter().map(row).collect())
}
