use super::FirstCompile;
use super::unrolled_loop::with_line;
use crate::prelude::*;

cause! {
    id: "slow-tracing",
    severity: Cause,
    title: "Tracing takes long",
    explanation: "The persistent cache saves only the compile. Each launch must first trace and \
        lower the function, to learn its key. The seconds are the most that a smaller program \
        could save.",
    fix: "Make the program smaller: scan over layers or steps in place of a Python loop, or wrap a \
        block that repeats in its own jax.jit, so that it is traced once.",
}

const LONG: f64 = 2.0;
const VERY_LONG: f64 = 30.0;
const MANY_OPERATIONS: usize = 2000;

/// Beside a hit, a shorter time counts if the program shows a loop to blame.
pub fn detect(first: &FirstCompile) -> Option<Finding> {
    let seconds = first.phases.trace_seconds? + first.phases.lower_seconds.unwrap_or(0.0);
    let profile = first.profile.as_ref();
    let profile = profile.filter(|it| it.operations >= MANY_OPERATIONS);
    let line = profile.and_then(|it| it.loops.first());
    let (function, time) = (&first.function.name, words::duration(seconds));
    let summary = match first.is_served() {
        _ if seconds <= first.seconds() / 3.0 => return None,
        true if seconds >= LONG || line.is_some() => {
            format!("{function} hit the cache, but tracing and lowering it took {time}")
        }
        false if seconds >= VERY_LONG => format!("Tracing and lowering {function} took {time}"),
        _ => return None,
    };
    let finding = CAUSE.finding(summary + "; no cache saves that.");
    let finding = match (line.zip(profile), first.function.defined_at.as_deref()) {
        (Some((line, profile)), _) => {
            let finding = finding.fact("rounds of a Python loop", format!("about {}", line.rounds));
            with_line(finding, line, profile)
        }
        (None, place) => finding.each(place, |all, place| all.place("defined at", place)),
    };
    Some(finding.seconds(Some(seconds)))
}
