//! Finds a message in a line, whatever came before it and wherever the line was broken.

use memchr::memmem;

use super::grammar::{Fit, Message, Parsed};

const MAX_TRIES: usize = 200;

/// A text without its spaces and quotes, which mail, YAML and line wrapping do not preserve.
pub struct Squeezed<'a> {
    original: &'a str,
    pub bytes: Vec<u8>,
    /// Where each byte is in the original.
    places: Vec<u32>,
}

impl<'a> Squeezed<'a> {
    pub fn new(original: &'a str) -> Self {
        let mut bytes = vec![0; original.len()];
        let mut places = vec![0; original.len()];
        let mut length = 0;
        for (byte, place) in original.bytes().zip(0..) {
            // Writing every byte, and moving on past some, leaves no branch to mispredict.
            (bytes[length], places[length]) = (byte, place);
            length += usize::from(!matches!(byte, b' ' | b'\t' | b'\n' | b'\'' | b'"'));
        }
        bytes.truncate(length);
        places.truncate(length);
        Self {
            original,
            bytes,
            places,
        }
    }

    /// The original text between two runs of bytes that were matched.
    fn between(&self, end_of_last: usize, start_of_next: usize) -> &'a str {
        let last = end_of_last.checked_sub(1);
        let from = last.map_or(0, |last| self.place(last) + 1);
        &self.original[from..self.place(start_of_next)]
    }

    fn place(&self, index: usize) -> usize {
        let place = self.places.get(index);
        place.map_or(self.original.len(), |&place| place as usize)
    }
}

/// ASCII text with blanks such as `{key}`.
pub struct Template<M: Message> {
    kind: M::Kind,
    /// The blank that the message starts with, if it does.
    leading_blank: Option<&'static str>,
    /// The squeezed text that it starts with.
    pub opening: Vec<u8>,
    /// Each blank, with the squeezed text that follows it.
    blanks: Vec<(&'static str, Vec<u8>)>,
}

impl<M: Message> Template<M> {
    pub fn new(kind: M::Kind, text: &'static str) -> Self {
        let squeezed = |text: &str| Squeezed::new(&text.replace(['[', ']'], "")).bytes;
        let mut parts = text.split('{');
        let mut opening = squeezed(parts.next().unwrap_or_default());
        let parts = parts.filter_map(|part| part.split_once('}'));
        let mut blanks: Vec<_> = parts.map(|(name, after)| (name, squeezed(after))).collect();
        let mut leading_blank = None;
        if opening.is_empty() {
            let (name, after) = blanks.remove(0);
            (leading_blank, opening) = (Some(name), after);
        }

        Self {
            kind,
            leading_blank,
            opening,
            blanks,
        }
    }

    /// `opening` is where the text has [`Self::opening`].
    pub fn read(&self, text: &Squeezed, opening: usize) -> Option<Parsed<M>> {
        let mut message = M::of(self.kind);
        let mut start = text.place(opening);
        if let Some(name) = self.leading_blank {
            let before = text.original[..start].trim_end().trim_end_matches('\'');
            start = before.rfind('\'')?;
            message.fill(name, &before[start + 1..])?;
        }
        let mut tries = MAX_TRIES;
        let at = opening + self.opening.len();
        let (message, fit) = self.fill(message, 0, text, at, &mut tries)?;
        Some(Parsed {
            message,
            fit,
            start,
        })
    }

    /// Fills the blanks from `index` on. The words after a blank may also occur in its value, as
    /// `in` does in `train_step`, so each place that has them is tried.
    fn fill(
        &self,
        mut message: M,
        index: usize,
        text: &Squeezed,
        at: usize,
        tries: &mut usize,
    ) -> Option<(M, Fit)> {
        let Some((name, after)) = self.blanks.get(index) else {
            return Some((message, Fit::Whole));
        };
        let rest = text.between(at, text.bytes.len());
        if after.is_empty() {
            let fit = message.fill(name, rest);
            return Some((message, fit.or((index > 0).then_some(Fit::Cut))?));
        }
        let mut ends = Vec::from_iter(memmem::find_iter(&text.bytes[at..], after).take(MAX_TRIES));
        // Those inside a word come last. They count only because wrapping may have eaten a space.
        ends.sort_by_key(|length| text.between(at + length, at + length).is_empty());
        if ends.is_empty() {
            // A message that stops early counts if it has said what it is about. Prose that only
            // uses its words has not.
            if index == 0 {
                let (value, _) = rest.trim_start().strip_prefix('\'')?.split_once('\'')?;
                let is_known = message.is_known_by_its_start();
                message.fill(name, value).filter(|_| is_known)?;
            }
            return Some((message, Fit::Cut));
        }
        let mut cut = None;
        for end in ends.into_iter().map(|length| at + length) {
            *tries = tries.checked_sub(1)?;
            let mut filled = message.clone();
            let found = filled.fill(name, text.between(at, end));
            match found.and_then(|_| self.fill(filled, index + 1, text, end + after.len(), tries)) {
                Some(found @ (_, Fit::Cut)) => cut = Some(found),
                Some(found) => return Some(found),
                None => {}
            }
        }
        cut
    }
}
