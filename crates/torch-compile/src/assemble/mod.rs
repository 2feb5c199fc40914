//! From the events of each process to runs of compiles and lookups.

pub mod attempts;
mod compiles;
pub mod intent;
mod launches;
pub mod lookups;

use whymiss_model::{Assembly, Clock, Start};
use whymiss_report::{CompileId, LookupId, Problem};

use self::lookups::Inspector;
use crate::causes::caches;
use crate::causes::recompiles::{recompile_limit, turned_dynamic};
use crate::prelude::*;
use crate::read::Process;

/// About what one takes in memory.
const COMPILE_SIZE: usize = 512;

pub fn assemble(artefacts: &Artefacts, budget: &mut Budget) -> Assembly {
    let (mut assembly, mut inspector) = (Assembly::default(), Inspector::new(artefacts));
    for (mut run, processes) in launches::among(artefacts) {
        for process in &processes {
            add_process(&mut run, process, &mut inspector, budget);
        }
        let starts = run.compiles.iter().filter_map(|it| it.start);
        let clock = Clock::SinceEpoch;
        let start = Start::earliest(starts.map(|seconds| Start { clock, seconds }));
        run.extent.start = start.or(run.extent.start);
        run.findings.extend(caches::detect(&run));
        run.findings.extend(turned_dynamic::detect(&run.compiles));
        if processes[0].launch.is_none() && has_result(&run, CompileResult::Unfinished) {
            let file = run.origin.clone();
            let message = "the trace ends during a compile".into();
            assembly.losses.push(Problem { file, message });
        }
        assembly.runs.push(run);
    }
    assembly.runs.extend(inspector.runs_of_unused_bytes(budget));
    assembly
}

fn add_process(run: &mut Run, process: &Process, inspector: &mut Inspector, budget: &mut Budget) {
    let attempts = attempts::of(process, || budget.admits(COMPILE_SIZE, &run.origin));
    let mut compiles = compiles::of(&attempts, process);
    intent::mark(&mut compiles);
    for (attempt, mut compile) in attempts.iter().zip(compiles) {
        compile.id = CompileId(run.compiles.len() as u32);
        let (lookups, size) = inspector.lookups(attempt, &compile);
        let is_admitted = budget.admits(size, &run.origin);
        for lookup in lookups.into_iter().filter(|_| is_admitted) {
            compile.lookups.push(LookupId(run.lookups.len() as u32));
            run.lookups.push(lookup);
        }
        run.compiles.push(compile);
    }
    if process.has_unnamed_limit && !has_result(run, CompileResult::GaveUp) {
        run.findings.push(recompile_limit::of_unnamed_function());
    }
}

fn has_result(run: &Run, result: CompileResult) -> bool {
    run.compiles.iter().any(|it| it.result == result)
}
