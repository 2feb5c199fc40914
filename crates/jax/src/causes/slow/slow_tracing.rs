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
pub fn detect(
    FirstCompile {
        compile, profile, ..
    }: &FirstCompile,
) -> Option<Finding> {
    let seconds = compile.phases.trace_seconds? + compile.phases.lower_seconds.unwrap_or(0.0);
    let line = profile
        .as_ref()
        .filter(|it| it.operations >= MANY_OPERATIONS)
        .and_then(|it| Some((it.loops.first()?, it)));
    let (function, time) = (&compile.function.name, words::duration(seconds));
    let summary = match compile.is_served() {
        _ if seconds <= compile.seconds() / 3.0 => return None,
        true if seconds >= LONG || line.is_some() => format!(
            "{function} hit the cache, but tracing and lowering it took {time}; no cache saves that."
        ),
        false if seconds >= VERY_LONG => {
            format!("Tracing and lowering {function} took {time}; no cache saves that.")
        }
        _ => return None,
    };
    let finding = CAUSE.finding(summary).seconds(Some(seconds));
    Some(match (line, compile.function.defined_at.as_deref()) {
        (Some((line, profile)), _) => with_line(
            finding.fact("rounds of a Python loop", format!("about {}", line.rounds)),
            line,
            profile,
        ),
        (None, Some(place)) => finding.place("defined at", place),
        (None, None) => finding,
    })
}
