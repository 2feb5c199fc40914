//! The operations of a program, without their order.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whymiss_mlir_bytecode::{Dataflow, Digest, Digests, Operation};

use crate::program::Program;
use crate::source::{Sources, users_frames};

impl Program<'_> {
    /// By `file:line`.
    pub fn operations_by_line(&self) -> BTreeMap<String, usize> {
        let (mut sources, mut counts) = (Sources::default(), BTreeMap::new());
        for line in self
            .module
            .operations()
            .filter_map(|it| sources.at(it.location()))
        {
            *counts.entry(line).or_default() += 1;
        }
        counts
    }

    /// Whether both have the same operations, with the same types and constants.
    pub fn has_operations_of(&self, other: &Program) -> bool {
        self.module
            .operations()
            .len()
            .abs_diff(other.module.operations().len())
            <= self.module.operations().len() / 10
            && self.census() == other.census()
    }

    /// The innermost line of the user's that both programs are in where their operations first part.
    pub fn parting_line(&self, other: &Program) -> Option<String> {
        fn stacks(it: &Program) -> impl Iterator<Item = Vec<String>> {
            it.module
                .operations()
                .filter(|it| !is_constant(*it))
                .map(|it| users_frames(it.location()))
        }
        let (a, b) = stacks(self)
            .zip(stacks(other))
            .find(|(a, b)| a != b && !a.is_empty() && !b.is_empty())?;
        let shared = a
            .iter()
            .rev()
            .zip(b.iter().rev())
            .take_while(|(a, b)| a == b)
            .last();
        Some(shared.map_or(&b[0], |it| it.1).clone())
    }

    fn census(&self) -> FxHashMap<Digest, usize> {
        let (mut digests, mut counts) = (Digests::new(&self.module), FxHashMap::default());
        let mut constants = FxHashMap::default();
        for operation in self.module.operations() {
            let types = operation.results().map(|it| self.module.type_of(it));
            let digest = types.fold(Digest::of(operation.name()), |all, it| {
                all.and(digests.value_type(it))
            });
            match operation
                .attribute("value")
                .filter(|_| is_constant(operation))
            {
                Some(value) => {
                    let digest = digest.and(digests.attribute(value));
                    constants.extend(operation.results().map(|it| (it, digest)));
                }
                None => *counts.entry(digest).or_default() += 1,
            }
        }
        // Whether two uses share one constant depends on their order, so the uses are counted.
        let dataflow = Dataflow::of(&self.module);
        let operands = self
            .module
            .operations()
            .flat_map(|it| dataflow.operands(it.id()));
        for constant in operands.filter_map(|it| constants.get(it.as_ref()?)) {
            *counts.entry(*constant).or_default() += 1;
        }
        counts
    }
}

fn is_constant(operation: Operation) -> bool {
    operation.name() == "stablehlo.constant"
}
