//! `whymiss check`.

use std::io::{self, Write};
use std::path::PathBuf;

use whymiss_core::Conditions;
use whymiss_report::{Scope, Side};

use crate::load::Loader;
use crate::print::short;
use crate::{CANNOT_TELL, captures, failure, ignoring_closed_pipe, print, project};

const FAILED: u8 = 1;

pub fn check(
    paths: &[PathBuf],
    baseline: Option<PathBuf>,
    conditions: &Conditions,
) -> io::Result<u8> {
    let declared = project::declared_limits()?;
    if !conditions.expect_hits
        && baseline.is_none()
        && conditions.max_compiles.0.is_empty()
        && declared.0.is_empty()
    {
        return Err(io::Error::other(
            "nothing to check: give --max-compiles, --expect-hits or --baseline, or declare limits in pyproject.toml",
        ));
    }
    let mut sides = Vec::from_iter(
        baseline
            .map(|it| vec![it])
            .into_iter()
            .chain([paths.to_vec()])
            .map(|it| captures::with_rest_of_launch(&it)),
    );
    let count = sides.len();
    sides.push(Vec::new());
    let Loader {
        workspace,
        mut problems,
        ..
    } = Loader::new(false, declared).with(&sides[0], &sides[1]);
    let report = workspace.report();
    let is_usable = |side: &Side| {
        report
            .files
            .iter()
            .any(|it| it.side == *side && it.recognised_as.is_some())
    };
    if ![Side::A, Side::B][..count].iter().all(is_usable) {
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
        findings.retain(|it| {
            it.next_launch_seconds.is_none()
                && (it.scope != Scope::Comparison
                    || it.severity == whymiss_report::Severity::Cause && it.seconds.is_none())
        });
    } else if findings.is_empty() {
        findings.extend(about.take(1));
    }
    let lead = Vec::from_iter(
        reasons
            .iter()
            .map(|it| format!("{word} {it}"))
            .chain(result.remark.clone()),
    );
    let table = report
        .before_and_after
        .as_ref()
        .filter(|_| conditions.has_baseline);
    let text = short::text(&lead, &findings) + &table.map(print::table).unwrap_or_default();
    ignoring_closed_pipe(anstream::stdout().write_all(text.as_bytes()))?;
    Ok(status)
}
