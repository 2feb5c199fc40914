//! Matches up the lookups that the ranks of a launch made for one compile.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use whymiss_model::{grouped, words};
use whymiss_report::Lookup;

use crate::verdict::last_digest;

const MAX_HOSTS_NAMED: usize = 2;

/// One compile as each rank made it, by rank.
pub struct Compile<'a> {
    pub module: Option<&'a str>,
    pub lookups: Vec<&'a Lookup>,
}

/// Lookups of a module go together if all ranks have their key, or else by their order.
pub fn align<'a>(ranked: &[&'a Lookup]) -> Vec<Compile<'a>> {
    let mut compiles = Vec::new();
    for of_module in grouped(ranked.iter().copied(), |it| it.module.as_deref()) {
        let mut holders: HashMap<Option<&str>, HashSet<Option<u32>>> = HashMap::new();
        for it in &of_module {
            holders.entry(identity(it)).or_default().insert(it.rank);
        }
        let ranks = of_module.chunk_by(|a, b| a.rank == b.rank).count();
        let mut counts: HashMap<_, usize> = HashMap::new();
        let slot = |it: &&'a Lookup| {
            let key = identity(it).filter(|&key| holders[&Some(key)].len() == ranks);
            let count = counts.entry((it.rank, key)).or_default();
            *count += 1;
            (key, *count)
        };
        let module = of_module[0].module.as_deref();
        let slots = grouped(of_module.iter().copied(), slot);
        compiles.extend(slots.into_iter().map(|lookups| Compile { module, lookups }));
    }
    compiles.sort_by_key(|compile| compile.lookups[0].id);
    compiles
}

/// The key, or the last running hash where a log gives no name to complete it.
pub fn identity(lookup: &Lookup) -> Option<&str> {
    lookup.firm_key().or_else(|| last_digest(lookup))
}

impl<'a> Compile<'a> {
    /// The lookups with a known key, the commonest key first.
    pub fn by_key(&self) -> Vec<Vec<&'a Lookup>> {
        let all = self.lookups.iter().copied();
        let mut keys = grouped(all.filter(|it| identity(it).is_some()), |it| identity(it));
        keys.sort_by_key(|same| std::cmp::Reverse(same.len()));
        keys
    }
}

/// "rank 3 (node7)", or "ranks 0-2, 4 and 6-511".
pub fn ranks_of(lookups: &[&Lookup]) -> String {
    let ranks = lookups.iter().filter_map(|it| it.rank);
    let named = name_ranks(&ranks.sorted().dedup().collect_vec());
    let hosts = lookups.iter().filter_map(|it| it.host.as_deref());
    let hosts = hosts.unique().collect_vec();
    match hosts.len() {
        1..=MAX_HOSTS_NAMED => format!("{named} ({})", hosts.join(", ")),
        _ => named,
    }
}

pub fn name_ranks(sorted: &[u32]) -> String {
    let spans = sorted.chunk_by(|a, b| a + 1 == *b).map(|span| match span {
        [first, .., last] => format!("{first}-{last}"),
        _ => span[0].to_string(),
    });
    let noun = if sorted.len() == 1 { "rank" } else { "ranks" };
    format!("{noun} {}", words::list(spans, 6))
}
