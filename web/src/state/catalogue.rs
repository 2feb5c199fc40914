//! The examples and lessons, which the build makes from `web/content`.

use std::cell::OnceCell;

use super::input::InlineFile;
use super::{Draft, Input, Route};
use crate::prelude::*;

#[derive(Default, Deserialize)]
pub struct Catalogue {
    pub examples: Vec<Example>,
    pub lessons: Vec<Lesson>,
}

#[derive(Deserialize)]
pub struct Example {
    pub id: String,
    pub title: String,
    /// What it was recorded from. An example without this is only there for a lesson.
    pub about: Option<String>,
    files: Vec<InlineFile>,
    /// Kept, so that steps which share an example need not load it again.
    #[serde(skip)]
    inputs: OnceCell<Rc<[Input]>>,
}

#[derive(Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub text: String,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub label: String,
    pub text: String,
    view: Route,
    #[serde(default)]
    edits: Vec<Edit>,
}

impl Catalogue {
    pub fn example(&self, id: Option<&str>) -> Option<&Example> {
        self.examples.iter().find(|it| Some(&*it.id) == id)
    }

    /// The route's example as it begins.
    pub fn draft(&self, route: &Route) -> Option<Draft> {
        let inputs = self.example(route.example.as_deref())?.inputs();
        let edits = self.step(route).map_or(&[][..], |it| &it.edits);
        Some(Draft::new(inputs, edits))
    }

    pub fn lesson(&self, route: &Route) -> Option<&Lesson> {
        let id = route.lesson.as_ref()?;
        self.lessons.iter().find(|lesson| lesson.id == *id)
    }

    pub fn step(&self, route: &Route) -> Option<&Step> {
        let lesson = self.lesson(route)?;
        lesson.steps.get(lesson.step_index(route))
    }

    /// Checks the route's names, and fills in its unset fields from its lesson's step.
    pub fn resolve(&self, mut route: Route) -> Result<Route, String> {
        if let Some(step) = self.step(&route) {
            let view = step.view.clone();
            let compile = view.compile.filter(|_| route.lookup.is_none());
            route.compile = route.compile.or(compile);
            route.both = route.both.or(view.both.filter(|_| route.base.is_none()));
            route.lookup = route.lookup.or(view.lookup);
            route.entry = route.entry.or(view.entry);
            route.tab = route.tab.or(view.tab);
            route.example = view.example;
        } else if let Some(id) = &route.lesson {
            return Err(format!("there is no lesson called \"{id}\""));
        }
        match (&route.example, self.example(route.example.as_deref())) {
            (Some(id), None) => Err(format!("there is no example called \"{id}\"")),
            _ => Ok(route),
        }
    }
}

/// There is only ever one.
impl PartialEq for Catalogue {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Example {
    pub fn inputs(&self) -> Rc<[Input]> {
        let files = self.files.iter().cloned().flat_map(Input::try_from);
        self.inputs.get_or_init(|| files.collect()).clone()
    }
}

impl Step {
    pub fn is_about_a_key(&self) -> bool {
        self.view.entry.is_some() || self.view.tab.is_some()
    }
}

impl Lesson {
    pub fn step_index(&self, route: &Route) -> usize {
        let number = route.step.as_ref().and_then(|step| step.parse().ok());
        number.unwrap_or(1).clamp(1, self.steps.len()) - 1
    }
}
