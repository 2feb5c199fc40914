//! A logged digest, against which candidates are hashed.

use std::rc::Rc;

use sha2::{Digest, Sha256};

/// A shortened digest with fewer digits than this would match some candidate by chance.
const MIN_DIGITS: usize = 8;

/// The digits of a digest, which may have been shortened.
#[derive(Clone, Copy)]
pub struct Target<'a>(pub &'a str);

impl<'a> Target<'a> {
    pub fn new(digest: &'a Option<Rc<str>>) -> Option<Self> {
        let digits = digest.as_ref()?.trim_end_matches('…');
        (digits.len() >= MIN_DIGITS).then_some(Self(digits))
    }

    pub fn is_digest_of(self, bytes: impl AsRef<[u8]>) -> bool {
        let digest = Sha256::digest(bytes);
        let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let mut pairs = self.0.chars().zip(nibbles);
        pairs.all(|(digit, nibble)| digit.to_digit(16) == Some(nibble.into()))
    }

    pub fn among<T: AsRef<[u8]>>(self, candidates: impl IntoIterator<Item = T>) -> Option<T> {
        candidates.into_iter().find(|it| self.is_digest_of(it))
    }
}
