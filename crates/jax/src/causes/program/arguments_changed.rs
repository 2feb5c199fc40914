use whymiss_jax_program::ChangeKind;
use whymiss_xla_proto::HloChange;

use crate::prelude::*;

cause! {
    id: "arguments-changed",
    severity: Cause,
    title: "The arguments changed",
    explanation: "A program is compiled for exact shapes and types, so each combination has its \
        own key.",
    fix: "Pad inputs to a few fixed shapes, and keep their dtypes and their structure the same \
        from run to run.",
    is_one_finding: true,
}

pub fn finding(change: &Change) -> Finding {
    let ([a, b], argument) = (program_diff::values(change), &change.subject);
    CAUSE.finding(match change.kind {
        ChangeKind::ArgumentCount => format!("The number of arguments went from {a} to {b}."),
        ChangeKind::ArgumentShape => format!("The shape of {argument} went from {a} to {b}."),
        _ => format!("The type of {argument} went from {a} to {b}."),
    })
}

/// For a parameter that differs between the programs in two cache entries.
pub fn of_entries(HloChange { subject, a, b, .. }: &HloChange) -> Finding {
    let [a, b] = [a, b].map(|it| it.as_deref().unwrap_or("absent"));
    let summary = format!("The arguments differ: {subject} goes from {a} to {b}.");
    CAUSE.finding(summary)
}

/// From the "Compiling" lines, where the modules themselves are missing.
pub fn of_logs(case: &Case) -> Option<Finding> {
    let [a, b] = [case.a, case.b].map(|it| logged(it).filter(|_| it.inputs.module.is_none()));
    of_calls([a?, b?])
}

/// A log lists the arguments that the module has. A capture also has those that went unused.
pub fn logged(lookup: &JaxLookup) -> Option<&Signature> {
    let compile = lookup.inputs.compile.as_ref()?;
    compile.signature.as_deref().filter(|it| it.is_partial)
}

pub fn of_calls(signatures: [&Signature; 2]) -> Option<Finding> {
    if !signatures.iter().all(|it| it.is_partial) {
        return None;
    }
    let spelled = |it: &Array| format!("{}[{}]", it.dtype, it.shape);
    let [a, b] = signatures.map(|it| Vec::from_iter(it.arrays().map(spelled)));
    let (before, now) = (a.len(), b.len());
    if before != now {
        let summary = format!("The number of arguments went from {before} to {now}.");
        return Some(CAUSE.finding(summary));
    }
    let mut changed = a.iter().zip(&b).enumerate().filter(|(_, (a, b))| a != b);
    let (index, (before, now)) = changed.next()?;
    let summary = format!("The type of argument {index} went from {before} to {now}.");
    let others = changed.take(3);
    Some(CAUSE.finding(summary).each(others, |all, (index, (a, b))| {
        all.program(&format!("argument {index}"), [a, b])
    }))
}
