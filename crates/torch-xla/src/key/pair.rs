//! Two graphs side by side, and whether the parts that were solved for in each can be the same.

use std::collections::HashSet;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Pair<'a>(pub [&'a GraphLookup; 2]);

impl<'a> Pair<'a> {
    /// A part of each, if both have it.
    pub fn both<T>(self, part: impl Fn(&'a GraphLookup) -> Option<T>) -> Option<[T; 2]> {
        Some([part(self.0[0])?, part(self.0[1])?])
    }

    /// The same, but only if the two differ.
    pub fn changed<T: Eq>(self, part: impl Fn(&'a GraphLookup) -> Option<T>) -> Option<[T; 2]> {
        self.both(part).filter(|[old, new]| old != new)
    }

    /// Whether both have a part, and it is equal.
    pub fn has_same<T: Eq>(self, part: impl Fn(&'a GraphLookup) -> Option<T>) -> bool {
        self.both(part).is_some_and(|[old, new]| old == new)
    }

    /// `None` if that is open.
    pub fn shares_prefix(self) -> Option<bool> {
        let starts = self.both(|it| Some(&it.prefix.as_ref()?.candidates))?;
        let prefixes = starts.map(|starts| starts.iter().map(|it| it.prefix).collect());
        self.overlap(prefixes, true)
    }

    pub fn shares_topology(self) -> Option<bool> {
        let topologies = self.both(|it| {
            let digest = it.context.variables_digest?;
            Some(it.origins().map(|it| it.topology(digest)).collect())
        })?;
        let sources = self.both(|it| Some(it.variables()?.source))?;
        self.overlap(topologies, sources.into_iter().all(Source::is_firm))
    }

    /// Guesses that agree confirm one another, but guesses that disagree may just be wrong.
    fn overlap(self, [a, b]: [HashSet<u128>; 2], are_inputs_firm: bool) -> Option<bool> {
        let are_confirmed = are_inputs_firm && self.both(GraphLookup::firm_prefix).is_some();
        let is_shared = !a.is_disjoint(&b);
        (is_shared || (are_confirmed && !a.is_empty() && !b.is_empty())).then_some(is_shared)
    }
}
