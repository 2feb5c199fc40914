use whymiss_jax_program::{Profile, UnrolledLine};

use super::FirstCompile;
use crate::prelude::*;

cause! {
    id: "unrolled-loop",
    severity: Cause,
    title: "A Python loop is unrolled",
    explanation: "Tracing runs a Python loop, so its body is written into the program once for \
        each round. Tracing, lowering and compiling all grow with that. The seconds are an \
        estimate, by the share of the operations.",
    fix: "Replace the loop with jax.lax.scan or jax.lax.fori_loop, which compile the body once. \
        For layers, stack their parameters and scan over them.",
}

/// With fewer, a loop is as likely to be the layers of a small model that compiles quickly.
const MIN_ROUNDS: usize = 24;
const MIN_OPERATIONS: usize = 300;
const MIN_SHARE: f64 = 0.3;

pub fn detect(
    FirstCompile {
        compile, profile, ..
    }: &FirstCompile,
) -> Option<Finding> {
    let profile = profile
        .as_ref()
        .filter(|it| it.operations >= MIN_OPERATIONS)?;
    let lines: Vec<_> = profile
        .loops
        .iter()
        .filter(|it| it.rounds >= MIN_ROUNDS)
        .collect();
    let (first, function) = (lines.first()?, &compile.function.name);
    let share =
        lines.iter().map(|it| it.operations).sum::<usize>() as f64 / profile.operations as f64;
    let summary = format!(
        "{function} is slow to trace and compile: a Python loop repeats its body about {} times.",
        first.rounds
    );
    let finding = CAUSE
        .finding(summary)
        .seconds(Some(compile.seconds() * share));
    (share >= MIN_SHARE).then(|| {
        lines
            .iter()
            .take(3)
            .fold(finding, |all, it| with_line(all, it, profile))
    })
}

pub fn with_line(finding: Finding, line: &UnrolledLine, profile: &Profile) -> Finding {
    let count = format!("{} of {}", line.operations, profile.operations);
    finding.fact("operations", count).at(Some(&line.at))
}
