//! Finds the recompiles that torch makes by design: a size or a number turns dynamic, once.

use std::collections::{HashMap, HashSet};

use whymiss_model::{Compile, Difference, Leaf, Manner, grouped};
use whymiss_report::{ChangeKind, CompileResult};

use super::attempt_of;
use crate::guards::failure::MAX_REASONS;
use crate::guards::traits;

/// Of one process.
pub fn mark(compiles: &mut [Compile]) {
    for places in grouped(0..compiles.len(), |&at| {
        (compiles[at].function.clone(), compiles[at].era)
    }) {
        let all = Vec::from_iter(places.iter().map(|&at| &compiles[at]));
        let stuck = paths_that_stayed_static(&all);
        let is_by_design = |(at, later): (usize, &&Compile)| {
            let changes = Vec::from_iter(
                all[..at]
                    .iter()
                    .rev()
                    .take(MAX_REASONS)
                    .map(|it| later.differences(it)),
            );
            let is_condition = |it: &Difference| {
                it.sides
                    .iter()
                    .flatten()
                    .any(|it| it.has(traits::CONDITION))
            };
            let mut earlier = changes.iter();
            match (&later.signature, &later.stated) {
                // An earlier compile was dynamic already, and still did not serve.
                _ if changes
                    .iter()
                    .any(|it| !it.is_empty() && it.iter().all(is_condition)) =>
                {
                    false
                }
                // It was compared with nothing, or it never got as far as having guards.
                (Some(_), None) => earlier.all(|it| !it.is_empty()),
                (None, None) => {
                    matches!(
                        later.result,
                        CompileResult::Failed | CompileResult::Unfinished
                    ) || later.start.is_some()
                }
                (Some(_), _) => {
                    earlier.any(|it| !it.is_empty() && it.iter().all(has_turned_dynamic))
                }
                (None, _) => earlier.any(|it| {
                    !it.is_empty()
                        && it
                            .iter()
                            .all(|it| may_turn_dynamic(it) && !stuck.contains(&*it.path))
                }),
            }
        };
        let marks = Vec::from_iter(all.iter().enumerate().map(is_by_design));
        for (at, _) in places.into_iter().zip(marks).skip(1).filter(|it| it.1) {
            compiles[at].manner = Manner::ByDesign;
        }
    }
}

fn has_turned_dynamic(difference: &Difference) -> bool {
    let [Some(a), Some(b)] = &difference.sides else {
        return false;
    };
    match (difference.kind, a.array().zip(b.array())) {
        (ChangeKind::Shape, Some((old, new))) => {
            old.sizes().count() == new.sizes().count()
                && a.unserved_dimensions(b).all(|it| b.is_dynamic(it))
        }
        (ChangeKind::Static, _) => a.has(traits::NUMBER) && b.is_dynamic(0),
        _ => false,
    }
}

/// From a log, which does not say what the new compile made of it.
pub fn may_turn_dynamic(difference: &Difference) -> bool {
    let [Some(a), Some(b)] = &difference.sides else {
        return false;
    };
    let is_exempt = [traits::PARAMETER, traits::OF_MODULE, traits::GLOBAL]
        .iter()
        .any(|it| a.has(it));
    !is_exempt && (a.has(traits::NUMBER) || a.has(traits::SIZE) && is_over_one(b))
}

fn is_over_one(size: &Leaf) -> bool {
    size.plain()
        .is_some_and(|it| it.shown.parse::<u64>().is_ok_and(|it| it > 1))
}

/// Those that two compiles each need at one value of their own.
fn paths_that_stayed_static(compiles: &[&Compile]) -> HashSet<String> {
    let (mut firsts, mut stuck) = (HashMap::new(), HashSet::new());
    let failures = compiles
        .iter()
        .filter_map(|it| attempt_of(it))
        .flat_map(|it| &it.failures);
    for old in failures
        .flat_map(|it| &it.differences)
        .filter_map(|it| it.sides[0].as_ref())
    {
        if (!old.has(traits::SIZE) || is_over_one(old))
            && *firsts.entry(&old.path).or_insert(old) != old
        {
            stuck.insert(old.path.to_string());
        }
    }
    stuck
}
