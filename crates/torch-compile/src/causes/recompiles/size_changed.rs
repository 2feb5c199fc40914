use super::{by_sort, changes, changing, has};
use crate::prelude::*;

cause! {
    id: "size-changed",
    severity: Cause,
    title: "A tensor's size changed",
    explanation: "A size that changes turns dynamic after one recompile. It stays static under dynamic=False, \
        for a parameter, at 0 and 1, and where the code needs its value.",
    fix: "Compile with dynamic=True. If the code needs the exact size, pad the tensor to one shape, or to a few.",
}

const FOR_GENERATING: &str = "The model's cache grows with each token. Call generate() with \
    cache_implementation=\"static\", on prompts that are padded to one length.";
const FOR_CONDITION: &str = "Pad the input so that the test always comes out the same.";
const FOR_RANK: &str = "Reshape it to one number of dimensions before the call.";
const FOR_PARAMETER: &str = "Set torch._dynamo.config.force_parameter_static_shapes = False.";
const FOR_SMALL: &str = "Call torch._dynamo.decorators.mark_unbacked(tensor, dimension) before \
    each call, or pad the size to 2 or more.";

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let (series, through) = (changes(all, ChangeKind::Shape), all.first.through.as_ref());
    let is_transformers = all.first.function.owner == Owner::Library("transformers".into())
        || through.is_some_and(|it| &*it.package == "transformers");
    let is_cache = |it: &&Series| it.path.contains("cache") || it.path.contains("past_key_values");
    let is_generating = is_transformers && series.iter().any(is_cache);
    let fix = |it: &Series| fix_for(all, it, is_generating);
    by_sort(series, fix, |fix, series| {
        let changed = match series[0].leaves().any(|it| it.array().is_some()) {
            true => format!("the shape of {} changes", names(series)),
            false => changing(series),
        };
        let tensors = names(series).replace(".ndim`", "`");
        let clause = match fix {
            FOR_CONDITION => "the code tests a size, and the outcome changes".into(),
            FOR_RANK => format!("the number of dimensions of {tensors} changes"),
            FOR_PARAMETER => changed + ", and a parameter's sizes are static",
            FOR_SMALL => changed + ", and a size of 0 or 1 is never dynamic",
            _ => changed,
        };
        CAUSE.reason(clause, series).with(|it| it.advice(fix))
    })
}

fn fix_for(all: &Recompiles, series: &Series, is_generating: bool) -> &'static str {
    let arrays = series.leaves().filter_map(Leaf::array);
    let has_one_rank = arrays.map(|it| it.sizes().count()).all_equal();
    let class = format!("{}.__class__", series.path);
    let mut guards = all.first.signature.iter().flat_map(|it| &it.leaves);
    match () {
        _ if is_generating => FOR_GENERATING,
        _ if has(series, traits::CONDITION) => FOR_CONDITION,
        _ if has(series, traits::RANK) || !has_one_rank => FOR_RANK,
        _ if has(series, traits::PARAMETER) => FOR_PARAMETER,
        _ if guards.any(|it| *it.path == class && it.has(traits::PARAMETER)) => FOR_PARAMETER,
        _ if is_only_zero_or_one(series) => FOR_SMALL,
        _ => CAUSE.fix,
    }
}

/// Whether all would be served by one dynamic compile, but for a size of 0 or 1.
fn is_only_zero_or_one(series: &Series) -> bool {
    let is_small = |size: &str| ["0", "1"].contains(&size);
    let sizes = Vec::from_iter(series.leaves().filter_map(|it| Some(&*it.plain()?.shown)));
    if !sizes.is_empty() {
        return sizes.contains(&"0 or 1") || sizes.len() <= 3 && sizes.into_iter().any(is_small);
    }
    series.leaves().tuple_windows().all(|(a, b)| {
        let sizes = |at| [a, b].map(|it| it.array()?.sizes().nth(at));
        let mut unserved = a.unserved_dimensions(b).map(sizes);
        unserved.all(|it| it.into_iter().flatten().any(is_small))
    })
}
