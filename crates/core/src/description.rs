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
const CODE: &[&str] = &["import ", "from ", "@"];
const MIN_WORDS: usize = 5;

#[derive(Default)]
struct Reader(bool);

impl LineReader for Reader {
    /// It is short, and so lies in the start of a file, of which every line is read.
    fn triggers(&self) -> &'static [&'static str] {
        &[]
    }

    fn read(&mut self, line: &Line) -> Next {
        self.0 = self.0 || speaks_of_compiling(line.text);
        Next::Trigger
    }

    fn finish(self: Box<Self>) -> Reading {
        Reading {
            artefacts: Vec::from_iter(self.0.then(|| Rc::new(Description) as _)),
            ..Reading::default()
        }
    }
}

fn speaks_of_compiling(line: &str) -> bool {
    let words = line.split_whitespace();
    let words = words.map(|it| it.trim_end_matches(['.', ',', '?', '!']));
    let mut plain = words.filter(|it| it.chars().all(char::is_alphabetic));
    let is_code = CODE.iter().any(|it| line.trim_start().starts_with(it));
    let is_topic =
        |word: &str| WORDS.iter().any(|it| word.starts_with(it)) || packages().any(|it| it == word);
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
    (is_code || plain.nth(MIN_WORDS - 1).is_some())
        && !names::starts_record(line)
        && line.to_lowercase().split(is_gap).any(is_topic)
}
