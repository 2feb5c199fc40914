//! Why compiling takes long, though no function of the user's is compiled twice.

pub mod compile_forbidden;
pub mod constant_folding;
pub mod growing_array;
pub mod large_constant;
pub mod many_operations;
pub mod no_tracing_error;
pub mod operation_given_new_function;
pub mod slow_compile;
pub mod slow_tracing;
pub mod unrolled_loop;

use std::collections::HashSet;

use whymiss_jax_program::Profile;
use whymiss_jax_read::alarms::{Alarm, Alarms};
use whymiss_report::{CompileId, CompileResult};

use crate::prelude::*;

chapter!("JAX: slow compiles");

/// Only the programs of so many of the costliest functions are looked into.
const MAX_PROFILED: usize = 3;
const MIN_SECONDS: f64 = 0.1;

/// The first compile of a function, with what is known of its program.
#[derive(derive_more::Deref)]
pub struct FirstCompile<'a> {
    #[deref(forward)]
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
    let mut findings = operation_given_new_function::detect(&operations);
    findings.extend(growing_array::detect(&operations));
    if findings.is_empty() {
        findings.extend(many_operations::detect(&operations));
    }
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
        let mut found = Vec::from_iter(unrolled_loop::detect(first));
        found.extend(large_constant::detect(first));
        if found.is_empty() {
            found.extend(slow_tracing::detect(first).or_else(|| slow_compile::detect(first)));
        }
        findings.extend(found.into_iter().map(|it| it.of_compiles([compile])));
    }
    findings
}

fn arrays(compile: &Compile) -> impl Iterator<Item = &Array> {
    compile.signature.iter().flat_map(|it| it.arrays())
}

/// An alarm stands for a compile of its own, unless a run has that function.
pub fn add_alarms(artefacts: &Artefacts, assembly: &mut Assembly) {
    for alarms in artefacts.of::<Alarms>() {
        let compiles = assembly.runs.iter().flat_map(|it| &it.compiles);
        let known: HashSet<&str> = compiles.map(|it| &*it.function.name).collect();
        let is_new = |it: &&Alarm| !known.contains(function_of(&it.subject));
        let mut run = Run::new(&alarms.path, RunKind::Excerpt, Vec::new());
        let findings = &mut run.findings;
        for (alarm, id) in alarms.slow_compiles.iter().filter(is_new).zip(0..) {
            let mut compile = Compile::of(function_of(&alarm.subject));
            (compile.id, compile.rank) = (CompileId(id), alarm.rank);
            compile.phases.compile_seconds = alarm.seconds;
            compile.result = match alarm.seconds {
                Some(_) => CompileResult::Compiled,
                None => CompileResult::Unfinished,
            };
            findings.push(slow_compile::of_alarm(&compile).of_compiles([&compile]));
            run.compiles.push(compile);
        }
        findings.extend(constant_folding::detect(&alarms.foldings));
        let traces = alarms.forbidden_traces.iter();
        findings.extend(traces.map(|it| no_tracing_error::finding(it)));
        let is_forbidden = alarms.has_forbidden_compile && known.is_empty();
        findings.extend(is_forbidden.then(compile_forbidden::finding));
        let captured = alarms.captured_size.as_deref();
        findings.extend(captured.map(large_constant::of_warning));
        assembly.runs.push(run);
    }
}
