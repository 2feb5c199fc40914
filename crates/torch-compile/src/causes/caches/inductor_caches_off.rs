use crate::prelude::*;

cause! {
    id: "inductor-caches-off",
    severity: Cause,
    title: "Inductor's caches are off",
    explanation: "Inductor compiled a graph, and looked nothing up.",
    fix: "Unset TORCHINDUCTOR_FORCE_DISABLE_CACHES and TORCH_COMPILE_FORCE_DISABLE_CACHES, and leave TORCHINDUCTOR_FX_GRAPH_CACHE on.",
    helps_next_launch: true,
}

pub fn detect(run: &Run) -> Option<Finding> {
    let compiles = run.compiles.iter().filter(|it| {
        let was_unasked = attempt_of(it).is_some_and(|it| it.lookups.is_empty());
        was_unasked && it.phases.compile_seconds.is_some() && it.result == CompileResult::Compiled
    });
    let finding = CAUSE.finding("Inductor's caches are off, so every launch compiles anew.");
    Some(finding.of_compiles(compiles)).filter(|it| !it.compiles.is_empty())
}
