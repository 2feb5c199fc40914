//! Two lookups' entries or flags, side by side.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Pairs the items that have equal keys. Those that only one side has keep their place in its order.
pub fn pair_up<'a, T, K: Eq + Hash>(
    ours: &'a [T],
    theirs: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<[Option<&'a T>; 2]> {
    let mut unpaired: HashMap<K, VecDeque<usize>> = HashMap::new();
    for (index, item) in ours.iter().enumerate() {
        unpaired.entry(key(item)).or_default().push_back(index);
    }
    let places = ours.iter().zip(1..);
    let mut placed: Vec<_> = places.map(|(item, at)| (at, [Some(item), None])).collect();
    let mut at = 0;
    for item in theirs {
        match unpaired.get_mut(&key(item)).and_then(VecDeque::pop_front) {
            Some(index) => {
                placed[index].1[1] = Some(item);
                at = index + 1;
            }
            None => placed.push((at, [None, Some(item)])),
        }
    }
    placed.sort_by_key(|&(at, _)| at);
    placed.into_iter().map(|(_, sides)| sides).collect()
}
