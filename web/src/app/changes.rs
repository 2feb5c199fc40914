//! The actions that change files or edits. Each is one step of the undo history.

use std::rc::Rc;

use whymiss_report::{Edit, Setting, Side};

use super::App;
use crate::browser::{NamedBlob, blob_of};
use crate::format;
use crate::state::{Draft, Input, Route, Work};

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
        let own = &self.state.desk.own.current;
        let draft = Draft {
            inputs: own.inputs.iter().cloned().chain(added).collect(),
            edits: own.edits.clone(),
            answer: None,
        };
        self.set_own(draft, name);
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
        if route.example.is_none() && !is_only_a_view {
            self.set_own(
                Draft {
                    inputs: work.inputs.into(),
                    edits: work.edits[..].into(),
                    answer: work.answer,
                },
                format!("open {origin}"),
            );
        }
        self.go(work.route);
        // A lesson's step brings edits of its own.
        if route.example.is_some() && !work.edits.is_empty() {
            self.set_edits(work.edits.into(), format!("open {origin}"));
        }
        Ok(())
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
        let swapped = |it: &Input| {
            Input::new(
                if it.side == Side::A { Side::B } else { Side::A },
                &it.name,
                it.blob.clone(),
            )
        };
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
        self.state.desk.shown_mut(&self.state.route).type_in(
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
        self.state
            .desk
            .shown_mut(&self.state.route)
            .change(draft, name);
    }

    fn set_inputs(&mut self, inputs: Rc<[Input]>, name: String) {
        // With no files left, edits would lie in wait for the next ones.
        let edits = if inputs.is_empty() {
            Rc::default()
        } else {
            self.state.draft().edits.clone()
        };
        self.state.desk.shown_mut(&self.state.route).change(
            Draft {
                inputs,
                edits,
                answer: None,
            },
            name,
        );
        self.go(self.state.route.without_numbers());
    }

    /// The first files replace nothing, and so are no step to undo.
    fn set_own(&mut self, draft: Draft, name: String) {
        let own = &mut self.state.desk.own;
        match own.current == Draft::default() && own.steps() == Default::default() {
            true => own.current = draft,
            false => own.change(draft, name),
        }
    }
}
