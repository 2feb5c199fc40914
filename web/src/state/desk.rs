//! The user's work, and apart from it each example that was opened. All can be undone.

use std::collections::BTreeMap;
use std::rc::Rc;

use whymiss_report::{Edit, SharedAnswer};

use super::history::History;
use super::{Catalogue, Input, Route};

/// Files, and the edits of a what-if.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub inputs: Rc<[Input]>,
    pub edits: Rc<[Edit]>,
    /// One that came in a link, in place of files.
    pub answer: Option<Rc<SharedAnswer>>,
}

#[derive(Default)]
pub struct Desk {
    pub own: History<Draft>,
    /// The user's work as it was last saved, or as the page itself holds it.
    pub kept: Draft,
    /// By example, lesson and step.
    samples: BTreeMap<[Option<String>; 3], History<Draft>>,
    /// Kept, so that steps which share an example need not load it again.
    example_files: BTreeMap<String, Rc<[Input]>>,
}

impl Desk {
    pub fn shown(&self, route: &Route) -> &History<Draft> {
        self.samples.get(&place(route)).unwrap_or(&self.own)
    }

    pub fn shown_mut(&mut self, route: &Route) -> &mut History<Draft> {
        self.samples.get_mut(&place(route)).unwrap_or(&mut self.own)
    }

    /// Makes the route's example ready. One that was opened before keeps its edits.
    pub fn prepare(&mut self, route: &Route, catalogue: &Catalogue) {
        if let Some(fresh) = self.fresh(route, catalogue) {
            self.samples
                .entry(place(route))
                .or_insert_with(|| History::starting_with(fresh));
        }
    }

    /// Puts the route's example or step back as it first was.
    pub fn restore(&mut self, route: &Route, catalogue: &Catalogue) {
        if let Some(fresh) = self.fresh(route, catalogue) {
            self.shown_mut(route).change(fresh, "start again".into());
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.own.current.inputs.is_empty() && self.own.current != self.kept
    }

    fn fresh(&mut self, route: &Route, catalogue: &Catalogue) -> Option<Draft> {
        let id = route.example.clone()?;
        let inputs = self
            .example_files
            .entry(id)
            .or_insert_with_key(|id| catalogue.inputs(id).into());
        let edits = catalogue.step(route).map_or(&[][..], |step| &step.edits);
        Some(Draft {
            inputs: inputs.clone(),
            edits: edits.into(),
            answer: None,
        })
    }
}

fn place(route: &Route) -> [Option<String>; 3] {
    let step = route
        .step
        .clone()
        .filter(|it| it != "1" && route.lesson.is_some());
    [route.example.clone(), route.lesson.clone(), step]
}
