//! What one file turned out to hold.

use itertools::Itertools;
use whymiss_model::{Artefacts, Found, words};
use whymiss_report::Problem;

use crate::manifest::Manifest;
use crate::meter::Usage;

#[derive(Default)]
pub struct Contents {
    pub found: Vec<Found>,
    pub problems: Vec<(Problem, Harm)>,
    /// Such as "zip", if the file wraps other files.
    pub container: Option<&'static str>,
    pub usage: Usage,
}

/// What a problem may have cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    /// No lookup, as with a file that has nothing to do with a cache.
    None,
    /// A file of one of our formats was read to its end, and cannot be used.
    Unusable,
    /// Some input was cut off, refused or out of reach, and might have held anything.
    Unread,
}

impl Contents {
    /// What the file was recognised as, or `None` if nothing in it can be used.
    pub fn description(&self) -> Option<String> {
        if self.found.is_empty() {
            return None;
        }
        let artefacts = Artefacts::new(self.found.iter().cloned());
        if artefacts.of::<Manifest>().next().is_some() {
            return Some("capture".into());
        }
        let kinds = self.found.iter().map(|it| it.artefact.description());
        let kinds = words::list(kinds.unique().take(8), 4);
        Some(match self.container {
            Some(container) => format!("{container}: {kinds}"),
            None => kinds,
        })
    }
}
