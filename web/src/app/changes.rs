//! The actions that change files or edits. Each is one step of the undo history.

use std::rc::Rc;

use whymiss_report::{Edit, Setting, Side};

use super::App;
use crate::browser::{NamedBlob, blob_of};
use crate::format;
use crate::state::{Draft, History, Input, Route, Work};

impl App {
    /// The user's files are never mixed with an example's, so this leaves the example.
    pub(super) fn add(&mut self, side: Side, files: Vec<NamedBlob>) {
        let name = format!(
            "add {}",
            format::first_few(files.iter().map(|it| &*it.name))
        );
        let added = files
            .into_iter()
            .map(|file| Input::new(side, &file.name, file.blob));
        let own = &mut self.state.drafts.own;
        let inputs = own.current.inputs.iter().cloned().chain(added).collect();
        change_files(own, inputs, name);
        let is_own = self.state.route.example.is_none();
        self.go(if is_own {
            self.state.route.without_numbers()
        } else {
            Route::default()
        });
    }

    pub(super) fn add_text(&mut self, side: Side, text: &str) {
        self.pastes += 1;
        let (name, blob) = (
            format!("pasted text {}", self.pastes),
            blob_of(text.as_bytes()),
        );
        self.add(side, vec![NamedBlob { name, blob }]);
    }

    /// `origin` says where it came from, such as a file's name.
    pub(super) fn open(&mut self, origin: &str, work: Work) -> Result<(), String> {
        let route = self.state.catalogue.resolve(work.route.clone())?;
        let is_only_a_view = work.inputs.is_empty()
            && work.edits.is_empty()
            && work.answer.is_none()
            && !self.state.embedded;
        let is_unsaved = self.state.drafts.has_unsaved_work() && !self.state.embedded;
        self.go(work.route.clone());
        if route.example.is_some() {
            self.start_example_again();
            self.change_example(work);
        } else if !is_only_a_view {
            let drafts = &mut self.state.drafts;
            match drafts.is_untouched() {
                true => drafts.own.current = work.into(),
                false => drafts.own.change(work.into(), format!("open {origin}")),
            }
            self.state.replaced_by = is_unsaved.then(|| origin.to_owned());
        }
        Ok(())
    }

    pub(super) fn start_example_again(&mut self) {
        let state = &mut self.state;
        state.drafts.start_again(&state.route, &state.catalogue);
    }

    /// Makes it what its sender saw.
    fn change_example(&mut self, work: Work) {
        let draft = &mut self.state.drafts.shown_mut().current;
        if let Some(sides) = &work.example_sides {
            let files = draft.inputs.iter().zip(sides);
            let moved = files.filter_map(|(it, side)| Some(it.on((*side)?)));
            draft.inputs = moved.collect();
        }
        if work.example_sides.is_some() || !work.edits.is_empty() {
            draft.edits = work.edits.into();
        }
    }

    pub(super) fn keep(&mut self, wanted: impl Fn(&Input) -> bool, name: String) {
        self.set_inputs(
            self.state
                .inputs()
                .iter()
                .filter(|it| wanted(it))
                .cloned()
                .collect(),
            name,
        );
    }

    pub(super) fn swap(&mut self) {
        let swapped = |it: &Input| it.on(if it.side == Side::A { Side::B } else { Side::A });
        self.set_inputs(
            self.state.inputs().iter().map(swapped).collect(),
            "swap the runs".into(),
        );
    }

    /// `None` restores the setting's recorded value.
    pub(super) fn edit(&mut self, setting: &Setting, edit: Option<Edit>) {
        let draft = self.state.draft();
        let others = draft
            .edits
            .iter()
            .filter(|it| it.setting != *setting)
            .cloned();
        let draft = Draft {
            edits: others.chain(edit).collect(),
            ..draft.clone()
        };
        self.state.drafts.shown_mut().type_in(
            draft,
            format!("edit {}", setting.name()),
            js_sys::Date::now(),
        );
    }

    pub(super) fn set_edits(&mut self, edits: Rc<[Edit]>, name: String) {
        let draft = Draft {
            edits,
            ..self.state.draft().clone()
        };
        self.state.drafts.shown_mut().change(draft, name);
    }

    fn set_inputs(&mut self, inputs: Rc<[Input]>, name: String) {
        change_files(self.state.drafts.shown_mut(), inputs, name);
        self.go(self.state.route.without_numbers());
    }
}

/// Edits go with the files that they were made on. On others they would hide what really differs.
fn change_files(history: &mut History<Draft>, inputs: Rc<[Input]>, name: String) {
    let name = match history.current.edits.is_empty() {
        true => name,
        false => format!("{name}, which ended the what-if"),
    };
    let draft = Draft {
        inputs,
        ..Draft::default()
    };
    history.change(draft, name);
}
