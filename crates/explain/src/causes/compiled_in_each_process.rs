use whymiss_model::prelude::*;
use whymiss_model::{About, Compile, grouped};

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
    let uncached = compiles.iter().filter(|it| it.is_uncached());
    let own = uncached.filter(|it| !it.is_operation() && it.repeats().is_none());
    let programs = grouped(own.filter(|it| it.program.is_some()), |it| {
        (it.rank, it.program)
    });
    let again = programs
        .iter()
        .flat_map(|alike| alike.iter().filter(|it| it.process != alike[0].process));
    let finding = |alike: Vec<&Compile>| {
        let workers = 1 + alike.iter().map(|it| it.process).unique().count();
        let finding = CAUSE.finding(format!(
            "{} compiled in {workers} processes: each compiles the same program, and no cache holds it.",
            alike[0].function.name
        ));
        let finding = finding.advice(format!("{} {}", CAUSE.fix, framework.advice_to_store_all));
        finding.called_at(alike[0]).of_compiles(alike)
    };
    let functions = grouped(again.copied(), |it| (it.rank, &it.function.name));
    functions.into_iter().map(finding).collect()
}
