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
    first.phases.compile_seconds.filter(|&it| it >= LONG)?;
    let mut finding = of_alarm(first);
    finding.command.take_if(|_| first.profile.is_some());
    let advice = "A persistent cache saves this in later launches. The program has no unrolled \
                  loop and no large constant.";
    Some(finding.when(first.profile.is_some(), |it| it.advice(advice)))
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
