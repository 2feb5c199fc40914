//! Matches the lookups of two runs: by key, then by name, then by similarity and order.

use std::collections::{HashMap, HashSet, VecDeque};

use whymiss_model::Inspected;

/// Past this many leftovers, names are not compared each with each.
const MAX_NAMES_COMPARED: usize = 200;

pub struct Pairing<'a> {
    pub pairs: Vec<(&'a Inspected, &'a Inspected)>,
    pub only_a: Vec<&'a Inspected>,
    pub only_b: Vec<&'a Inspected>,
}

pub fn pair<'a>(a: &[&'a Inspected], b: &[&'a Inspected]) -> Pairing<'a> {
    let mut pairing = Pairing {
        pairs: Vec::new(),
        only_a: a.to_vec(),
        only_b: b.to_vec(),
    };
    pairing.match_by(|it| Some((rank(it), it.lookup.key.clone()?)));
    pairing.match_by(|it| it.lookup.key.clone());
    pairing.forget_repeats();
    let name = |it: &Inspected| it.lookup.module.clone();
    pairing.match_by(|it| Some((rank(it), name(it), it.program.digest.clone()?)));
    pairing.match_by(|it| Some((rank(it), name(it), it.program.signature?)));
    pairing.match_by(|it| Some((rank(it), name(it), it.program.outline?)));
    pairing.match_by(|it| Some((rank(it), name(it))));
    pairing.match_by(name);
    pairing.match_by(|it| Some((rank(it), it.program.digest.clone()?)));
    pairing.match_by(|it| Some((rank(it), it.program.outline?)));
    pairing.match_similar_names();
    if pairing.only_a.len() == pairing.only_b.len() {
        pairing.match_by(|it| Some(rank(it)));
        pairing.match_by(|_| Some(()));
    }
    pairing.pairs.sort_by_key(|(_, b)| b.lookup.id);
    pairing
}

fn rank(inspected: &Inspected) -> u32 {
    inspected.lookup.rank.unwrap_or(0)
}

impl<'a> Pairing<'a> {
    /// Pairs, in order, the leftovers of one framework that agree in `feature`.
    fn match_by<F: std::hash::Hash + Eq>(&mut self, feature: impl Fn(&Inspected) -> Option<F>) {
        if self.only_a.is_empty() || self.only_b.is_empty() {
            return;
        }
        let feature = |it: &'a Inspected| Some((it.framework.id, it.program.cache, feature(it)?));
        let mut waiting: HashMap<_, VecDeque<&Inspected>> = HashMap::new();
        for &a in &self.only_a {
            if let Some(feature) = feature(a) {
                waiting.entry(feature).or_default().push_back(a);
            }
        }
        let matches = self.only_b.iter().filter_map(|&b| {
            let a = waiting.get_mut(&feature(b)?)?.pop_front()?;
            Some((a, b))
        });
        let matches = matches.collect();
        self.accept(matches);
    }

    /// A key that both runs have is no difference, however often each looks it up.
    fn forget_repeats(&mut self) {
        let keys = self.pairs.iter().map(|(a, _)| a.lookup.key.as_deref());
        let shared: HashSet<_> = keys.collect();
        let is_new = |it: &&Inspected| !shared.contains(&it.lookup.key.as_deref());
        self.only_a.retain(is_new);
        self.only_b.retain(is_new);
    }

    fn match_similar_names(&mut self) {
        if self.only_a.len().max(self.only_b.len()) > MAX_NAMES_COMPARED {
            return;
        }
        for b in self.only_b.clone() {
            let scored = self.only_a.iter().map(|&a| (name_similarity(a, b), a));
            let best = scored.rev().max_by_key(|&(score, _)| score);
            if let Some((50.., a)) = best {
                self.accept(vec![(a, b)]);
            }
        }
    }

    fn accept(&mut self, matches: Vec<(&'a Inspected, &'a Inspected)>) {
        let ids = matches.iter().flat_map(|(a, b)| [a.lookup.id, b.lookup.id]);
        let taken: HashSet<_> = ids.collect();
        self.only_a.retain(|it| !taken.contains(&it.lookup.id));
        self.only_b.retain(|it| !taken.contains(&it.lookup.id));
        self.pairs.extend(matches);
    }
}

/// How much of two names is a common start or end, in percent.
fn name_similarity(a: &Inspected, b: &Inspected) -> usize {
    if (a.framework.id, a.program.cache, rank(a)) != (b.framework.id, b.program.cache, rank(b)) {
        return 0;
    }
    let [a, b] = [a, b].map(|it| {
        let name = it.lookup.module.as_deref().unwrap_or_default();
        // What comes before the first underscore, such as `jit`, is the same for all.
        name.split_once('_').map_or(name, |(_, own)| own)
    });
    let same = |(a, b): &(u8, u8)| a == b;
    let start = a.bytes().zip(b.bytes()).take_while(same).count();
    let end = a
        .bytes()
        .rev()
        .zip(b.bytes().rev())
        .take_while(same)
        .count();
    let common = (start + end).min(a.len()).min(b.len());
    200 * common / (a.len() + b.len()).max(1)
}
