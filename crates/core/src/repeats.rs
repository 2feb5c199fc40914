//! Leaving out what has come before.

use std::collections::HashSet;
use std::hash::Hash;

/// Each item once, in the order in which they first appear.
pub(crate) fn distinct<T: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(move |it| seen.insert(it.clone()))
}
