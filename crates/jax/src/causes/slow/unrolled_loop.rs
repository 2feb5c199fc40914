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

pub fn detect(first: &FirstCompile) -> Option<Finding> {
    let profile = first.profile.as_ref()?;
    let lines = Vec::from_iter(profile.loops.iter().filter(|it| it.rounds >= MIN_ROUNDS));
    let (rounds, function) = (lines.first()?.rounds, &first.function.name);
    let unrolled: usize = lines.iter().map(|it| it.operations).sum();
    let share = unrolled as f64 / profile.operations as f64;
    let finding = CAUSE.finding(format!(
        "{function} is slow to trace and compile: a Python loop repeats its body about {rounds} times."
    ));
    let finding = finding.each(lines.iter().take(3), |all, it| with_line(all, it, profile));
    let is_to_blame = profile.operations >= MIN_OPERATIONS && share >= MIN_SHARE;
    is_to_blame.then(|| finding.seconds(Some(first.seconds() * share)))
}

pub fn with_line(finding: Finding, line: &UnrolledLine, profile: &Profile) -> Finding {
    let count = format!("{} of {}", line.operations, profile.operations);
    finding.fact("operations", count).at(Some(&line.at))
}
