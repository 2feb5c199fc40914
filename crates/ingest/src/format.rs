//! What a framework hands to [`read`](crate::read), so that its files are recognised.

use std::io::BufRead;
use std::rc::Rc;

use serde_json::Value;
use whymiss_model::{Artefact, paths};

use crate::meter::Meter;
use crate::text::{LineReader, Reading};

/// All that whymiss can read.
pub struct Readers {
    /// The first format that matches a file is used.
    pub formats: Vec<&'static Formats>,
    /// The same in words, for telling a user whose file is none of them.
    pub descriptions: Vec<&'static str>,
}

impl Readers {
    pub(crate) fn for_lines(&self) -> Vec<Box<dyn LineReader>> {
        let makers = self.formats.iter().flat_map(|it| it.text);
        makers.map(|make| make()).collect()
    }
}

pub struct Formats {
    pub binary: &'static [BinaryFormat],
    pub streams: &'static [StreamFormat],
    pub json: &'static [JsonFormat],
    /// Each makes a fresh reader for one text file.
    pub text: &'static [fn() -> Box<dyn LineReader>],
}

/// An artefact, or why a file that is clearly of this format cannot be used.
pub type Recognition = Result<Rc<dyn Artefact>, String>;

/// A file before it is read whole.
pub struct FileStart<'a> {
    pub path: &'a str,
    /// Its first 64 KiB, or all of it.
    pub head: &'a [u8],
}

impl FileStart<'_> {
    pub fn file_name(&self) -> &str {
        paths::file_name(self.path)
    }
}

/// A format that is read whole. It is tried before archives, compression and text.
pub struct BinaryFormat {
    pub name: &'static str,
    /// True of a damaged file too, so that `read` can say what is wrong with it.
    pub matches: fn(&FileStart) -> bool,
    /// Equal files are read once and share the result, so it cannot depend on the path.
    /// What is compressed inside the format is unpacked through the meter.
    pub read: fn(&Rc<Vec<u8>>, &Meter) -> Recognition,
}

/// Text that a program writes to a file of its own, so that nothing is around its lines.
pub struct StreamFormat {
    pub matches: fn(&FileStart) -> bool,
    /// What it keeps, it holds in the meter.
    pub read: fn(&mut dyn BufRead, &Meter) -> Reading,
}

pub struct JsonFormat {
    pub name: &'static str,
    /// Keys that identify a file of this format even when it is not valid JSON.
    pub known_keys: &'static [&'static str],
    pub matches: fn(&Value) -> bool,
    pub read: fn(&Value) -> Recognition,
}
