//! `whymiss check`.

use std::io::{self, Write};
use std::path::PathBuf;

use whymiss_core::Conditions;
use whymiss_report::Scope;

use crate::load::Loader;
use crate::print::short;
use crate::{CANNOT_TELL, captures, failure, ignoring_closed_pipe};

const FAILED: u8 = 1;

pub fn check(paths: &[PathBuf], conditions: &Conditions) -> io::Result<u8> {
    let Loader {
        workspace,
        mut problems,
        ..
    } = Loader::of(&captures::with_rest_of_launch(paths), &[]);
    let report = workspace.report();
    if report.files.iter().all(|it| it.recognised_as.is_none()) {
        problems.extend(report.problems);
        return Err(failure("nothing to work with", &problems));
    }
    let result = workspace.gate(conditions);
    let (status, word, reasons) = match (&result.failures[..], &result.doubts[..]) {
        ([], []) => (0, "Passed.", vec![report.headline.of_last_run.clone()]),
        ([], doubts) => (CANNOT_TELL, "Cannot tell.", doubts.to_vec()),
        (failures, doubts) => (FAILED, "Failed.", [failures, doubts].concat()),
    };
    // However little it cost, the reason for a failure is needed. Only those have functions.
    let about = report
        .findings
        .iter()
        .filter(|it| it.compiles.iter().any(|id| result.compiles.contains(id)));
    let mut findings = Vec::from_iter(
        about
            .clone()
            .filter(|it| !it.functions.is_empty() || it.scope == Scope::Recompiles),
    );
    if !conditions.expect_hits {
        findings.retain(|it| it.next_launch_seconds.is_none());
    } else if findings.is_empty() {
        findings.extend(about.take(1));
    }
    let lead = Vec::from_iter(
        reasons
            .iter()
            .map(|it| format!("{word} {it}"))
            .chain(result.remark.clone()),
    );
    ignoring_closed_pipe(anstream::stdout().write_all(short::text(&lead, &findings).as_bytes()))?;
    Ok(status)
}
