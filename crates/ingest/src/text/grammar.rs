//! A table of the messages that a program logs. A new message, in any framework, is one row.
//!
//! Blanks are in braces. Spaces and quotes need not match. Far into a file, only lines with one of the
//! phrases in square brackets are looked at; rows share them where they can, since fewer are quicker.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match};

use super::template::{Squeezed, Template};

const MAX_OPENINGS: usize = 24;
/// A line that ends in fewer of a message's first letters may as well end so by chance.
const MIN_CUT_LENGTH: usize = 6;

/// What a row makes of a line.
pub trait Message: Clone {
    type Kind: Copy;

    fn of(kind: Self::Kind) -> Self;

    /// `None` if the text cannot be such a blank.
    fn fill(&mut self, blank: &str, text: &str) -> Option<Fit>;

    /// Whether its first blank alone says which message it is.
    fn is_known_by_its_start(&self) -> bool {
        false
    }

    /// Whether any other row that fits goes first.
    fn is_last_resort(&self) -> bool {
        false
    }
}

/// How much of a message a text holds. Least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Cut,
    /// Its last blank has no end of its own, so it may go on in the next line.
    Open,
    Whole,
}

pub struct Parsed<M> {
    pub message: M,
    pub fit: Fit,
    /// Where the logger's prefix ends.
    pub start: usize,
}

pub struct Grammar<M: Message> {
    templates: Vec<Template<M>>,
    openings: AhoCorasick,
    pub triggers: Vec<&'static str>,
}

impl<M: Message> Grammar<M> {
    pub fn new(rows: &[(M::Kind, &'static str)]) -> Self {
        let templates = Vec::from_iter(rows.iter().map(|&(kind, text)| Template::new(kind, text)));
        let openings = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::DFA))
            .build(templates.iter().map(|it| &it.opening));
        let trigger = |(_, text): &(_, &'static str)| text.split(['[', ']']).nth(1);
        Self {
            openings: openings.expect("a few short phrases are within every limit of the searcher"),
            triggers: rows.iter().filter_map(trigger).collect(),
            templates,
        }
    }

    /// A whole message goes before one that is cut, and one that starts earlier before a later.
    pub fn parse(&self, text: &str) -> Option<Parsed<M>> {
        let text = Squeezed::new(text);
        let openings = self.openings.find_overlapping_iter(&text.bytes);
        let read = |it: Match| self.templates[it.pattern().as_usize()].read(&text, it.start());
        let parsed = openings.take(MAX_OPENINGS).filter_map(read);
        parsed.min_by_key(|it| (it.message.is_last_resort(), it.fit == Fit::Cut, it.start))
    }

    /// Whether the text stops within a message.
    pub fn is_cut(&self, text: &str) -> bool {
        let bytes = Squeezed::new(text).bytes;
        let begins = |it: &Template<M>| {
            (MIN_CUT_LENGTH..=it.opening.len()).any(|length| bytes.ends_with(&it.opening[..length]))
        };
        let fit = self.parse(text).map(|it| it.fit);
        fit.map_or_else(|| self.templates.iter().any(begins), |it| it == Fit::Cut)
    }
}

/// A message whose blanks may hold anything, and are kept as they are.
#[derive(Clone)]
pub struct Phrase<K>(K, Vec<String>);

impl<K: Copy> Message for Phrase<K> {
    type Kind = K;

    fn of(kind: K) -> Self {
        Self(kind, Vec::new())
    }

    fn fill(&mut self, _: &str, text: &str) -> Option<Fit> {
        self.1.push(text.to_owned());
        Some(Fit::Whole)
    }
}

impl<K: Copy> Grammar<Phrase<K>> {
    /// The kind of a whole message, with its first blanks. They keep their spaces.
    pub fn read<const N: usize>(&self, text: &str) -> Option<(K, [String; N])> {
        let Phrase(kind, blanks) = self.parse(text).filter(|it| it.fit != Fit::Cut)?.message;
        let mut blanks = blanks.into_iter();
        let blanks = std::array::from_fn(|_| blanks.next().unwrap_or_default());
        Some((kind, blanks))
    }
}
