use whymiss_model::Compile;
use whymiss_model::prelude::*;

cause! {
    id: "within-limit",
    severity: Note,
    title: "Recompiles within a declared limit",
    explanation: "pyproject.toml allows the function this many compiles, so they are intended.",
    fix: "Nothing needs to change.",
}

pub fn finding(first: &Compile, history: &str, limit: usize) -> Finding {
    let name = &first.function.name;
    let finding = CAUSE.finding(format!("{name} {history}, within its limit of {limit}."));
    finding.of_compiles([first])
}
