//! `whymiss check`.

use anyhow::{Result, ensure};
use itertools::{Itertools, chain};
use whymiss_core::Conditions;
use whymiss_model::CompileLimits;
use whymiss_report::{Finding, Scope, Severity};

use crate::arguments::Gate;
use crate::load::{Loader, require_sides};
use crate::print::short;
use crate::{CANNOT_TELL, captures, print, project, show};

const FAILED: u8 = 1;

pub fn check(gate: Gate) -> Result<u8> {
    let (declared, has_baseline) = (project::declared_limits()?, gate.baseline.is_some());
    ensure!(
        gate.expect_hits || has_baseline || !gate.max_compiles.is_empty() || !declared.0.is_empty(),
        "nothing to check: give --max-compiles, --expect-hits or --baseline, or declare limits in pyproject.toml",
    );
    let sides = chain(gate.baseline.map(|it| vec![it]), [gate.paths]);
    let sides = sides.map(captures::with_rest_of_launch).collect_vec();
    let loader = Loader::new(false, declared).with(&sides);
    let result = loader.workspace.gate(&Conditions {
        expect_hits: gate.expect_hits,
        max_compiles: CompileLimits(gate.max_compiles),
        has_baseline,
    });
    let report = loader.into_report();
    require_sides(&report, sides.len())?;
    let (status, word, reasons) = match (&result.failures[..], &result.doubts[..]) {
        ([], []) => (0, "Passed.", vec![report.headline.of_last_run.clone()]),
        ([], doubts) => (CANNOT_TELL, "Cannot tell.", doubts.to_vec()),
        (failures, doubts) => (FAILED, "Failed.", [failures, doubts].concat()),
    };
    // However little it cost, the reason for a failure is needed. Only those have functions.
    let is_about = |it: &&Finding| it.compiles.iter().any(|id| result.compiles.contains(id));
    let is_reason = |it: &&Finding| !it.functions.is_empty() || it.scope == Scope::Recompiles;
    let about = report.findings.iter().filter(is_about);
    let mut findings = about.clone().filter(is_reason).collect_vec();
    if !gate.expect_hits {
        let is_growth = |it: &Finding| it.severity == Severity::Cause && it.seconds.is_none();
        findings.retain(|it| it.next_launch_seconds.is_none());
        findings.retain(|it| it.scope != Scope::Comparison || is_growth(it));
    } else if findings.is_empty() {
        findings.extend(about.take(1));
    }
    let lead = reasons.iter().map(|it| format!("{word} {it}"));
    show(&short::text(lead.chain(result.remark.clone()), &findings))?;
    if let Some(table) = report.before_and_after.as_ref().filter(|_| has_baseline) {
        show(&print::table(table))?;
    }
    Ok(status)
}
