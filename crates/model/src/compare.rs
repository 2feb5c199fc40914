//! Small comparisons that every layer makes.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexMap;

/// A named value in runs A and B. `None` means that the run lacks it.
#[derive(Clone)]
pub struct ValueChange {
    pub name: String,
    pub values: [Option<String>; 2],
}

impl ValueChange {
    pub fn new(name: impl Into<String>, values: [Option<String>; 2]) -> Self {
        let name = name.into();
        Self { name, values }
    }

    /// One for each name whose value differs, or that only one side has.
    pub fn between(a: &[(String, String)], b: &[(String, String)]) -> Vec<Self> {
        let sides = [a, b].map(|side| side.iter().cloned().collect::<HashMap<_, _>>());
        let only_in_b = b.iter().filter(|(name, _)| !sides[0].contains_key(name));
        let values = |name| sides.each_ref().map(|side| side.get(name).cloned());
        let all = a.iter().chain(only_in_b);
        let all = all.map(|(name, _)| Self::new(name, values(name)));
        all.filter(|it| it.values[0] != it.values[1]).collect()
    }
}

/// Whether two digests are equal as far as both go. A reporter may have shortened one to `1fb5…`.
pub fn digests_agree(a: &str, b: &str) -> bool {
    let is_start_of = |short: &str, other: &str| {
        let digits = short.strip_suffix('…');
        digits.is_some_and(|digits| other.starts_with(digits))
    };
    a == b || is_start_of(a, b) || is_start_of(b, a)
}

/// Each item once, in the order in which they first appear.
pub fn distinct<T: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(move |it| seen.insert(it.clone()))
}

/// The value that all the items have, if there are any.
pub fn agreed<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.all(|other| other == first).then_some(first)
}

/// The equal value that is already known, or else this one, which becomes known.
pub fn interned<T: Eq + Hash + ?Sized>(known: &mut HashSet<Rc<T>>, value: Rc<T>) -> Rc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        known.insert(value.clone());
        value
    })
}

/// In the order in which each group first appears.
pub fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// The first of those that took longest.
pub fn longest<T>(items: impl IntoIterator<Item = T>, seconds: impl Fn(&T) -> f64) -> Option<T> {
    let items = items.into_iter();
    items.min_by(|a, b| seconds(b).total_cmp(&seconds(a)))
}
