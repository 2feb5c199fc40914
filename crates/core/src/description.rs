//! Notices a text that speaks of compiling, such as a script or a question, so that it gets a next step.

use std::rc::Rc;

use whymiss_ingest::Formats;
use whymiss_ingest::text::{Line, LineReader, Next, Reading, names};
use whymiss_model::Description;

use crate::frameworks::packages;

pub const FORMATS: Formats = Formats {
    binary: &[],
    streams: &[],
    json: &[],
    text: &[|| Box::<Reader>::default()],
};

const WORDS: &[&str] = &["compil", "recompil", "retrac", "jit"];
const MIN_WORDS: usize = 5;

#[derive(Default)]
struct Reader(bool);

impl LineReader for Reader {
    /// It is short, and so lies in the start of a file, of which every line is read.
    fn triggers(&self) -> &'static [&'static str] {
        &[]
    }

    fn read(&mut self, line: &Line) -> Next {
        let is_plain = |word: &&str| {
            word.trim_end_matches(['.', ',', '?', '!'])
                .chars()
                .all(char::is_alphabetic)
        };
        let is_code = ["import ", "from ", "@"]
            .iter()
            .any(|it| line.text.trim_start().starts_with(it));
        if !self.0
            && (is_code
                || line
                    .text
                    .split_whitespace()
                    .filter(is_plain)
                    .nth(MIN_WORDS - 1)
                    .is_some())
            && !names::starts_record(line.text)
        {
            let text = line.text.to_lowercase();
            let is_topic = |word: &str| {
                WORDS.iter().any(|it| word.starts_with(it)) || packages().any(|it| it == word)
            };
            self.0 = text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(is_topic);
        }
        Next::Trigger
    }

    fn finish(self: Box<Self>) -> Reading {
        Reading {
            artefacts: Vec::from_iter(self.0.then(|| Rc::new(Description) as _)),
            ..Reading::default()
        }
    }
}
