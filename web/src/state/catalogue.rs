//! The examples and lessons, which the build makes from `web/content`.

use serde::Deserialize;
use whymiss_report::Edit;

use super::input::Input;
use super::route::Route;
use super::work::InlineFile;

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
    pub edits: Vec<Edit>,
}

impl Catalogue {
    pub fn example(&self, id: &str) -> Option<&Example> {
        self.examples.iter().find(|example| example.id == id)
    }

    pub fn inputs(&self, example: &str) -> Vec<Input> {
        let files = self
            .example(example)
            .into_iter()
            .flat_map(|example| &example.files);
        files.flat_map(InlineFile::to_input).collect()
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
    pub fn resolve(&self, route: Route) -> Result<Route, String> {
        let has_lookup = route.lookup.is_some();
        let route = match (&route.lesson, self.step(&route)) {
            (Some(id), None) => return Err(format!("there is no lesson called \"{id}\"")),
            (_, None) => route,
            (_, Some(Step { view, .. })) => Route {
                example: view.example.clone(),
                lookup: route.lookup.or(view.lookup.clone()),
                entry: route.entry.or(view.entry.clone()),
                tab: route.tab.or(view.tab),
                both: route
                    .both
                    .or(view.both.clone().filter(|_| route.base.is_none())),
                compile: route
                    .compile
                    .or(view.compile.clone().filter(|_| !has_lookup)),
                ..route
            },
        };
        match &route.example {
            Some(id) if self.example(id).is_none() => {
                Err(format!("there is no example called \"{id}\""))
            }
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
