//! From the artefacts of one side to runs, with the findings that are about no single lookup.

mod folders;
mod presence;
mod settings;
mod texts;

use std::collections::HashSet;

use whymiss_jax_read::alarms::Alarms;
use whymiss_jax_read::folder::listing::Listing;
use whymiss_jax_read::script::Script;
use whymiss_jax_read::script_fault::ScriptFault;
use whymiss_jax_read::text_ir::TextIr;
use whymiss_jax_read::tracing::reader::TracingMisses;
use whymiss_jax_read::{grouping, logs};
use whymiss_model::{Description, LOOKUP_SIZE};
use whymiss_report::Entry;

use crate::causes::logs::{
    self as log_causes, cpu_features, cpu_tuning_hints, gap, lines_not_understood, log_thinned,
    logged_flags_disagree, other_machine, processes_share_log, ranks_numbered,
};
use crate::inspect;
use crate::prelude::*;

/// Settings that are pasted in one of the `foreign_folders` belong to another framework.
pub fn assemble(
    artefacts: &Artefacts,
    foreign_folders: &HashSet<String>,
    budget: &mut Budget,
) -> Assembly {
    let mut assembly = Assembly::default();
    let mut launches = grouping::launches(artefacts, &mut assembly.problems);
    launches.retain_mut(|it| {
        let fits = |_: &Inputs| budget.admits(LOOKUP_SIZE, &it.origin);
        it.lookups.retain(fits);
        !it.is_empty()
    });
    add_logs(artefacts, &mut launches, budget, &mut assembly);
    add_script_faults(artefacts, &mut assembly);
    let has_lookups = |log: &Located<Log>| log.processes.iter().any(|it| !it.lookups.is_empty());
    let other_subjects = itertools::chain!(
        artefacts.of::<TracingMisses>().map(|it| it.path),
        artefacts.of::<Script>().map(|it| it.path),
        artefacts.of().filter(has_lookups).map(|it| it.path),
        artefacts.of::<Description>().map(|it| it.path),
        artefacts.of::<TextIr>().map(|it| it.path),
        artefacts.of::<Listing>().map(|it| it.path),
    );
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
        findings.extend(logged_flags_disagree::detect(launch));
        findings.extend(processes_share_log::detect(launch));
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
        || artefacts.of::<Alarms>().next().is_some()
        || cpu_features::named(&logs).is_some();
    if !logged.is_empty() || !has_own_answer {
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

/// Whether there is a run for which other files are only evidence.
fn has_launch(assembly: &Assembly) -> bool {
    assembly.runs.iter().any(|it| !it.compiles.is_empty())
        || assembly.lookups().any(|it| it.lookup.module.is_some())
}

/// An entry of a file that does not hold the bytes that were hashed.
fn without_digest(name: &str, summary: String, note: &str) -> Entry {
    Entry {
        name: name.into(),
        summary: Some(summary),
        note: Some(note.into()),
        ..Entry::default()
    }
}
