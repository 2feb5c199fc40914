//! Everything that the views show. The app changes it; the views only read it.

use std::collections::HashSet;

use super::drafts::Drafts;
use super::{Catalogue, Draft, History, Input, Route, Work, names};
use crate::prelude::*;

#[derive(Default)]
pub struct State {
    pub catalogue: Rc<Catalogue>,
    pub embedded: bool,
    /// Whether the page opened with nothing to show, and has been given nothing since.
    pub awaits_files: bool,
    /// The inspector's route. It stays as it is while the docs cover it.
    pub route: Route,
    pub docs: Option<Route>,
    /// Where the page was scrolled to when this step of the browser's history was left.
    pub scroll: Option<f64>,
    pub drafts: Drafts,
    pub overview: Rc<Overview>,
    /// Goes up with each change to the files.
    pub wanted_revision: u32,
    /// The revision that `overview` describes.
    pub revision: u32,
    pub progress: Option<Progress>,
    /// What went wrong in the page itself, rather than in a file.
    pub alerts: Vec<String>,
    /// What has just taken the place of unsaved work.
    pub replaced_by: Option<String>,
    /// Whether the last load gave no answer at all.
    pub has_failed: bool,
}

pub struct Progress {
    pub file: Rc<str>,
    pub done: u64,
    pub total: u64,
}

impl State {
    /// The user's own, or that of the example that is shown.
    pub fn draft(&self) -> &Draft {
        &self.drafts.shown().current
    }

    pub fn inputs(&self) -> &Rc<[Input]> {
        &self.draft().inputs
    }

    pub fn is_loading(&self) -> bool {
        self.wanted_revision != self.revision
    }

    /// What is on screen, to be shared.
    pub fn work(&self) -> Work {
        if let Some(view) = self.docs.clone() {
            return Work {
                view,
                ..Work::default()
            };
        }
        let own_files = self.route.example.is_none().then(|| self.inputs().clone());
        Work {
            view: self.route.clone(),
            files: own_files.unwrap_or_default(),
            edits: self.draft().edits.clone(),
            answer: self.draft().answer.clone(),
            example_sides: self.drafts.example_sides(),
        }
    }

    /// An example keeps its changes only for as long as it is shown.
    pub fn show(&mut self, route: Route) {
        self.docs = route.docs.is_some().then(|| route.clone());
        if self.docs.is_some() {
            return;
        }
        match self.catalogue.resolve(route) {
            Ok(route) if route.has_place_of(&self.route) => self.route = route,
            Ok(route) => {
                self.route = route;
                self.start_example_again();
            }
            Err(cause) => self.refuse("This link", &cause),
        }
    }

    pub fn start_example_again(&mut self) {
        let fresh = self.catalogue.draft(&self.route);
        self.drafts.example = fresh.map(|it| (History::starting_with(it.clone()), it));
    }

    /// Returns the revision to pass to `finish_loading`.
    pub fn start_loading(&mut self) -> u32 {
        (self.awaits_files, self.has_failed, self.progress) = (false, false, None);
        self.wanted_revision += 1;
        self.wanted_revision
    }

    pub fn finish_loading(&mut self, revision: u32, overview: Result<Overview, String>) {
        if revision != self.wanted_revision {
            return;
        }
        (self.revision, self.progress, self.has_failed) = (revision, None, overview.is_err());
        self.overview = Rc::new(overview.unwrap_or_else(|cause| {
            self.alerts.push(format!("Nothing can be shown: {cause}."));
            Overview::default()
        }));
    }

    /// The engine has unloaded these files, and its overview without them is on the way.
    pub fn forget(&mut self, is_example: bool, files: &[Input], cause: Option<String>) {
        let gone: HashSet<_> = files.iter().map(|file| file.id).collect();
        let inputs = &mut self.drafts.of_mut(is_example).current.inputs;
        let kept = inputs.iter().filter(|it| !gone.contains(&it.id));
        *inputs = kept.cloned().collect();
        let names = names(files);
        self.alerts.extend(match cause {
            _ if files.is_empty() => None,
            None => Some(format!("Cancelled: {names} not loaded.")),
            Some(cause) => Some(format!(
                "The worker stopped on {names} ({cause}). It was restarted with the other files."
            )),
        });
    }

    pub fn refuse(&mut self, what: &str, cause: &str) {
        self.alerts = vec![format!("{what} cannot be opened: {cause}.")];
    }
}
