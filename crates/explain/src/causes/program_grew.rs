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
    let [before, after] = change
        .operations()
        .map(|it| it.filter(|_| change.has_grown()).map(words::number));
    let mut summary = format!(
        "{} grew from {} to {} operations",
        change.name, before?, after?
    );
    // A hit is quick at any size.
    if change.sides.iter().flatten().all(|it| !it.is_served()) {
        let [before, after] = change.seconds().map(words::duration);
        summary += &format!(", and took {after} where it took {before}");
    }
    let finding = CAUSE.finding(summary + ".").advice(
        format!("{} {}", CAUSE.fix, framework.advice_for_growth)
            .trim()
            .to_owned(),
    );
    let finding = Finding {
        functions: vec![change.name.into()],
        ..finding.of_compiles(change.sides[1].iter().copied())
    };
    let lines = change.grown_lines(lines_of).into_iter().take(MAX_LINES);
    Some(lines.fold(finding, |all, (line, counts)| {
        all.program("operations", counts.map(words::number))
            .at(Some(&line))
    }))
}
