//! A cache folder as `ls`, `find`, `du`, `tree`, `dir` or a cloud's storage tool lists it.

use whymiss_ingest::text::{Line, LineReader, Next, Reading, TriggerMatch};
use whymiss_model::{Artefact, words};

use super::contents::{Contents, Size};
use super::name::{DIGEST_LENGTH, Name};

const MONTHS: &[&str] = &[
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

pub struct Listing(pub Contents);

impl Artefact for Listing {
    fn description(&self) -> String {
        let entries = words::count(self.0.entries.len(), "cache entry");
        format!("listing of {entries}")
    }
}

#[derive(Default)]
pub struct ListingReader {
    contents: Contents,
    /// The line that continues a log message which was wrapped just before its key.
    wrapped_key: Option<u64>,
}

impl LineReader for ListingReader {
    fn triggers(&self) -> &'static [&'static str] {
        &["-cache", "-atime", ".lockfile", "jit_", "pmap_", "with key"]
    }

    fn can_skip(&self, found: &TriggerMatch) -> bool {
        match found.phrase {
            "jit_" | "pmap_" => {
                let name = found.after.as_bytes().get(..=DIGEST_LENGTH);
                name.is_none_or(|name| name.contains(&b' '))
            }
            "-cache" | "-atime" => {
                let mut digits = found.before.bytes().rev().take(8);
                !digits.all(|it| it.is_ascii_hexdigit())
            }
            _ => false,
        }
    }

    fn read(&mut self, line: &Line) -> Next {
        let words = line.text.split(|c: char| c.is_whitespace() || c == '|');
        let is_file = |word: &&str| name(word).is_some();
        let is_wrapped_key = self.wrapped_key == Some(line.number);
        let ends_before_key = line.text.trim_end().ends_with(" key");
        self.wrapped_key = ends_before_key.then_some(line.number + 1);
        if !is_wrapped_key && words.clone().any(|word| is_file(&word)) {
            let (files, others): (Vec<_>, Vec<_>) =
                words.filter(|it| !it.is_empty()).partition(is_file);
            if is_listing(&others) {
                let size = size(&others).filter(|_| files.len() == 1);
                for name in files.into_iter().filter_map(name) {
                    self.contents.add(name, size);
                }
            }
        }
        Next::Trigger
    }

    fn kept(&self) -> usize {
        self.contents.entries.len() + self.contents.access_times.len()
    }

    fn finish(self: Box<Self>) -> Reading {
        Reading::of_any(self.kept() > 0, Listing(self.contents))
    }
}

fn name(word: &str) -> Option<Name<'_>> {
    let bare = word.trim_matches(|c| "'\"`,*@[]()".contains(c));
    // A bucket's listing may add the object's generation.
    let name = Name::of(bare.split('#').next()?)?;
    // A key in quotes is from a log line that was wrapped.
    let is_key = matches!(name, Name::Entry { has_suffix, .. } if !has_suffix);
    (!is_key || !word.starts_with('\'')).then_some(name)
}

/// Logs and errors name these files too, but among words.
fn is_listing(others: &[&str]) -> bool {
    let is_prose = |word: &&str| {
        let word = word.trim_end_matches([':', ',', '.']);
        let is_word = word.len() > 1 && word.chars().all(char::is_alphabetic);
        let is_of_time = MONTHS.contains(&word) || matches!(word, "AM" | "PM" | "UTC");
        is_word && !is_of_time && unit(word).is_none()
    };
    others.iter().any(|word| is_mode(word)) || !others.iter().any(is_prose)
}

/// Such as `-rw-r--r--`.
fn is_mode(word: &str) -> bool {
    let word = word.trim_start_matches('[');
    let word = word.trim_end_matches(['.', '+', '@']);
    word.len() == 10 && word.chars().all(|c| "-lrwxsStT".contains(c))
}

fn size(others: &[&str]) -> Option<Size> {
    if let Some(mode) = others.iter().position(|word| is_mode(word)) {
        // The owner, the group and the count of links may each be left out.
        let mut places = [4, 3, 2].into_iter().map(|place| mode + place);
        return places.find_map(|place| {
            let size = amount(others.get(place)?, None)?;
            (!MONTHS.contains(&others[place - 1])).then_some(size)
        });
    }
    let mut places = others.iter().enumerate();
    let size = places.find_map(|(place, word)| amount(word, others.get(place + 1).copied()))?;
    // A number alone may count blocks, as `du` and `ls -s` do.
    let is_in_bytes = others.iter().any(|word| word.contains([':', ']']));
    (is_in_bytes || size.is_rounded).then_some(size)
}

/// Such as `1,719`, `1.7K`, or `1.7` before `KiB`.
fn amount(word: &str, next: Option<&str>) -> Option<Size> {
    let word = word.trim_matches(['[', ']']);
    let number = word.trim_end_matches(char::is_alphabetic);
    let scale = match &word[number.len()..] {
        "" => next.and_then(unit),
        suffix => Some(unit(suffix)?),
    };
    if !number.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut groups = number.split([',', '.']).skip(1);
    let bytes = match scale {
        Some(scale @ 2..) => (number.replace(',', ".").parse::<f64>().ok()? * scale as f64) as u64,
        _ if groups.all(|group| group.len() == 3) => number.replace([',', '.'], "").parse().ok()?,
        _ => return None,
    };
    Some(Size {
        bytes,
        is_rounded: scale.is_some(),
    })
}

fn unit(word: &str) -> Option<u64> {
    let power = match word.trim_end_matches("iB").trim_end_matches('B') {
        "" | "Bytes" | "bytes" => 0,
        "K" | "k" => 1,
        "M" => 2,
        "G" => 3,
        _ => return None,
    };
    Some(1024_u64.pow(power))
}
