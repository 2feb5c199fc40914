use crate::prelude::*;

cause! {
    id: "name-changed",
    severity: Cause,
    title: "A name changed",
    explanation: "The names of the jitted function, of the jitted functions inside it and of the \
        paths of its results are in the program.",
    fix: "Keep the names stable: no run ids, counters or addresses in a function's __name__ or in \
        dictionary keys.",
    is_one_finding: true,
}

pub fn finding(change: &Change) -> Finding {
    let [a, b] = program_diff::values(change);
    CAUSE.finding(format!("A name in the program went from {a} to {b}."))
}

/// A log gives the module's name, which is enough to change the digest.
pub fn of_modules(case: &Case) -> Option<Finding> {
    let (a, b) = (case.a.module()?, case.b.module()?);
    let summary = format!(
        "The module's name went from {a} to {b}. The digests cannot show whether more changed."
    );
    (a != b).then(|| CAUSE.finding(summary))
}
