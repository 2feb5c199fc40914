use std::collections::HashSet;

use whymiss_model::prelude::*;
use whymiss_model::{CacheUse, Compile, of_slowest_rank};

cause! {
    id: "now-served",
    severity: Note,
    title: "The cache worked",
    explanation: "What the run before compiled, this one read from the persistent cache.",
    fix: "Nothing needs to change.",
    scope: Scope::Progress,
}

pub fn detect(before: &[Compile], now: &[Compile], findings: &[Finding]) -> Option<Finding> {
    // One of several caches may have served, while another missed.
    let misses = findings.iter().filter(|it| match it.scope {
        Scope::Recompiles => false,
        scope => it.at_stake().is_some() || (scope == Scope::Comparison && it.is_cause()),
    });
    let missed: HashSet<_> = misses.flat_map(|it| &it.compiles).collect();
    let mut functions = now.iter().into_group_map_by(|it| &it.function.name);
    functions.retain(|_, own| {
        own.iter()
            .all(|it| it.is_served() && !missed.contains(&it.id))
    });
    let mut compiled = of_slowest_rank(before);
    compiled.retain(|it| !it.is_served() && functions.contains_key(&it.function.name));
    let own = compiled.iter().filter(|it| !it.is_operation());
    let names = own.map(|it| &it.function.name).unique().collect_vec();
    let seconds = crate::cost::compiler_seconds(&compiled);
    let (list, saved) = (words::list(&names, 3), words::duration(seconds));
    let is_lent = before
        .iter()
        .chain(now)
        .any(|it| it.cache == CacheUse::Lent);
    Some(CAUSE.finding(match names.len() {
        0 => return None,
        _ if is_lent => format!("A cache would serve {list} in a second launch, and save {saved}."),
        _ if seconds == 0.0 => return None,
        1 => format!("{list} now hits the cache, which saved {saved}."),
        _ => format!("{list} now hit the cache, which saved {saved}."),
    }))
}
