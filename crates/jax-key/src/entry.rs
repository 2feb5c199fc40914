//! The entries of the key, under JAX's own names.

use std::rc::Rc;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use whymiss_report::{Entry, Source};

pub const COMPUTATION: &str = "computation";
pub const JAXLIB_VERSION: &str = "jax_lib version";
pub const BACKEND_VERSION: &str = "backend version";
pub const FLAGS: &str = "XLA flags";
pub const OPTIONS: &str = "compile_options";
pub const ACCELERATOR: &str = "accelerator_config";
pub const COMPRESSION: &str = "compression";
pub const CUSTOM_HOOK: &str = "custom_hook";

// The original form, up to 0.4.21, has these two in place of `accelerator_config`.
pub const DEVICES: &str = "devices";
pub const THE_BACKEND: &str = "the backend";

/// One entry, as JAX recorded it or as whymiss computed it. Its texts are shared between lookups.
/// It becomes an [`Entry`], which documents the fields.
#[derive(Clone, Default, Deserialize)]
pub struct KeyEntry {
    pub name: Rc<str>,
    pub digest: Option<Rc<str>>,
    pub cumulative: Option<Rc<str>>,
    #[serde(skip)]
    pub source: Source,
    #[serde(skip)]
    pub cumulative_source: Source,
    #[serde(skip)]
    pub summary: Option<Rc<str>>,
    #[serde(skip)]
    pub note: Option<Rc<str>>,
    #[serde(skip)]
    pub content: Option<Content>,
}

#[derive(Clone, derive_more::From)]
pub enum Content {
    #[from(Vec<u8>)]
    Bytes(Rc<Vec<u8>>),
    /// The state after the first entry, and its size. Its bytes may be huge, so they are not kept.
    Hashed(Rc<Sha256>, u64),
}

impl KeyEntry {
    pub fn to_report(&self) -> Entry {
        let owned = |text: &Option<Rc<str>>| text.as_deref().map(str::to_owned);
        Entry {
            name: String::from(&*self.name),
            digest: owned(&self.digest),
            cumulative: owned(&self.cumulative),
            source: self.source,
            cumulative_source: self.cumulative_source,
            summary: owned(&self.summary),
            note: owned(&self.note),
            hashed_size: self.content.as_ref().map(|content| match content {
                Content::Bytes(bytes) => bytes.len() as u64,
                Content::Hashed(_, size) => *size,
            }),
            children: Default::default(),
        }
    }
}

impl Content {
    pub fn fed_to(&self, running: Sha256) -> Sha256 {
        match self {
            Self::Bytes(bytes) => running.chain_update(&**bytes),
            Self::Hashed(state, _) => Sha256::clone(state),
        }
    }

    pub fn digest(&self) -> Rc<str> {
        hex::encode(self.fed_to(Sha256::new()).finalize()).into()
    }
}

/// A string as JAX hashes it: `bytes.strip` removes ASCII white space, the vertical tab included.
pub fn stripped(text: &str) -> &[u8] {
    text.trim_matches(|c: char| c.is_ascii_whitespace() || c == '\x0b')
        .as_bytes()
}
