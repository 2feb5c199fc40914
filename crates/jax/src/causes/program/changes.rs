//! From the changes between two programs to findings.

use whymiss_jax_program::ChangeKind::*;
use whymiss_jax_program::Diff;

use super::{
    arguments_changed, callback_pointer_changed, constant_changed, donation_changed,
    kernel_changed, kernel_moved, locations_changed, name_changed, operations_changed,
    operations_reordered, partitioner_pointer_changed, precision_changed,
    private_functions_changed, program_changed, sharding_changed,
};
use crate::prelude::*;

const MAX_CAUSES: usize = 4;
pub const MAX_SHOWN: usize = 3;

/// One finding for each kind of change that reaches the key.
pub fn findings(diff: &Diff) -> Vec<Finding> {
    let hashed = || diff.changes.iter().filter(|it| it.hashed);
    // Private functions are numbered as they are first called, so in another order each is held
    // against another's body.
    let is_reordered = hashed().any(|it| it.kind == Reordered);
    let is_private = |it: &Change| it.function.as_deref().is_some_and(|name| name != "main");
    let own = hashed().filter(|it| !is_reordered || it.kind == Reordered || !is_private(it));
    let groups = grouped(own, |change| summarised(&[change]).cause.id);
    let shown = || groups.iter().take(MAX_CAUSES);
    let mut findings: Vec<Finding> = shown().map(|changes| finding(changes)).collect();
    let listed: usize = shown().map(|it| it.len().min(MAX_SHOWN)).sum();
    if let more @ 1.. = diff.omitted + groups.iter().flatten().count() - listed
        && let Some(last) = findings.pop()
    {
        findings.push(last.fact("not listed", words::count(more, "more change")));
    }
    findings
}

fn finding(changes: &[&Change]) -> Finding {
    let mut finding = summarised(changes).entry(entry::COMPUTATION);
    for change in changes.iter().take(MAX_SHOWN) {
        let (label, values) = (program_diff::label(change), [&change.a, &change.b]);
        finding = match change.kind == Reordered || values == [&None, &None] {
            true => finding.program("differs", label),
            false => finding.program(&label, values),
        };
        finding = finding.at(change.at.as_deref());
    }
    let more = changes.iter().map(|change| change.knock_on).sum();
    let consequence = words::count(more, "more difference") + " in the program";
    finding.when(more > 0, |it| it.consequence(consequence))
}

fn summarised(changes: &[&Change]) -> Finding {
    let first = changes[0];
    match first.kind {
        Unrelated | Encoding => program_changed::finding(first),
        ArgumentCount | ArgumentShape | ArgumentType => arguments_changed::finding(first),
        Sharding => sharding_changed::finding(),
        Donation => donation_changed::finding(),
        Precision => precision_changed::finding(),
        CallbackPointer => callback_pointer_changed::finding(),
        PartitionerPointer => partitioner_pointer_changed::finding(),
        KernelBody => kernel_changed::finding(first),
        KernelLocations => kernel_moved::finding(changes),
        Constant => constant_changed::finding(first),
        ValueType | OperationReplaced | OperationAdded | OperationRemoved | Attribute | Rewired => {
            operations_changed::finding(first)
        }
        Name => name_changed::finding(first),
        Reordered => operations_reordered::finding(),
        DuplicateFunction | SymbolNumbering => private_functions_changed::finding(first),
        Locations => locations_changed::finding(),
    }
}
