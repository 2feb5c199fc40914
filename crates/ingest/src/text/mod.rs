//! Streams text past the line readers. No more than a chunk is held at once.
//!
//! A file passes through `layout` (one record a line), `scan` (the lines worth a look), `order`, `export`,
//! `decoration` and `prefix` (what was put around them), and `readers` (who sees what is left).

pub mod clock;
mod decoration;
mod encoding;
mod export;
pub mod grammar;
mod json_framing;
mod layout;
pub(crate) mod line;
pub mod names;
mod order;
pub mod phrases;
mod prefix;
mod readers;
mod scan;
mod table;
mod template;
mod trigger_match;
mod triggers;
mod unwrapping;

use std::io::Read;

use crate::format::Readers;
use crate::meter::Meter;

pub(crate) use self::encoding::{decoded, is_text};
pub use self::line::{Line, LineReader, Next, Reading};
pub use self::trigger_match::TriggerMatch;

/// What the text holds, about how many bytes the readers kept of it, and what tells it from others.
pub(crate) fn read(
    readers: Vec<Box<dyn LineReader>>,
    source: impl Read,
    meter: &Meter,
) -> (Reading, usize, whymiss_model::Fingerprint) {
    let mut readers = readers::LineReaders::new(readers, meter);
    let faults = scan::scan(source, &mut readers);
    let (kept, fingerprint) = (readers.kept_size, readers.fingerprint());
    let mut reading = readers.finish();
    reading.faults.extend(faults);
    (reading, kept, fingerprint)
}

/// Whether the text would be parsed if it lay far into a large file.
pub fn has_trigger(readers: &Readers, text: &str) -> bool {
    let meter = Meter::default();
    let mut readers = readers::LineReaders::new(readers.for_lines(), &meter);
    !readers.triggered_lines(text.as_bytes()).is_empty()
}

#[cfg(test)]
mod tests;
