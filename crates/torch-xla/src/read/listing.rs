//! A cache folder, as a listing or as its files. An entry's name is its key in decimal.

use std::rc::Rc;

use whymiss_ingest::BinaryFormat;
use whymiss_ingest::text::{Line, LineReader, Next, Reading};
use whymiss_model::{Artefact, words};

/// One key in a billion is shorter. Shorter numbers are more likely to be something else.
const MIN_DIGITS: usize = 30;

pub const ENTRY_FORMAT: BinaryFormat = BinaryFormat {
    name: "PyTorch/XLA cache entry",
    matches: |file| key_in_name(file.file_name()).is_some(),
    read: |bytes, _| Ok(Rc::new(EntryFile(bytes.len() as u64))),
};

/// Of which only the size is kept.
pub struct EntryFile(pub u64);

impl Artefact for EntryFile {
    fn description(&self) -> String {
        ENTRY_FORMAT.name.into()
    }

    fn kept_size(&self) -> Option<usize> {
        Some(0)
    }
}

/// Keys, with their sizes where the listing is a long one.
#[derive(Default)]
pub struct Listing(pub Vec<(u128, Option<u64>)>);

impl Artefact for Listing {
    fn description(&self) -> String {
        let entries = words::count(self.0.len(), "entry");
        format!("PyTorch/XLA cache listing, {entries}")
    }
}

impl LineReader for Listing {
    fn triggers(&self) -> &'static [&'static str] {
        &["-rw-r", "-rw--"]
    }

    fn read(&mut self, line: &Line) -> Next {
        let words: Vec<&str> = match line.text.trim_end().as_bytes().last() {
            Some(b'0'..=b'9') => line.text.split_whitespace().collect(),
            _ => return Next::Trigger,
        };
        let is_prose = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
        let key_of = |path: &&str| key_in_name(path.rsplit(['/', '\\']).next()?);
        let before = self.0.len();
        match &words[..] {
            [mode, _, _, _, size, .., path] if mode.starts_with("-r") => {
                let entry = key_of(path).map(|key| (key, size.parse().ok()));
                self.0.extend(entry);
            }
            // Prose that ends in a long number is not a listing.
            [.., last] if last.contains('/') || !words.iter().any(is_prose) => {
                let keys = words.iter().filter_map(key_of);
                self.0.extend(keys.map(|key| (key, None)));
            }
            _ => {}
        }
        match self.0.len() > before {
            true => Next::Line,
            false => Next::Trigger,
        }
    }

    fn kept(&self) -> usize {
        self.0.len()
    }

    fn finish(self: Box<Self>) -> Reading {
        super::reading(Some(*self).filter(|it| !it.0.is_empty()), Vec::new())
    }
}

pub fn key_in_name(name: &str) -> Option<u128> {
    let is_decimal = name.len() >= MIN_DIGITS && name.bytes().all(|it| it.is_ascii_digit());
    is_decimal.then(|| name.parse().ok())?
}
