use whymiss_model::prelude::*;
use whymiss_model::{About, CacheUse, Compile, distinct, grouped};

cause! {
    id: "compiled-in-each-process",
    severity: Cause,
    title: "Each worker compiles the same program",
    explanation: "Processes share no memory, so only a persistent cache lets one use what another compiled. \
        The seconds are the compiler's, in all but the first.",
    fix: "Share a persistent cache between the workers, or keep a worker for more than one task.",
    scope: Scope::Recompiles,
}

pub fn detect(compiles: &[Compile], framework: &About) -> Vec<Finding> {
    // With a cache, a second compile is that of a worker that started before the first had ended.
    let is_uncached = |it: &&Compile| matches!(it.cache, CacheUse::Absent | CacheUse::Declined);
    let own = compiles
        .iter()
        .filter(is_uncached)
        .filter(|it| !it.is_operation() && it.repeats().is_none() && it.program.is_some());
    let programs = grouped(own, |it| (it.rank, it.program));
    let again = programs
        .iter()
        .flat_map(|alike| alike.iter().filter(|it| it.process != alike[0].process));
    let finding = |alike: Vec<&Compile>| {
        let workers = 1 + distinct(alike.iter().map(|it| it.process)).count();
        let summary = format!(
            "{} compiled in {workers} processes: each compiles the same program, and no cache holds it.",
            alike[0].function.name
        );
        let finding = CAUSE
            .finding(summary)
            .advice(format!("{} {}", CAUSE.fix, framework.advice_to_store_all));
        alike[0]
            .called_at
            .iter()
            .fold(finding, |all, it| all.place("called at", &**it))
            .of_compiles(alike)
    };
    grouped(again.copied(), |it| (it.rank, &it.function.name))
        .into_iter()
        .map(finding)
        .collect()
}
