use std::collections::HashSet;

use whymiss_model::prelude::*;
use whymiss_model::{CacheUse, Compile, grouped};
use whymiss_report::CompileId;

cause! {
    id: "now-served",
    severity: Note,
    title: "The cache worked",
    explanation: "What the run before compiled, this one read from the persistent cache.",
    fix: "Nothing needs to change.",
    scope: Scope::Progress,
}

pub fn detect(before: &[Compile], now: &[Compile], missed: &HashSet<CompileId>) -> Option<Finding> {
    let functions = grouped(now, |it| &it.function.name).into_iter();
    let served = Vec::from_iter(
        functions
            .filter(|it| {
                it.iter()
                    .all(|it| it.is_served() && !missed.contains(&it.id))
            })
            .map(|it| it[0]),
    );
    let compiled = whymiss_model::of_slowest_rank(before)
        .into_iter()
        .filter(|it| !it.is_served());
    let compiled = Vec::from_iter(compiled.filter(|it| {
        served
            .iter()
            .any(|now| now.function.name == it.function.name)
    }));
    let names = Vec::from_iter(whymiss_model::distinct(
        compiled
            .iter()
            .filter(|it| !it.is_operation())
            .map(|it| &it.function.name),
    ));
    let seconds: f64 = compiled
        .iter()
        .filter_map(|it| it.phases.compile_seconds)
        .sum();
    let (list, saved) = (
        words::list(names.first().map(|_| &names)?, 3),
        words::duration(seconds),
    );
    let summary = match seconds {
        _ if before
            .iter()
            .chain(now)
            .any(|it| it.cache == CacheUse::Lent) =>
        {
            format!("A cache would serve {list} in a second launch, and save {saved}.")
        }
        0.0 => return None,
        _ => format!(
            "{list} now {} the cache, which saved {saved}.",
            if names.len() == 1 { "hits" } else { "hit" }
        ),
    };
    Some(CAUSE.finding(summary))
}
