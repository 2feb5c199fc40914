//! The user's work, and apart from it the example that is shown. Both can be undone.

use std::collections::BTreeMap;
use std::rc::Rc;

use whymiss_report::{Edit, SharedAnswer, Side};

use super::history::History;
use super::{Catalogue, Input, Route, Work};

/// Files, and the edits of a what-if.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub inputs: Rc<[Input]>,
    pub edits: Rc<[Edit]>,
    /// One that came in a link, in place of files.
    pub answer: Option<Rc<SharedAnswer>>,
}

/// For each file of an example, the run that it is in now.
pub type ExampleSides = Vec<Option<Side>>;

#[derive(Default)]
pub struct Drafts {
    pub own: History<Draft>,
    /// The user's work as it was last saved, or as the page itself holds it.
    pub kept: Draft,
    example: Option<Example>,
    /// Kept, so that steps which share an example need not load it again.
    example_files: BTreeMap<String, Rc<[Input]>>,
}

struct Example {
    /// The example, the lesson and the step.
    place: [Option<String>; 3],
    fresh: Draft,
    history: History<Draft>,
}

impl From<Work> for Draft {
    fn from(work: Work) -> Self {
        Self {
            inputs: work.inputs.into(),
            edits: work.edits.into(),
            answer: work.answer,
        }
    }
}

impl Drafts {
    pub fn shown(&self) -> &History<Draft> {
        self.example.as_ref().map_or(&self.own, |it| &it.history)
    }

    pub fn shown_mut(&mut self) -> &mut History<Draft> {
        self.of_mut(self.example.is_some())
    }

    pub fn of_mut(&mut self, is_example: bool) -> &mut History<Draft> {
        let example = self.example.as_mut().filter(|_| is_example);
        example.map_or(&mut self.own, |it| &mut it.history)
    }

    /// An example keeps its changes only for as long as it is shown.
    pub fn follow(&mut self, route: &Route, catalogue: &Catalogue) {
        if self
            .example
            .as_ref()
            .is_none_or(|it| it.place != place(route))
        {
            self.start_again(route, catalogue);
        }
    }

    pub fn start_again(&mut self, route: &Route, catalogue: &Catalogue) {
        self.example = route.example.clone().map(|id| {
            let files = self.example_files.entry(id);
            let fresh = Draft {
                inputs: files
                    .or_insert_with_key(|id| catalogue.inputs(id).into())
                    .clone(),
                edits: catalogue.step(route).map_or(&[][..], |it| &it.edits).into(),
                answer: None,
            };
            Example {
                place: place(route),
                history: History::starting_with(fresh.clone()),
                fresh,
            }
        });
    }

    /// `None` unless an example is shown, and is no longer as it began.
    pub fn example_sides(&self) -> Option<ExampleSides> {
        let example = self.example.as_ref()?;
        let now = Some(&example.history.current).filter(|it| **it != example.fresh)?;
        let side = |file: &Input| Some(now.inputs.iter().find(|it| it.blob == file.blob)?.side);
        Some(example.fresh.inputs.iter().map(side).collect())
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.own.current.inputs.is_empty() && self.own.current != self.kept
    }

    /// Whether the user has never had work in this tab.
    pub fn is_untouched(&self) -> bool {
        self.own.current == Draft::default() && self.own.steps() == Default::default()
    }
}

fn place(route: &Route) -> [Option<String>; 3] {
    let step = route
        .step
        .clone()
        .filter(|it| it != "1" && route.lesson.is_some());
    [route.example.clone(), route.lesson.clone(), step]
}
