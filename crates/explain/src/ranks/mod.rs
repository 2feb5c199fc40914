//! Groups the ranks of a launch by their keys and outcomes, and names the odd ones out.

pub mod compiles;
mod matrix;

use std::collections::HashMap;

use whymiss_model::{Exhibit, Finding, Inspected};
use whymiss_report::Lookup;

use crate::causes::{rank_keys_differ, rank_outcomes_differ};
use crate::compare::compare;

/// `None` unless the launch has several ranks. Its lookups have consecutive ids.
pub fn compare_ranks(launch: &[Inspected]) -> Option<(Vec<Finding>, Exhibit)> {
    let lookups = launch.iter().map(|it| &it.lookup);
    let mut ranked: Vec<_> = lookups.filter(|it| it.rank.is_some()).collect();
    ranked.sort_by_key(|it| it.rank);
    if ranked.first()?.rank == ranked.last()?.rank {
        return None;
    }
    let inspected = |it: &Lookup| &launch[(it.id.0 - launch[0].lookup.id.0) as usize];
    let explain = |a: &Lookup, b: &Lookup| compare(inspected(a), inspected(b)).findings;
    let compiles = compiles::align(&ranked);
    let (mut findings, mut explained) = (Vec::new(), HashMap::new());
    let framework = launch[0].framework;
    let judged = compiles.iter().filter(|_| framework.ranks_share_keys);
    for keys in judged.map(|compile| compile.by_key()) {
        findings.extend(rank_keys_differ::detect(&keys, &mut explained, explain));
        findings.extend(keys.iter().flat_map(|it| rank_outcomes_differ::detect(it)));
    }
    if let Some(advice) = framework.advice_for_ranks {
        findings.iter_mut().for_each(|it| it.remedy = advice.into());
    }
    let tables = matrix::sections(&compiles);
    let title = format!("Ranks of {}", launch[0].lookup.run);
    let sections = Box::new(move || tables.clone());
    Some((findings, Exhibit { title, sections }))
}
