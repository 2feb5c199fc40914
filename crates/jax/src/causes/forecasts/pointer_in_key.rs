use whymiss_jax_program::{Pointer, PointerKind, Pointers};

use crate::causes::program::partitioner_pointer_changed;
use crate::prelude::*;

cause! {
    id: "pointer-in-key",
    severity: Warning,
    title: "An address is in the key",
    explanation: "The program holds the address of a Python object, so the next process will have \
        another key.",
    fix: "Take the callback out of the jitted function.",
    steps: &[
        Step::Upgrade(since(0, 11, 0), "which caches programs with callbacks."),
    ],
}

pub fn detect(parts: &Parts) -> impl Iterator<Item = Finding> {
    let removed = parts.reading.recipe.pointers;
    let pointers = || parts.facts().into_iter().flat_map(|it| &it.pointers);
    let callback = pointers().find(|it| it.kind == PointerKind::Callback && it.address.is_some());
    let callback = callback.filter(|_| removed != Pointers::AllRemoved);
    let callback = callback.map(|it| finding(it, "a host callback"));
    let partitioner =
        pointers().find(|it| it.kind == PointerKind::Partitioner && removed == Pointers::Kept);
    let partitioner = partitioner.map(|it| {
        finding(it, "a custom partitioner").advice(partitioner_pointer_changed::CAUSE.remedy())
    });
    callback.into_iter().chain(partitioner)
}

fn finding(pointer: &Pointer, what: &str) -> Finding {
    let summary =
        format!("The program holds {what}'s address, so the next process will have another key.");
    let finding = CAUSE.finding(summary).entry(entry::COMPUTATION);
    let finding = finding.program("custom call", &pointer.target);
    finding.at(pointer.at.as_deref())
}
