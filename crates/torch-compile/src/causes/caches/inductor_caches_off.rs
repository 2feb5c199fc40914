use whymiss_model::Run;
use whymiss_model::prelude::*;

use crate::assemble::attempt_of;

cause! {
    id: "inductor-caches-off",
    severity: Cause,
    title: "Inductor's caches are off",
    explanation: "Inductor compiled a graph, and looked nothing up.",
    fix: "Unset TORCHINDUCTOR_FORCE_DISABLE_CACHES and TORCH_COMPILE_FORCE_DISABLE_CACHES, and leave TORCHINDUCTOR_FX_GRAPH_CACHE on.",
    helps_next_launch: true,
}

pub fn detect(run: &Run) -> Option<Finding> {
    let is_compiled = |it: &&whymiss_model::Compile| {
        it.phases.compile_seconds.is_some() && it.result == whymiss_report::CompileResult::Compiled
    };
    let compiles = Vec::from_iter(
        run.compiles
            .iter()
            .filter(is_compiled)
            .filter(|it| attempt_of(it).is_some_and(|it| it.lookups.is_empty())),
    );
    compiles.first()?;
    Some(
        CAUSE
            .finding("Inductor's caches are off, so every launch compiles anew.")
            .of_compiles(compiles),
    )
}
