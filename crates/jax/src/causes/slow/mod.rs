//! Why compiling takes long, though no function of the user's is compiled twice.

pub mod compile_forbidden;
pub mod constant_folding;
pub mod growing_array;
pub mod large_constant;
pub mod many_operations;
pub mod no_tracing_error;
pub mod slow_compile;
pub mod slow_tracing;
pub mod unrolled_loop;

use std::collections::HashSet;

use whymiss_jax_program::Profile;
use whymiss_jax_read::alarms::Alarms;
use whymiss_jax_read::functions::function_of;
use whymiss_model::{Artefacts, Assembly, Compile, Run, RunKind};
use whymiss_report::{CompileId, CompileResult};

use crate::prelude::*;

chapter!("JAX: slow compiles");

/// Only the programs of so many of the costliest functions are looked into.
const MAX_PROFILED: usize = 3;
const MIN_SECONDS: f64 = 0.1;

/// The first compile of a function, with what is known of its program.
pub struct FirstCompile<'a> {
    compile: &'a Compile,
    lookup: Option<&'a JaxLookup>,
    profile: Option<Profile>,
}

/// For the compiles of one rank.
pub fn find<'a>(
    compiles: &[&'a Compile],
    lookup_of: impl Fn(&Compile) -> Option<&'a JaxLookup>,
) -> Vec<Finding> {
    let (operations, mut own): (Vec<&Compile>, Vec<_>) =
        compiles.iter().partition(|it| it.is_operation());
    let mut findings = Vec::from_iter(
        growing_array::detect(&operations).or_else(|| many_operations::detect(&operations)),
    );
    let mut seen = HashSet::new();
    own.retain(|it| seen.insert(&it.function) && it.seconds() >= MIN_SECONDS);
    own.sort_by(|a, b| b.seconds().total_cmp(&a.seconds()));
    for compile in own.into_iter().take(MAX_PROFILED) {
        let lookup = lookup_of(compile);
        let first = &FirstCompile {
            compile,
            lookup,
            profile: lookup.and_then(|it| Some(it.program()?.profile())),
        };
        let mut found = Vec::from_iter(
            unrolled_loop::detect(first)
                .into_iter()
                .chain(large_constant::detect(first)),
        );
        if found.is_empty() {
            found.extend(slow_tracing::detect(first).or_else(|| slow_compile::detect(first)));
        }
        findings.extend(found.into_iter().map(|it| it.of_compiles([compile])));
    }
    findings
}

/// An alarm stands for a compile of its own, unless a run has that function.
pub fn add_alarms(artefacts: &Artefacts, assembly: &mut Assembly) {
    for alarms in artefacts.of::<Alarms>() {
        let known: HashSet<&str> = assembly
            .runs
            .iter()
            .flat_map(|it| &it.compiles)
            .map(|it| &*it.function.name)
            .collect();
        let mut run = Run::new(&alarms.path, RunKind::Excerpt, Vec::new());
        for (alarm, id) in alarms
            .slow_compiles
            .iter()
            .filter(|it| !known.contains(function_of(&it.subject)))
            .zip(0..)
        {
            let mut compile = Compile {
                id: CompileId(id),
                rank: alarm.rank,
                ..Compile::of(function_of(&alarm.subject))
            };
            compile.phases.compile_seconds = alarm.seconds;
            compile.result = alarm
                .seconds
                .map_or(CompileResult::Unfinished, |_| CompileResult::Compiled);
            run.findings
                .push(slow_compile::of_alarm(&compile).of_compiles([&compile]));
            run.compiles.push(compile);
        }
        run.findings
            .extend(constant_folding::detect(&alarms.foldings));
        run.findings.extend(
            alarms
                .forbidden_traces
                .iter()
                .map(|it| no_tracing_error::finding(it)),
        );
        run.findings.extend(
            alarms
                .has_forbidden_compile
                .then(compile_forbidden::finding)
                .filter(|_| known.is_empty()),
        );
        run.findings.extend(
            alarms
                .captured_size
                .as_deref()
                .map(large_constant::of_warning),
        );
        assembly.runs.push(run);
    }
}
