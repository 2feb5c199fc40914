use std::rc::Rc;

use serde_json::Value;

use super::{Artefact, Artefacts, Assembly};
use crate::ingest::Meter;
use crate::ingest::text::LineReader;
use crate::paths;

/// One cache: the inputs that tell of it, and how they become lookups.
pub(crate) struct Scheme {
    pub binary_formats: &'static [BinaryFormat],
    pub json_formats: &'static [JsonFormat],
    /// Makes fresh readers for one text file.
    pub line_readers: fn() -> Vec<Box<dyn LineReader>>,
    /// Called once for each side, with every scheme's artefacts.
    pub assemble: fn(&Artefacts) -> Assembly,
}

/// An artefact, or why a file that is clearly of this format cannot be used.
pub(crate) type Recognition = Result<Rc<dyn Artefact>, String>;

/// A file before it is read whole.
pub(crate) struct Glimpse<'a> {
    pub path: &'a str,
    /// Its first 64 KiB, or all of it.
    pub head: &'a [u8],
}

impl Glimpse<'_> {
    pub fn file_name(&self) -> &str {
        paths::file_name(self.path)
    }
}

/// A format that is read whole. It is tried before archives, compression and text.
pub(crate) struct BinaryFormat {
    pub name: &'static str,
    /// True of a damaged file too, so that `read` can say what is wrong with it.
    pub matches: fn(&Glimpse) -> bool,
    /// Equal files are read once and share the result, so it cannot depend on the path.
    /// What is compressed inside the format is unpacked through the meter.
    pub read: fn(&Rc<Vec<u8>>, &Meter) -> Recognition,
}

pub(crate) struct JsonFormat {
    pub name: &'static str,
    /// Keys that give away a file of this format even when it is not valid JSON.
    pub telltales: &'static [&'static str],
    pub matches: fn(&Value) -> bool,
    pub read: fn(&Value) -> Recognition,
}
