//! Why compiling takes long, though no function of the user's is compiled twice.

pub mod constant_folding;
pub mod growing_array;
pub mod large_constant;
pub mod many_operations;
pub mod no_tracing_error;
pub mod slow_compile;
pub mod slow_tracing;
pub mod unrolled_loop;

use whymiss_jax_key::call::function_of;
use whymiss_jax_read::alarms::Alarms;
use whymiss_model::{Artefacts, Assembly, Compiled, Run, RunKind, distinct};
use whymiss_report::{Compile, Phases};

use crate::JaxDetail;
use crate::compiles::passage::Passage;
use crate::prelude::*;

chapter! {
    title: "JAX: slow compiles",
    others: [
        unrolled_loop, slow_tracing, large_constant, growing_array, many_operations, slow_compile,
        constant_folding, no_tracing_error,
    ],
}

/// Only the programs of so many of the costliest functions are looked into.
const MAX_PROFILED: usize = 3;
const MIN_SECONDS: f64 = 0.1;

/// For the compiles of one process.
pub fn detect(passages: &[&Passage]) -> Vec<Finding> {
    let operations: Vec<_> = passages
        .iter()
        .copied()
        .filter(|it| it.compile.is_operation)
        .collect();
    let mut findings = Vec::from_iter(
        growing_array::detect(&operations).or_else(|| many_operations::detect(&operations)),
    );
    let is_worth_it = |it: &&Passage| {
        !it.compile.is_operation && it.compile.repeat.is_none() && it.seconds() >= MIN_SECONDS
    };
    let mut costliest: Vec<_> = passages.iter().copied().filter(is_worth_it).collect();
    costliest.sort_by(|a, b| b.seconds().total_cmp(&a.seconds()));
    for passage in costliest.into_iter().take(MAX_PROFILED) {
        let profile = passage.lookup.program().map(|it| it.profile());
        let unrolled = profile
            .as_ref()
            .and_then(|it| unrolled_loop::detect(passage, it));
        let constant = large_constant::detect(passage, profile.as_ref());
        let mut found: Vec<_> = unrolled.into_iter().chain(constant).collect();
        if found.is_empty() {
            found.extend(
                slow_tracing::detect(passage, profile.as_ref())
                    .or_else(|| slow_compile::detect(passage)),
            );
        }
        findings.extend(found.into_iter().map(|it| it.about(passage.compile.lookup)));
    }
    findings
}

/// An alarm stands for a compile of its own, unless a run has that function.
pub fn add_alarms(artefacts: &Artefacts, assembly: &mut Assembly<JaxDetail>) {
    for alarms in artefacts.of::<Alarms>() {
        let known: Vec<&str> = distinct(
            assembly
                .runs
                .iter()
                .flat_map(|it| &it.compiles)
                .map(|it| &*it.compile.function),
        )
        .collect();
        let mut run = Run::new(&alarms.path, RunKind::Launch, Vec::new());
        for alarm in alarms
            .slow_compiles
            .iter()
            .filter(|it| !known.contains(&function_of(&it.subject)))
        {
            let phases = Phases {
                compile_seconds: alarm.seconds,
                ..Phases::default()
            };
            let compile = Compile {
                function: function_of(&alarm.subject).into(),
                rank: alarm.rank,
                phases,
                ..Compile::default()
            };
            run.findings.push(slow_compile::of_alarm(&compile));
            run.compiles.push(Compiled {
                compile,
                arguments: None,
            });
        }
        run.findings
            .extend(constant_folding::detect(&alarms.foldings));
        run.findings.extend(
            alarms
                .forbidden_traces
                .iter()
                .map(|it| no_tracing_error::finding(it)),
        );
        assembly.runs.push(run);
    }
}
