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
    CAUSE
        .finding(format!(
            "{} {history}, within its limit of {limit}.",
            first.function.name
        ))
        .of_compiles([first])
}
