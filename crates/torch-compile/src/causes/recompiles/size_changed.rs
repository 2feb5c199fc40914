use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, Series, names};
use whymiss_model::{Leaf, Owner};
use whymiss_report::ChangeKind;

use super::{by_sort, changes, has, subject};
use crate::guards::traits;

cause! {
    id: "size-changed",
    severity: Cause,
    title: "A tensor's size changed",
    explanation: "A size that changes turns dynamic after one recompile. It stays static under dynamic=False, \
        for a parameter, at 0 and 1, and where the code needs its value.",
    fix: "Compile with dynamic=True. If the code needs the exact size, pad the tensor to one shape, or to a few.",
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Condition,
    Rank,
    Parameter,
    ZeroOrOne,
    Static,
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let series = changes(all, ChangeKind::Shape);
    let is_transformers = all.first.function.owner == Owner::Library("transformers".into())
        || all
            .first
            .through
            .as_ref()
            .is_some_and(|it| &*it.package == "transformers");
    let is_generating = is_transformers
        && series
            .iter()
            .any(|it| it.path.contains("cache") || it.path.contains("past_key_values"));
    let sort = |it: &Series| {
        if is_generating {
            Sort::Static
        } else {
            sort(all, it)
        }
    };
    by_sort(series, sort, |sort, series| {
        let changed = match series[0].leaves().any(|it| it.array().is_some()) {
            true => format!("the shape of {} changes", names(series)),
            false => subject(series, ["changes", "change"]),
        };
        let (clause, fix) = match sort {
            _ if is_generating => (
                changed,
                "The model's cache grows with each token. Call generate() with cache_implementation=\"static\", on prompts that are padded to one length.",
            ),
            Sort::Condition => (
                "the code tests a size, and the outcome changes".into(),
                "Pad the input so that the test always comes out the same.",
            ),
            Sort::Rank => (
                format!(
                    "the number of dimensions of {} changes",
                    names(series).replace(".ndim`", "`")
                ),
                "Reshape it to one number of dimensions before the call.",
            ),
            Sort::Parameter => (
                format!("{changed}, and a parameter's sizes are static"),
                "Set torch._dynamo.config.force_parameter_static_shapes = False.",
            ),
            Sort::ZeroOrOne => (
                format!("{changed}, and a size of 0 or 1 is never dynamic"),
                "Call torch._dynamo.decorators.mark_unbacked(tensor, dimension) before each call, or pad the size to 2 or more.",
            ),
            Sort::Static => (changed, CAUSE.fix),
        };
        CAUSE.reason(clause, series).with(|it| it.advice(fix))
    })
}

fn sort(all: &Recompiles, series: &Series) -> Sort {
    let leaves = Vec::from_iter(series.leaves());
    let ranks = whymiss_model::distinct(
        leaves
            .iter()
            .filter_map(|it| Some(it.array()?.sizes().count())),
    );
    let class = format!("{}.__class__", series.path);
    let mut guards = all.first.signature.iter().flat_map(|it| &it.leaves);
    match () {
        _ if has(series, traits::CONDITION) => Sort::Condition,
        _ if has(series, traits::RANK) || ranks.count() > 1 => Sort::Rank,
        _ if has(series, traits::PARAMETER)
            || guards.any(|it| *it.path == class && it.has(traits::PARAMETER)) =>
        {
            Sort::Parameter
        }
        _ if is_only_zero_or_one(&leaves) => Sort::ZeroOrOne,
        _ => Sort::Static,
    }
}

/// Whether all would be served by one dynamic compile, but for a size of 0 or 1.
fn is_only_zero_or_one(leaves: &[&Leaf]) -> bool {
    let is_small = |size: &str| ["0", "1", "0 or 1"].contains(&size);
    let sizes = Vec::from_iter(leaves.iter().filter_map(|it| Some(&*it.plain()?.shown)));
    if !sizes.is_empty() {
        return sizes.contains(&"0 or 1")
            || sizes.iter().any(|it| is_small(it)) && sizes.len() <= 3;
    }
    let size = |leaf: &Leaf, at| {
        leaf.array()
            .and_then(|it| it.sizes().nth(at))
            .is_some_and(is_small)
    };
    leaves.windows(2).all(|it| {
        it[0]
            .unserved_dimensions(it[1])
            .all(|at| size(it[0], at) || size(it[1], at))
    })
}
