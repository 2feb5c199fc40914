use super::{ExampleSides, Input, Route};
use crate::prelude::*;

/// The version of links, saved work and embed messages. Every earlier one must stay readable.
pub const FORMAT: u32 = 1;

/// What a link, an embed message or a saved file shares. The first two have it in this form.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    #[serde(skip_serializing)]
    pub view: Route,
    /// Empty when the view names an example. They must be read before they can be written.
    #[serde(skip_serializing)]
    pub files: Rc<[Input]>,
    pub edits: Rc<[Edit]>,
    /// In place of the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Rc<SharedAnswer>>,
    /// Set if the view's example was changed. `edits` then replace those of its lesson's step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example_sides: Option<ExampleSides>,
}

impl Work {
    /// Files, or an answer in their place.
    pub fn has_inputs(&self) -> bool {
        !self.files.is_empty() || self.answer.is_some()
    }
}

pub fn check_format(version: &str) -> Result<(), String> {
    match version.parse() {
        Ok(1..=FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => Err(format!(
            "it has format {newer}, and this whymiss reads up to format {FORMAT}. Use a newer whymiss"
        )),
        _ => Err(format!("\"{version}\" is not a format version")),
    }
}
