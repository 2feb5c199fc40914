use whymiss_model::Compile;

use super::FirstCompile;
use crate::prelude::*;

cause! {
    id: "slow-compile",
    severity: Warning,
    title: "One long compile",
    explanation: "A function was compiled once, and that took long. The usual reasons are a Python \
        loop that is unrolled and a large constant.",
    fix: "A persistent cache saves this in later launches. To see what makes the program large, \
        run it with this command.",
}

const LONG: f64 = 30.0;

pub fn detect(first: &FirstCompile) -> Option<Finding> {
    first
        .compile
        .phases
        .compile_seconds
        .filter(|&it| it >= LONG)?;
    let finding = of_alarm(first.compile);
    Some(match first.profile.is_some() {
        true => Finding { command: None, ..finding }.advice(
            "A persistent cache saves this in later launches. The program has no unrolled loop and no large constant.",
        ),
        false => finding,
    })
}

pub fn of_alarm(compile: &Compile) -> Finding {
    let function = &compile.function.name;
    let summary = match compile.phases.compile_seconds {
        Some(seconds) => format!("Compiling {function} took {}.", words::duration(seconds)),
        None => format!(
            "XLA warned that {function} is very slow to compile, and the log ends before it is done."
        ),
    };
    CAUSE.finding(summary).command(CAPTURE_COMMAND)
}
