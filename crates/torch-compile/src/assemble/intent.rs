//! Finds the recompiles that torch makes by design: a size or a number turns dynamic, once.

use whymiss_model::Manner;
use whymiss_report::CompileResult::{Failed, Unfinished};

use crate::guards::failure::MAX_REASONS;
use crate::prelude::*;

/// torch keeps such values static.
const EXEMPT: [&str; 3] = [traits::PARAMETER, traits::OF_MODULE, traits::GLOBAL];

/// Of one process.
pub fn mark(compiles: &mut [Compile]) {
    for mut all in grouped(compiles, |it| (it.function.clone(), it.era)) {
        let stuck = paths_that_stayed_static(&all);
        for at in 1..all.len() {
            if is_by_design(all[at], &all[at.saturating_sub(MAX_REASONS)..at], &stuck) {
                all[at].manner = Manner::ByDesign;
            }
        }
    }
}

fn is_by_design(later: &Compile, earlier: &[&mut Compile], stuck: &HashSet<Rc<str>>) -> bool {
    let changes = Vec::from_iter(earlier.iter().map(|it| later.differences(it)));
    let differs_only_in = |test: &dyn Fn(&Difference) -> bool| {
        let mut changes = changes.iter();
        changes.any(|it| !it.is_empty() && it.iter().all(test))
    };
    match (&later.signature, &later.stated) {
        // An earlier compile was dynamic already, and still did not serve.
        _ if differs_only_in(&|it| traits::on_either_side(it, traits::CONDITION)) => false,
        // It was compared with nothing, or it never got as far as having guards.
        (Some(_), None) => changes.iter().all(|it| !it.is_empty()),
        (None, None) => matches!(later.result, Failed | Unfinished) || later.start.is_some(),
        (Some(_), _) => differs_only_in(&has_turned_dynamic),
        (None, _) => differs_only_in(&|it| may_turn_dynamic(it) && !stuck.contains(&it.path)),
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
    let is_exempt = EXEMPT.iter().any(|it| a.has(it));
    !is_exempt && (a.has(traits::NUMBER) || a.has(traits::SIZE) && is_over_one(b))
}

fn is_over_one(size: &Leaf) -> bool {
    size.plain().and_then(|it| it.shown.parse::<u64>().ok()) > Some(1)
}

/// Those that two compiles each need at one value of their own.
fn paths_that_stayed_static(compiles: &[&mut Compile]) -> HashSet<Rc<str>> {
    let mut firsts = HashMap::new();
    let attempts = compiles.iter().filter_map(|it| attempt_of(it));
    let values = attempts.flat_map(|it| it.stated().flat_map(|it| &it.sides[0]));
    let values = values.filter(|it| !it.has(traits::SIZE) || is_over_one(it));
    let others = values.filter(|&it| *firsts.entry(&it.path).or_insert(it) != it);
    others.map(|it| it.path.clone()).collect()
}
