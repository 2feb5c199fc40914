use std::collections::VecDeque;

use crate::prelude::*;

cause! {
    id: "kernel-changed",
    severity: Cause,
    title: "A kernel changed",
    explanation: "A Pallas kernel is embedded in the program, with its operations and its launch \
        settings.",
    fix: "Look for a block \
        size, a compiler parameter or a Python value that the kernel closes over.",
    steps: &[Step::IfEdited],
}

pub fn finding(change: &Change) -> Finding {
    let kernel = &change.subject;
    let how = match (change.a.as_deref(), change.b.as_deref()) {
        (Some(a), Some(b)) => edit(a, b),
        (None, Some(b)) => format!("it gained {}", head(b)),
        (Some(a), None) => format!("it lost {}", head(a)),
        (None, None) => return CAUSE.finding(format!("Something differs in {kernel}.")),
    };
    CAUSE.finding(format!("There is a real change in {kernel}: {how}."))
}

/// The name of the operation or the setting.
fn head(line: &str) -> &str {
    line.split([' ', '(']).next().unwrap_or(line)
}

/// Such as "in arith.constant, 2.0 became 7.0".
fn edit(a: &str, b: &str) -> String {
    if head(a) != head(b) {
        return format!("it has {} where it had {}", head(b), head(a));
    }
    let [mut old, mut new] = [a, b].map(|line| line.split(' ').collect::<VecDeque<_>>());
    while old.len().min(new.len()) > 1 && old.front() == new.front() {
        old.pop_front();
        new.pop_front();
    }
    while old.len().min(new.len()) > 1 && old.back() == new.back() {
        old.pop_back();
        new.pop_back();
    }
    let [old, new] = [old, new].map(|it| words::shorten(&it.iter().join(" "), 80));
    format!("in {}, {old} became {new}", head(a))
}
