//! The notes in which a capture says what its script could not record.

use std::rc::Rc;

use whymiss_ingest::BinaryFormat;
use whymiss_ingest::text::phrases::starts_with_any;
use whymiss_model::{Artefact, words};

/// How a note begins that costs no lookup. Any other note may have.
const HARMLESS: &[&str] = &[
    "No lookup is lost.",
    // Earlier scripts name only the place of the fault.
    "whymiss_capture failed in config.json:",
    "whymiss_capture failed in topology.json:",
    "whymiss_capture failed in compile_options.pb:",
    "whymiss_capture failed in module.mlirbc:",
    "whymiss_capture failed in rank:",
];

pub const FORMAT: BinaryFormat = BinaryFormat {
    name: "fault of the capture script",
    matches: |file| {
        let number = file.file_name().strip_suffix(".txt").unwrap_or("none");
        let is_numbered = number.len() == 6 && number.parse::<u32>().is_ok();
        is_numbered && file.path.rsplit('/').nth(1) == Some("errors")
    },
    read: |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        Ok(Rc::new(ScriptFault {
            message: words::shorten(text.lines().next_back().unwrap_or_default(), 400),
            is_harmless: starts_with_any(&text, HARMLESS),
        }))
    },
};

pub struct ScriptFault {
    pub message: String,
    pub is_harmless: bool,
}

impl Artefact for ScriptFault {
    fn description(&self) -> String {
        FORMAT.name.into()
    }
}
