use whymiss_model::Signature;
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
    let [a, b] = program_diff::values(change);
    CAUSE.finding(match change.kind {
        ChangeKind::ArgumentCount => format!("The number of arguments went from {a} to {b}."),
        ChangeKind::ArgumentShape => {
            format!("The shape of {} went from {a} to {b}.", change.subject)
        }
        _ => format!("The type of {} went from {a} to {b}.", change.subject),
    })
}

/// For a parameter that differs between the programs in two cache entries.
pub fn of_entries(change: &HloChange) -> Finding {
    let [a, b] = [&change.a, &change.b].map(|it| it.as_deref().unwrap_or("absent"));
    let name = &change.subject;
    CAUSE.finding(format!(
        "The arguments differ: {name} goes from {a} to {b}."
    ))
}

/// From the "Compiling" lines, where the modules themselves are missing.
pub fn of_logs(case: &Case) -> Option<Finding> {
    let [a, b] = [case.a, case.b].map(|it| logged(it).filter(|_| it.inputs.module.is_none()));
    of_calls([a?, b?])
}

/// A log lists the arguments that the module has. A capture also has those that went unused.
pub fn logged(lookup: &JaxLookup) -> Option<&Signature> {
    lookup
        .inputs
        .compile
        .as_ref()?
        .signature
        .as_deref()
        .filter(|it| it.is_partial)
}

pub fn of_calls(signatures: [&Signature; 2]) -> Option<Finding> {
    let [a, b] = signatures.map(|it| {
        Vec::from_iter(
            it.arrays()
                .filter(|_| it.is_partial)
                .map(|it| format!("{}[{}]", it.dtype, it.shape)),
        )
    });
    if a.len() != b.len() && signatures.iter().all(|it| it.is_partial) {
        return Some(CAUSE.finding(format!(
            "The number of arguments went from {} to {}.",
            a.len(),
            b.len()
        )));
    }
    let mut changed = a.iter().zip(&b).enumerate().filter(|(_, (a, b))| a != b);
    let (index, (before, now)) = changed.next()?;
    let finding = CAUSE.finding(format!(
        "The type of argument {index} went from {before} to {now}."
    ));
    Some(changed.take(3).fold(finding, |all, (index, (a, b))| {
        all.program(&format!("argument {index}"), [a, b])
    }))
}
