//! Matches the lookups of two runs, or their compiles, by one feature after another.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::iter::zip;

use whymiss_model::{Compile, Inspected, Program};

/// Past this many leftovers, names are not compared each with each.
const MAX_NAMES_COMPARED: usize = 200;

pub struct Pairing<'a, T> {
    pub pairs: Vec<[&'a T; 2]>,
    /// By side.
    pub alone: [Vec<&'a T>; 2],
}

/// By key, then by name, then by similarity and order.
pub fn of_lookups<'a>(sides: [&[&'a Inspected]; 2]) -> Pairing<'a, Inspected> {
    let mut pairing = Pairing::new(sides.map(Vec::from));
    let key = |it: &'a Inspected| it.lookup.key.as_ref();
    let name = |it: &'a Inspected| it.lookup.module.as_ref();
    pairing.match_by(|it| Some((place(it), key(it)?)));
    pairing.match_by(|it| Some((cache(it), key(it)?)));
    // A key that both runs have is no difference, however often each looks it up.
    let shared: HashSet<_> = pairing.pairs.iter().map(|it| key(it[0])).collect();
    for alone in &mut pairing.alone {
        alone.retain(|it| !shared.contains(&key(it)));
    }
    pairing.match_by(|it| Some((place(it), name(it), it.program.digest.as_ref()?)));
    pairing.match_by(|it| Some((place(it), name(it), it.program.signature?)));
    pairing.match_by(|it| Some((place(it), name(it), it.program.outline?)));
    pairing.match_by(|it| Some((place(it), name(it))));
    pairing.match_by(|it| Some((cache(it), name(it)?)));
    pairing.match_by(|it| Some((place(it), it.program.digest.as_ref()?)));
    pairing.match_by(|it| Some((place(it), it.program.outline?)));
    match_similar_names(&mut pairing);
    if pairing.alone[0].len() == pairing.alone[1].len() {
        pairing.match_by(|it| Some(place(it)));
        pairing.match_by(|it| Some(cache(it)));
    }
    pairing.pairs.sort_by_key(|[_, b]| b.lookup.id);
    pairing
}

/// Within each function and rank: by program, then by the types of the arguments, then in order.
pub fn of_compiles<'a>(sides: [&'a [Compile]; 2]) -> Vec<[&'a Compile; 2]> {
    let mut pairing = Pairing::new(sides.map(Vec::from_iter));
    let function = |it: &'a Compile| (it.rank.unwrap_or(0), &it.function.name);
    pairing.match_by(|it| Some((function(it), it.program?)));
    pairing.match_by(|it| Some((function(it), types(it)?)));
    pairing.match_by(|it| Some(function(it)));
    pairing.pairs
}

/// Each function with the types that it was compiled for.
pub fn calls(compiles: &[Compile]) -> HashSet<(&str, Option<u64>)> {
    compiles.iter().map(call).collect()
}

pub fn call(it: &Compile) -> (&str, Option<u64>) {
    (&it.function.name, types(it))
}

fn types(it: &Compile) -> Option<u64> {
    Some(Program::outline_of(it.signature.as_ref()?.arrays()))
}

impl<'a, T> Pairing<'a, T> {
    fn new(alone: [Vec<&'a T>; 2]) -> Self {
        let pairs = Vec::new();
        Self { pairs, alone }
    }

    /// Pairs, in order, the leftovers that agree in `feature`.
    fn match_by<F: Hash + Eq>(&mut self, feature: impl Fn(&'a T) -> Option<F>) {
        let [a, b] = &mut self.alone;
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, &it) in a.iter().enumerate().take_while(|_| !b.is_empty()) {
            waiting.entry(feature(it)).or_default().push_back(at);
        }
        waiting.remove(&None);
        let mut left = Vec::from_iter(a.iter().copied().map(Some));
        b.retain(|&later| {
            let at = waiting
                .get_mut(&feature(later))
                .and_then(|it| it.pop_front());
            let pair = at.and_then(|at| Some([left[at].take()?, later]));
            self.pairs.extend(pair);
            pair.is_none()
        });
        *a = left.into_iter().flatten().collect();
    }
}

/// Only the lookups of one cache are paired.
fn cache(it: &Inspected) -> [&'static str; 2] {
    [it.framework.id, it.program.cache]
}

fn place(it: &Inspected) -> ([&'static str; 2], u32) {
    (cache(it), it.lookup.rank.unwrap_or(0))
}

fn match_similar_names(Pairing { pairs, alone }: &mut Pairing<Inspected>) {
    let [a, b] = alone;
    if a.len().max(b.len()) > MAX_NAMES_COMPARED {
        return;
    }
    b.retain(|&later| {
        let scores = a.iter().map(|it| name_similarity(it, later)).enumerate();
        let best = scores.rev().max_by_key(|it| it.1).filter(|it| it.1 >= 50);
        pairs.extend(best.map(|(at, _)| [a.remove(at), later]));
        best.is_none()
    });
}

/// How much of two names is a common start or end, in percent.
fn name_similarity(a: &Inspected, b: &Inspected) -> usize {
    if place(a) != place(b) {
        return 0;
    }
    let [a, b] = [a, b].map(|it| {
        let name = it.lookup.module.as_deref().unwrap_or_default();
        // What comes before the first underscore, such as `jit`, is the same for all.
        name.split_once('_').map_or(name, |(_, own)| own)
    });
    let same = |(a, b): &(u8, u8)| a == b;
    let start = zip(a.bytes(), b.bytes()).take_while(same).count();
    let end = zip(a.bytes().rev(), b.bytes().rev()).take_while(same);
    let common = (start + end.count()).min(a.len()).min(b.len());
    200 * common / (a.len() + b.len()).max(1)
}
