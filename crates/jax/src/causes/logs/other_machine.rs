use super::cpu_features;
use crate::prelude::*;

cause! {
    id: "other-machine",
    severity: Cause,
    title: "Entry compiled for another CPU",
    explanation: "XLA warns that a cached executable was built for an instruction set that this \
        CPU lacks. It runs it all the same, which may end in SIGILL. If the log does not name the \
        feature, this is only a warning.",
    fix: "Give each type of machine its own JAX_COMPILATION_CACHE_DIR, and start each with an \
        empty one.",
}

pub fn detect(logs: &[Located<Log>]) -> Option<Finding> {
    let [hints, instruction_sets] = cpu_features::named(logs)?;
    if !instruction_sets.is_empty() {
        let features = words::list(instruction_sets, 8);
        return Some(CAUSE.finding(format!(
            "A cached executable was compiled for {features}, which this CPU lacks, so it may \
             crash with SIGILL."
        )));
    }
    let finding = CAUSE.finding(
        "XLA warned that a cached executable was compiled for other CPU features than this \
         machine's. The log does not show which.",
    );
    let advice = "Load the whole warning, from \"Target machine feature\" on. A tuning hint such \
                  as prefer-no-gather is harmless; an instruction set such as avx512f is not.";
    let finding = finding.severity(Severity::Warning).advice(advice);
    hints.is_empty().then_some(finding)
}
