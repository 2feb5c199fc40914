use std::rc::Rc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use js_sys::Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;
use whymiss_report::{Edit, SharedAnswer, Side};

use super::ExampleSides;
use super::input::Input;
use super::route::Route;
use crate::browser::{blob_of, bytes_of, join_blobs};

/// The version of links, saved work and embed messages. Every earlier one must stay readable.
pub const FORMAT: u32 = 1;

/// What a link or a saved file shares: the view, the files and the what-if's edits.
#[derive(Clone, Default, PartialEq)]
pub struct Work {
    pub route: Route,
    /// Empty when the route names an example.
    pub inputs: Vec<Input>,
    pub edits: Vec<Edit>,
    /// In place of the files.
    pub answer: Option<Rc<SharedAnswer>>,
    /// Set if the route's example was changed. `edits` then replace those of its lesson's step.
    pub example_sides: Option<ExampleSides>,
}

/// Work with the contents of its files inline, as links and embed messages have it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InlineWork {
    #[serde(skip_serializing)]
    pub view: Route,
    pub files: Vec<InlineFile>,
    pub edits: Vec<Edit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Rc<SharedAnswer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example_sides: Option<ExampleSides>,
}

/// Has one of `text`, `base64` and `bytes`.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct InlineFile {
    side: Option<Side>,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    #[serde(default, skip_serializing, with = "serde_wasm_bindgen::preserve")]
    bytes: JsValue,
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

impl InlineWork {
    pub async fn of(work: &Work) -> Result<Self, String> {
        let mut files = Vec::new();
        for input in &work.inputs {
            files.push(InlineFile::of(input).await?);
        }
        Ok(Self {
            view: work.route.clone(),
            files,
            edits: work.edits.clone(),
            answer: work.answer.clone(),
            example_sides: work.example_sides.clone(),
        })
    }

    pub fn into_work(self) -> Result<Work, String> {
        let inputs = self.files.iter().map(InlineFile::to_input);
        Ok(Work {
            inputs: inputs.collect::<Result<_, _>>()?,
            route: self.view,
            edits: self.edits,
            answer: self.answer,
            example_sides: self.example_sides,
        })
    }
}

impl InlineFile {
    async fn of(input: &Input) -> Result<Self, String> {
        let (text, base64) = match String::from_utf8(bytes_of(&input.blob).await?) {
            Ok(text) => (Some(text), None),
            Err(binary) => (None, Some(STANDARD.encode(binary.as_bytes()))),
        };
        Ok(Self {
            side: Some(input.side),
            name: input.name.to_string(),
            text,
            base64,
            bytes: JsValue::UNDEFINED,
        })
    }

    pub fn to_input(&self) -> Result<Input, String> {
        let name = &self.name;
        let is_bytes = js_sys::ArrayBuffer::is_view(&self.bytes)
            || self.bytes.is_instance_of::<js_sys::ArrayBuffer>()
            || self.bytes.is_instance_of::<Blob>();
        let blob = match (&self.text, &self.base64) {
            (Some(text), _) => blob_of(text.as_bytes()),
            (_, Some(base64)) => match STANDARD.decode(base64) {
                Ok(bytes) => blob_of(&bytes),
                Err(_) => return Err(format!("the base64 of {name} is not valid")),
            },
            _ if is_bytes => join_blobs(&Array::of1(&self.bytes)),
            _ => return Err(format!("{name} has no text, base64 or bytes")),
        };
        Ok(Input::new(self.side.unwrap_or(Side::A), name, blob))
    }
}
