//! The actions that change files or edits. Each is one step of the undo history.

use super::App;
use crate::prelude::*;
use crate::state::{Draft, History, Input, Route, Work, names};

impl App {
    /// The user's files are never mixed with an example's, so this leaves the example.
    pub(super) fn add(&mut self, files: Vec<Input>) {
        let name = format!("add {}", names(&files));
        let own = &mut self.state.drafts.own;
        change_files(own, [&own.current.inputs, &*files].concat().into(), name);
        self.go(match self.state.route.example {
            None => self.state.route.without_numbers(),
            Some(_) => Route::default(),
        });
    }

    /// `origin` says where it came from, such as a file's name.
    pub(super) fn open(&mut self, origin: &str, work: Work) -> Result<(), String> {
        let route = self.state.catalogue.resolve(work.view.clone())?;
        self.go(work.view.clone());
        let state = &mut self.state;
        if route.example.is_some() {
            state.start_example_again();
            change_example(&mut state.drafts.shown_mut().current, work);
        } else if work.has_inputs() || !work.edits.is_empty() || state.embedded {
            let is_unsaved = state.drafts.has_unsaved_work() && !state.embedded;
            let drafts = &mut state.drafts;
            match drafts.is_untouched() {
                true => drafts.own.current = work.into(),
                false => drafts.own.change(work.into(), format!("open {origin}")),
            }
            state.replaced_by = is_unsaved.then(|| origin.to_owned());
        }
        Ok(())
    }

    /// `name` is given the names of the files that go.
    pub(super) fn remove(
        &mut self,
        goes: impl Fn(&Input) -> bool,
        name: impl Fn(String) -> String,
    ) {
        let (gone, kept): (Vec<_>, _) = self.state.inputs().iter().cloned().partition(goes);
        self.set_inputs(kept.into(), name(names(&gone)));
    }

    pub(super) fn swap(&mut self) {
        let swap = |it: &Input| it.on(if it.side == Side::A { Side::B } else { Side::A });
        let swapped = self.state.inputs().iter().map(swap).collect();
        self.set_inputs(swapped, "swap the runs".into());
    }

    /// `None` restores the setting's recorded value.
    pub(super) fn edit(&mut self, setting: &Setting, edit: Option<Edit>) {
        let history = self.state.drafts.shown_mut();
        let mut draft = history.current.clone();
        let others = draft.edits.iter().filter(|it| it.setting != *setting);
        draft.edits = others.cloned().chain(edit).collect();
        let name = format!("edit {}", setting.name());
        history.type_in(draft, name, js_sys::Date::now());
    }

    pub(super) fn set_edits(&mut self, edits: Vec<Edit>, name: &str) {
        let mut draft = self.state.draft().clone();
        draft.edits = edits.into();
        self.state.drafts.shown_mut().change(draft, name.into());
    }

    fn set_inputs(&mut self, inputs: Rc<[Input]>, name: String) {
        change_files(self.state.drafts.shown_mut(), inputs, name);
        self.go(self.state.route.without_numbers());
    }
}

/// Makes it what its sender saw.
fn change_example(draft: &mut Draft, work: Work) {
    if let Some(sides) = &work.example_sides {
        let files = draft.inputs.iter().zip(sides);
        let moved = files.filter_map(|(it, side)| Some(it.on((*side)?)));
        draft.inputs = moved.collect();
    }
    if work.example_sides.is_some() || !work.edits.is_empty() {
        draft.edits = work.edits;
    }
}

/// Edits go with the files that they were made on. On others they would hide what really differs.
fn change_files(history: &mut History<Draft>, inputs: Rc<[Input]>, mut name: String) {
    if !history.current.edits.is_empty() {
        name += ", which ended the what-if";
    }
    history.change(Draft::new(inputs, &[]), name);
}
