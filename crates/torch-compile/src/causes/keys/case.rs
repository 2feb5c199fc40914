//! Two lookups, and the components in which their compiles differ. Each cause takes those that it explains.

use crate::key::compare::{self, Change};
use crate::prelude::*;

pub struct Case<'a> {
    pub lookups: [&'a TorchLookup; 2],
    /// Of the later lookup.
    pub function: &'a str,
    pub is_same_key: bool,
    /// The keys that show most. The lookups of one compile all give one answer.
    pub keys: [&'a Key; 2],
    pub open: Vec<Change<'a>>,
    pub has_cause: bool,
}

impl<'a> Case<'a> {
    pub fn of(lookups: [&'a TorchLookup; 2]) -> Self {
        let own = lookups.map(TorchLookup::own);
        let is_same_key = own[0].key.is_some() && own[0].key == own[1].key;
        let mut pairs = Cache::BOTH.into_iter().flat_map(|cache| {
            let [a, b] = lookups.map(|it| it.keys.iter().filter(move |it| it.cache == cache));
            a.zip(b).map(<[_; 2]>::from)
        });
        let has_components = |it: &Key| !it.components.is_empty();
        let is_shown = |keys: [&Key; 2]| !is_same_key && keys.into_iter().all(has_components);
        let keys = pairs.find(|&[a, b]| a.key != b.key && is_shown([a, b]));
        let keys = keys.unwrap_or(own);
        let open = is_shown(keys).then(|| compare::changes(keys.map(|it| &it.components[..])));
        Self {
            lookups,
            function: &lookups[1].function,
            is_same_key,
            keys,
            open: open.unwrap_or_default(),
            has_cause: false,
        }
    }

    /// Whether AOTAutograd's key changed, and no cause has been found yet.
    pub fn is_autograd_unexplained(&self) -> bool {
        !self.is_same_key && !self.has_cause && self.lookups[1].own().cache == Cache::Autograd
    }

    pub fn take(&mut self, name: &str) -> Option<Change<'a>> {
        let at = self.open.iter().position(|it| it.name == name)?;
        Some(self.open.remove(at))
    }
}
