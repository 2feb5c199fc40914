//! The one diff of signatures.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::{Change, ChangeKind};

use crate::signature::{Leaf, Signature, Value};

/// A leaf before and after. At least one side has it, unless a framework only named it.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Rc<str>,
    pub kind: ChangeKind,
    pub sides: [Option<Rc<Leaf>>; 2],
    /// Whether it is a part of an object that is itself another, and so tells what that stands for.
    pub is_inside: bool,
    /// The earlier compile that a stated one is about, by its [`Compile::entry`](crate::Compile).
    pub against: Option<u32>,
}

impl Difference {
    /// One that a framework stated in words.
    pub fn stated(path: &str, kind: ChangeKind, values: [Option<Value>; 2]) -> Self {
        let sides = values.map(|it| Some(Rc::new(Leaf::new(path, it?))));
        Self::new(path.into(), kind, sides)
    }

    fn new(path: Rc<str>, kind: ChangeKind, sides: [Option<Rc<Leaf>>; 2]) -> Self {
        Self {
            path,
            kind,
            sides,
            is_inside: false,
            against: None,
        }
    }

    /// Whether one is about the other's leaf, or about a part of it.
    pub fn overlaps(&self, other: &Self) -> bool {
        let holds = |whole: &str, part: &str| {
            part.strip_prefix(whole)
                .is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
        };
        holds(&self.path, &other.path) || holds(&other.path, &self.path)
    }

    pub fn to_report(&self) -> Change {
        let (path, kind, sides) = (self.path.clone(), self.kind, self.sides.each_ref());
        let [a, b] = sides.map(|it| Some(it.as_ref()?.shown(kind)));
        Change { path, kind, a, b }
    }
}

impl Signature {
    /// Every leaf of the lowest tier that has any change, in order. What follows from a changed
    /// container is left out.
    pub fn differences(&self, later: &Self) -> Vec<Difference> {
        let (mut found, mut ancestors) = (Vec::new(), Vec::<(u8, Effect)>::new());
        for sides in aligned(&self.leaves, &later.leaves) {
            let Some(leaf) = sides[1].or(sides[0]) else {
                continue;
            };
            ancestors.truncate(ancestors.partition_point(|it| it.0 < leaf.depth));
            let is_under = |effect| ancestors.iter().any(|it| it.1 == effect);
            let is_inside = is_under(Effect::Replaced);
            let tier = leaf.tier + u8::from(is_under(Effect::Settled));
            let is_hidden = is_under(Effect::Hidden) || (self.is_open && sides.contains(&None));
            let kinds = if is_hidden { Vec::new() } else { kinds(sides) };
            let effect = match kinds.first() {
                Some(ChangeKind::Structure) => Effect::Hidden,
                Some(ChangeKind::Function | ChangeKind::Object) => Effect::Replaced,
                None if !self.is_open && leaf.plain().is_some_and(|it| it.digest.is_some()) => {
                    Effect::Settled
                }
                _ => Effect::None,
            };
            ancestors.push((leaf.depth, effect));
            for kind in kinds {
                let new = Difference::new(leaf.path.clone(), kind, sides.map(Option::<&_>::cloned));
                found.push((tier, leaf.depth, Difference { is_inside, ..new }));
            }
        }
        let lowest = found.iter().map(|it| it.0).min();
        found.retain(|it| Some(it.0) == lowest);
        // A value that differs in a part is told by that part.
        let is_told = |at: usize| {
            let (_, depth, it) = &found[at];
            let is_part = |(_, own, part): &(u8, u8, Difference)| {
                own > depth && part.path.starts_with(&*it.path)
            };
            it.kind == ChangeKind::Static && found.get(at + 1).is_some_and(is_part)
        };
        let places = (0..found.len()).filter(|&at| !is_told(at));
        places.map(|at| found[at].2.clone()).collect()
    }
}

/// What a leaf means for its children.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Hidden,
    Replaced,
    Settled,
}

