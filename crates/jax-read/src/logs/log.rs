//! What JAX logged in one file.

use whymiss_model::{Artefact, words};

use super::message::{Kind, Message};
use super::process::Process;

#[derive(Default)]
pub struct Log {
    /// In the order of their first lookups.
    pub processes: Vec<Process>,
    /// The places of the reporter's own lines, such as the edges of blocks of code.
    pub breaks: Vec<usize>,
    pub not_understood: NotUnderstood,
    pub is_from_jax: bool,
    /// That of its first message.
    pub year: Option<u16>,
    /// Whether Ray left out the lines that several workers logged alike.
    pub was_thinned: bool,
}

#[derive(Default)]
pub struct NotUnderstood {
    pub count: usize,
    /// With their line numbers.
    pub examples: Vec<(u64, String)>,
}

impl Log {
    pub fn notices(&self, kind: Kind) -> impl Iterator<Item = &Message> {
        self.processes.iter().flat_map(move |it| it.notices(kind))
    }
}

impl Artefact for Log {
    fn description(&self) -> String {
        let count = self.processes.iter().map(|it| it.lookups.len()).sum();
        format!("JAX log with {}", words::count(count, "compile"))
    }

    fn is_log(&self) -> bool {
        true
    }
}

impl NotUnderstood {
    const MAX_EXAMPLES: usize = 3;

    pub fn add(&mut self, line: u64, text: &str) {
        self.count += 1;
        if self.examples.len() < Self::MAX_EXAMPLES {
            self.examples.push((line, words::shorten(text.trim(), 200)));
        }
    }
}
