use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::ArrayBuffer;

use crate::browser::{blob_of, bytes_of, join_blobs};
use crate::prelude::*;

/// A file that the user gave. The page holds its handle; only the worker reads it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "InlineFile")]
pub struct Input {
    pub id: FileId,
    pub side: Side,
    pub name: Rc<str>,
    pub size: u64,
    pub blob: Blob,
}

/// A file as links, embed messages and examples have it, with one of `text`, `base64` and `bytes`.
#[derive(Clone, Serialize, Deserialize)]
pub struct InlineFile {
    side: Option<Side>,
    name: Rc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    #[serde(default, skip_serializing, with = "serde_wasm_bindgen::preserve")]
    bytes: JsValue,
}

impl Input {
    pub fn new(side: Side, name: &str, blob: Blob) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        Self {
            id: FileId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            side,
            name: name.into(),
            size: blob.size() as u64,
            blob,
        }
    }

    /// The same content in another run.
    pub fn on(&self, side: Side) -> Self {
        Self::new(side, &self.name, self.blob.clone())
    }

    pub async fn inline(&self) -> Result<InlineFile, String> {
        let text = String::from_utf8(bytes_of(&self.blob).await?);
        let binary = text.as_ref().err();
        Ok(InlineFile {
            side: Some(self.side),
            name: self.name.clone(),
            base64: binary.map(|it| BASE64_STANDARD.encode(it.as_bytes())),
            text: text.ok(),
            bytes: JsValue::UNDEFINED,
        })
    }
}

impl TryFrom<InlineFile> for Input {
    type Error = String;

    fn try_from(file: InlineFile) -> Result<Self, String> {
        let (name, bytes) = (file.name, file.bytes);
        let is_bytes = ArrayBuffer::is_view(&bytes)
            || bytes.is_instance_of::<ArrayBuffer>()
            || bytes.is_instance_of::<Blob>();
        let blob = match (file.text, file.base64.map(|it| BASE64_STANDARD.decode(it))) {
            (Some(text), _) => blob_of(text),
            (_, Some(Ok(decoded))) => blob_of(decoded),
            (_, Some(Err(_))) => return Err(format!("the base64 of {name} is not valid")),
            _ if is_bytes => join_blobs([bytes]),
            _ => return Err(format!("{name} has no text, base64 or bytes")),
        };
        Ok(Self::new(file.side.unwrap_or(Side::A), &name, blob))
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub fn names(inputs: &[Input]) -> String {
    crate::format::first_few(inputs.iter().map(|input| &*input.name))
}

pub fn total_size(inputs: &[Input]) -> u64 {
    inputs.iter().map(|input| input.size).sum()
}