/// By path. A leaf that only the first has keeps its place after the leaf that it followed.
pub fn aligned<'a>(a: &'a [Rc<Leaf>], b: &'a [Rc<Leaf>]) -> Vec<[Option<&'a Rc<Leaf>>; 2]> {
    let key = |it: &'a Rc<Leaf>| (it.tier, &*it.path);
    if a.iter().map(key).eq(b.iter().map(key)) {
        return a.iter().zip(b).map(|(a, b)| [Some(a), Some(b)]).collect();
    }
    let [in_a, in_b] =
        [a, b].map(|all| all.iter().map(key).zip(0..).collect::<HashMap<_, usize>>());
    let gone_from = |start: usize| {
        let rest = a[start..].iter();
        let gone = rest.take_while(|it| !in_b.contains_key(&key(it)));
        gone.map(|it| [Some(it), None])
    };
    let mut pairs = Vec::from_iter(gone_from(0));
    for leaf in b {
        let earlier = in_a.get(&key(leaf));
        pairs.push([earlier.map(|&at| &a[at]), Some(leaf)]);
        pairs.extend(earlier.into_iter().flat_map(|at| gone_from(at + 1)));
    }
    pairs
}

fn kinds(sides: [Option<&Rc<Leaf>>; 2]) -> Vec<ChangeKind> {
    use ChangeKind::*;
    let (old, new) = match sides {
        [Some(old), Some(new)] if old.value == new.value => return Vec::new(),
        [Some(old), Some(new)] => (old, new),
        [old, new] => {
            let kind = old.or(new).and_then(|it| Some(it.plain()?.kind));
            let kind = kind.filter(|it| [Context, Mode].contains(it));
            return vec![kind.unwrap_or(Structure)];
        }
    };
    match (&old.value, &new.value) {
        (Value::Array(a), Value::Array(b)) => {
            let has_other_rank = a.sizes().count() != b.sizes().count();
            let is_unserved = has_other_rank || old.unserved_dimensions(new).next().is_some();
            let is_alike = a.dtype == b.dtype && a.shape == b.shape;
            let tests = [
                (Shape, is_unserved),
                (Dtype, a.dtype != b.dtype),
                (WeakType, a.is_weak != b.is_weak && is_alike),
                (Placement, a.placement != b.placement),
            ];
            tests.into_iter().filter(|it| it.1).map(|it| it.0).collect()
        }
        (Value::Plain(a), Value::Plain(b)) => match [a.kind, b.kind] {
            _ if (&a.shown, &a.digest) == (&b.shown, &b.digest) => Vec::new(),
            [a, b] if a == b => Vec::from_iter((!old.is_dynamic(0)).then_some(a)),
            [Structure, _] | [_, Structure] => vec![Structure],
            _ => vec![Static],
        },
        _ => vec![Structure],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signature::Array;

    /// Each leaf is its depth, its path and its value. A container's value begins with a capital.
    fn changes(sides: [&[(u8, &str, &str)]; 2]) -> Vec<String> {
        let leaf = |&(depth, path, text): &(u8, &str, &str)| {
            let value = match text {
                _ if text.contains('[') => Value::Array(Array::parse(text)),
                _ if text.starts_with(char::is_uppercase) => {
                    Value::plain(ChangeKind::Structure, text)
                }
                _ => Value::plain(ChangeKind::Static, text),
            };
            Rc::new(Leaf {
                depth,
                ..Leaf::new(path, value)
            })
        };
        let [a, b] = sides.map(|it| Signature {
            leaves: it.iter().map(leaf).collect(),
            is_partial: false,
            is_open: false,
        });
        a.differences(&b)
            .iter()
            .map(|it| format!("{} {:?}", it.path, it.kind))
            .collect()
    }

    #[test]
    fn every_changed_leaf_is_named() {
        let before = [
            (0, "x", "float32[2]"),
            (0, "rate", "0.5"),
            (0, "y", "int32[]"),
        ];
        let after = [
            (0, "x", "bfloat16[3]"),
            (0, "rate", "0.4"),
            (0, "y", "int32[]"),
        ];
        assert_eq!(
            changes([&before, &after]),
            ["x Shape", "x Dtype", "rate Static"]
        );
    }

    #[test]
    fn a_new_or_changed_container_stands_for_its_children() {
        let before = [
            (0, "carry", "None"),
            (0, "d", "Dict"),
            (1, "d.a", "Dict"),
            (2, "d.a.x", "1"),
        ];
        let after = [
            (0, "carry", "Tuple"),
            (1, "carry.0", "f32[]"),
            (0, "d", "Dict"),
            (1, "d.b", "1"),
        ];
        assert_eq!(
            changes([&before, &after]),
            ["carry Structure", "d.a Structure", "d.b Structure"]
        );
    }
}
