//! From the artefacts of one side to runs, with the findings that are about no single lookup.

mod folders;
mod presence;
mod settings;
mod texts;

use std::collections::HashSet;

use whymiss_jax_key::inputs::Launch;
use whymiss_jax_read::dumps::placement::Dumps;
use whymiss_jax_read::folder::listing::Listing;
use whymiss_jax_read::logs::log::Log;
use whymiss_jax_read::script_fault::ScriptFault;
use whymiss_jax_read::text_ir::TextIr;
use whymiss_jax_read::tracing::reader::TracingMisses;
use whymiss_jax_read::{grouping, logs};
use whymiss_model::{Artefacts, Assembly, Budget, LOOKUP_SIZE, Located};
use whymiss_report::Problem;

use crate::causes::logs::{
    self as log_causes, cpu_features, cpu_tuning_hints, gap, lines_not_understood, log_thinned,
    logged_flags_disagree, other_machine, processes_share_log, ranks_numbered,
};
use crate::inspect;

/// Settings that are pasted in one of the `foreign_folders` belong to another framework.
pub fn assemble(
    artefacts: &Artefacts,
    foreign_folders: &HashSet<String>,
    budget: &mut Budget,
) -> Assembly {
    let mut assembly = Assembly::default();
    let mut launches = grouping::launches(artefacts, &mut assembly.problems);
    launches.retain_mut(|it| {
        it.lookups
            .retain(|_| budget.admits(LOOKUP_SIZE, &it.origin));
        !it.is_empty()
    });
    add_logs(artefacts, &mut launches, budget, &mut assembly);
    add_script_faults(artefacts, &mut assembly);
    let other_subjects = (artefacts.of::<TracingMisses>().map(|it| it.path))
        .chain(
            artefacts
                .of::<whymiss_jax_read::script::Script>()
                .map(|it| it.path),
        )
        .chain(
            artefacts
                .of::<Log>()
                .filter(|it| it.processes.iter().any(|it| !it.lookups.is_empty()))
                .map(|it| it.path),
        )
        .chain(
            artefacts
                .of::<whymiss_model::Description>()
                .map(|it| it.path),
        )
        .chain(artefacts.of::<TextIr>().map(|it| it.path))
        .chain(artefacts.of::<Listing>().map(|it| it.path));
    let dumps = Dumps::apply(artefacts, &mut launches, other_subjects, foreign_folders);
    let have_forms = Vec::from_iter(launches.iter().map(|it| it.has_forms));
    assembly.runs = inspect::all(launches, budget, &mut assembly.problems);
    settings::add_dumps(&dumps, &mut assembly);
    crate::compiles::complete(artefacts, &dumps, &have_forms, &mut assembly);
    crate::causes::script::add(artefacts, &dumps, &mut assembly);
    folders::add(artefacts, budget, &mut assembly);
    texts::add(artefacts, budget, &mut assembly);
    settings::add_debug_options(artefacts, &mut assembly);
    assembly
}

/// Joins the launches in the logs with those of the other files, where they are the same.
fn add_logs(
    artefacts: &Artefacts,
    launches: &mut Vec<Launch>,
    budget: &mut Budget,
    assembly: &mut Assembly,
) {
    let logs: Vec<Located<Log>> = artefacts.of().collect();
    if logs.is_empty() {
        return;
    }
    let groups = logs::launches::group(&logs);
    let logged = logs::to_launches(&groups, launches, budget);
    let findings = &mut assembly.findings;
    for (group, launch) in groups.iter().zip(&logged) {
        findings.extend(ranks_numbered::detect(group));
        findings.extend(group.members.iter().flat_map(log_causes::detect));
        findings.extend(
            logged_flags_disagree::detect(launch)
                .into_iter()
                .chain(processes_share_log::detect(launch)),
        );
    }
    findings.extend(logs.iter().filter_map(lines_not_understood::detect));
    findings.extend(other_machine::detect(&logs).or_else(|| cpu_tuning_hints::detect(&logs)));
    if let Some(thinned) = log_thinned::detect(&logs) {
        let (file, message) = ("the log".into(), thinned.summary.clone());
        assembly.losses.push(Problem { file, message });
        findings.push(thinned);
    }
    // A log of tracing misses or of XLA's warnings alone has its own answer.
    let has_own_answer = artefacts.of::<TracingMisses>().next().is_some()
        || artefacts
            .of::<whymiss_jax_read::alarms::Alarms>()
            .next()
            .is_some();
    if !(logged.is_empty() && (has_own_answer || cpu_features::named(&logs).is_some())) {
        findings.extend(gap::detect(&logged, launches));
    }
    logs::join::join(logged, launches);
}

/// Those that may have cost a lookup are listed first.
fn add_script_faults(artefacts: &Artefacts, assembly: &mut Assembly) {
    let mut losses = Vec::new();
    for fault in artefacts.of::<ScriptFault>() {
        let problem = fault.problem(format!("the capture script says: {}", fault.message));
        match fault.is_harmless {
            true => assembly.problems.push(problem),
            false => losses.push(problem),
        }
    }
    assembly.problems.splice(0..0, losses.clone());
    assembly.losses.extend(losses);
}
