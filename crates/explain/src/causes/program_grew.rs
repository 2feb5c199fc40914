use whymiss_model::prelude::*;
use whymiss_model::{About, Compile};

use crate::before_and_after::FunctionChange;

cause! {
    id: "program-grew",
    severity: Cause,
    title: "A program grew",
    explanation: "A function has over a quarter more operations than in the run before, and at least 20 more. Tracing \
        and compiling grow with them, and no cache saves the tracing.",
    fix: "If that is meant, nothing needs to change.",
    scope: Scope::Comparison,
}

const MAX_LINES: usize = 3;

pub fn detect(
    change: &FunctionChange,
    framework: &About,
    lines_of: impl Fn(&Compile) -> Vec<(String, usize)>,
) -> Option<Finding> {
    let ([before, after], name) = (change.growth()?.map(words::number), change.name);
    let mut summary = format!("{name} grew from {before} to {after} operations");
    // A hit is quick at any size.
    if change.sides.iter().flatten().all(|it| !it.is_served()) {
        let [before, after] = change.seconds().map(words::duration);
        summary += &format!(", and took {after} where it took {before}");
    }
    let advice = format!("{} {}", CAUSE.fix, framework.advice_for_growth);
    let mut finding = CAUSE
        .finding(summary + ".")
        .advice(advice.trim().to_owned());
    finding.functions = vec![name.into()];
    for (line, counts) in change.grown_lines(lines_of).take(MAX_LINES) {
        let counts = counts.map(words::number);
        finding = finding.program("operations", counts).at(Some(&line));
    }
    Some(finding.of_compiles(change.sides[1].iter().copied()))
}
