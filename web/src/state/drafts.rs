//! The user's work, and apart from it the example that is shown. Both can be undone.

use super::{History, Input, Work};
use crate::prelude::*;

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
    /// With how it began.
    pub example: Option<(History<Draft>, Draft)>,
}

impl Draft {
    pub fn new(inputs: Rc<[Input]>, edits: &[Edit]) -> Self {
        Self {
            inputs,
            edits: edits.into(),
            answer: None,
        }
    }
}

impl From<Work> for Draft {
    fn from(work: Work) -> Self {
        Self {
            inputs: work.files,
            edits: work.edits,
            answer: work.answer,
        }
    }
}

impl Drafts {
    pub fn shown(&self) -> &History<Draft> {
        self.example.as_ref().map_or(&self.own, |it| &it.0)
    }

    pub fn shown_mut(&mut self) -> &mut History<Draft> {
        self.of_mut(self.example.is_some())
    }

    pub fn of_mut(&mut self, is_example: bool) -> &mut History<Draft> {
        let example = self.example.as_mut().filter(|_| is_example);
        example.map_or(&mut self.own, |it| &mut it.0)
    }

    /// `None` unless an example is shown, and is no longer as it began.
    pub fn example_sides(&self) -> Option<ExampleSides> {
        let (History { current: now, .. }, fresh) = self.example.as_ref()?;
        let side = |file: &Input| Some(now.inputs.iter().find(|it| it.blob == file.blob)?.side);
        (now != fresh).then(|| fresh.inputs.iter().map(side).collect())
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.own.current.inputs.is_empty() && self.own.current != self.kept
    }

    /// Whether the user has never had work in this tab.
    pub fn is_untouched(&self) -> bool {
        self.own.current == Draft::default() && self.own.steps() == Default::default()
    }
}
