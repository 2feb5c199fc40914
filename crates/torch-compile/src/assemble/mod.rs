//! From the events of each process to runs of compiles and lookups.

pub mod attempts;
pub mod compiles;
pub mod intent;
mod launches;
pub mod lookups;

use std::rc::Rc;

use whymiss_model::{Artefacts, Assembly, Budget, Clock, Run, RunKind, Start};
use whymiss_report::{CompileId, CompileResult, LookupId, Problem};

use self::launches::Launch;
use self::lookups::Inspector;
use crate::causes::{caches, recompiles};

/// About what one takes in memory.
const COMPILE_SIZE: usize = 512;

pub fn assemble(artefacts: &Artefacts, budget: &mut Budget) -> Assembly {
    let (mut assembly, mut inspector) = (Assembly::default(), Inspector::new(artefacts));
    for launch in launches::among(artefacts) {
        let run = run_of(&launch, &mut inspector, budget);
        let is_cut = !launch.is_captured
            && run
                .compiles
                .iter()
                .any(|it| it.result == CompileResult::Unfinished);
        assembly.losses.extend(is_cut.then(|| Problem {
            file: run.origin.clone(),
            message: "the trace ends during a compile".into(),
        }));
        assembly.runs.push(run);
    }
    assembly.runs.extend(inspector.runs_of_unused_bytes(budget));
    assembly
}

fn run_of(launch: &Launch, inspector: &mut Inspector, budget: &mut Budget) -> Run {
    let mut run = Run::new(&launch.origin, RunKind::Launch, Vec::new());
    run.name.clone_from(&launch.name);
    run.extent.other_captures.clone_from(&launch.other_captures);
    run.extent.start = launch.times.map(|it| Start {
        clock: Clock::Yearless,
        seconds: it[0],
    });
    for (process, is_trace) in &launch.processes {
        let attempts = attempts::of(process, *is_trace, || {
            budget.admits(COMPILE_SIZE, &launch.origin)
        });
        let mut compiles = compiles::of(&attempts, process, *is_trace);
        intent::mark(&mut compiles);
        for (attempt, mut compile) in attempts.into_iter().zip(compiles) {
            compile.id = CompileId(run.compiles.len() as u32);
            let lookups = inspector.lookups(attempt, &compile, process, |size| {
                budget.admits(size, &launch.origin)
            });
            compile.lookups.extend(
                (run.lookups.len() as u32..)
                    .take(lookups.len())
                    .map(LookupId),
            );
            run.lookups.extend(lookups);
            run.compiles.push(compile);
        }
        if process.has_unnamed_limit
            && run
                .compiles
                .iter()
                .all(|it| it.result != CompileResult::GaveUp)
        {
            run.findings
                .push(recompiles::recompile_limit::of_unnamed_function());
        }
    }
    let starts = run.compiles.iter().filter_map(|it| {
        Some(Start {
            clock: Clock::SinceEpoch,
            seconds: it.start?,
        })
    });
    run.extent.start = Start::earliest(starts).or(run.extent.start);
    let found = caches::detect(&run);
    run.findings.extend(
        found
            .into_iter()
            .chain(recompiles::turned_dynamic::detect(&run.compiles)),
    );
    run
}

/// What a compile was made from.
pub fn attempt_of(compile: &whymiss_model::Compile) -> Option<&attempts::Attempt> {
    compile.notes::<Rc<attempts::Attempt>>().map(|it| &**it)
}
