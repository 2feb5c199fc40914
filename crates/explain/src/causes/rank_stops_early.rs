use std::collections::BTreeMap;

use whymiss_model::prelude::*;
use whymiss_model::{Compile, Extent, grouped};

use crate::ranks::compiles::name_ranks;

cause! {
    id: "rank-stops-early",
    severity: Warning,
    title: "A rank stops early",
    explanation: "Other ranks went on to compile more. This one died, hangs or is still compiling, \
        or its log is cut short. In a collective the others wait for it.",
    fix: "Read the end of that rank's own log, and check that its process is alive.",
}

pub fn detect(compiles: &[Compile], extent: &Extent) -> Vec<Finding> {
    // The ranks that compiled each function, in the order of the lowest rank that did.
    let own = compiles.iter().filter(|it| !it.is_operation());
    let ranked = own.filter(|it| it.rank.is_some());
    let functions = grouped(ranked.sorted_by_key(|it| it.rank), |it| &it.function.name);
    let mut last_of_rank = BTreeMap::new();
    for (index, alike) in functions.iter().enumerate() {
        last_of_rank.extend(alike.iter().map(|it| (it.rank, (index, *it))));
    }
    let mut by_last: BTreeMap<usize, Vec<&Compile>> = BTreeMap::new();
    for (index, compile) in last_of_rank.values() {
        by_last.entry(*index).or_default().push(compile);
    }
    let ranks = |some: &[&Compile]| some.iter().filter_map(|it| it.rank).unique().collect_vec();
    let finding = |(index, stopped): (usize, Vec<&Compile>)| {
        // One rank alone often compiles more, to log or to save, unless it is one of two.
        let may_be_cut = extent.open_ends.contains(&stopped[0].rank) && last_of_rank.len() == 2;
        let is_shared = |it: &&Vec<&Compile>| {
            ranks(it).len() > 1 || (may_be_cut && it[0].rank < stopped[0].rank)
        };
        let next = functions[index + 1..].iter().find(is_shared)?;
        let [last, function] = [stopped[0], next[0]].map(|it| &it.function.name);
        let [these, those] = [&stopped, next].map(|it| name_ranks(&ranks(it)));
        let summary =
            format!("The log of {these} stops early, at {last}; {those} went on to {function}.");
        Some(CAUSE.finding(summary).of_compiles(stopped))
    };
    by_last.into_iter().filter_map(finding).collect()
}
