//! Resolves operands, which the file numbers afresh in each isolated region.

use super::Operation;
use crate::cursor::Cursor;
use crate::module::{Module, OperationId, ValueId, mask};

/// The operands of every operation. Hashing needs none of this, so it is worked out on request.
pub struct Dataflow {
    operands: Vec<Option<ValueId>>,
    /// For each operation, where its operands start; then the end of the last.
    starts: Vec<u32>,
}

impl Dataflow {
    pub fn of(module: &Module<'_>) -> Self {
        let mut dataflow = Self {
            operands: Vec::new(),
            starts: vec![0],
        };
        dataflow.resolve(module.root(), &mut Vec::new(), 0);
        dataflow
    }

    /// An operand is `None` if the file names a value that does not exist.
    pub fn operands(&self, operation: OperationId) -> &[Option<ValueId>] {
        let index = operation.index();
        &self.operands[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The values in sight are those of `scope` from `base` on.
    fn resolve(&mut self, operation: Operation<'_>, scope: &mut Vec<ValueId>, base: usize) {
        let [numbers, _] = operation.wiring();
        let visible = &scope[base..];
        self.operands
            .extend(numbers.map(|number| visible.get(usize::try_from(number).ok()?).copied()));
        self.starts.push(self.operands.len() as u32);

        let Some(nest) = operation.module.tree.nest(operation.op()) else {
            return;
        };
        let outer = scope.len();
        let base = if nest.isolated { outer } else { base };
        for region in operation.regions() {
            for block in region.blocks() {
                scope.extend(block.arguments());
                scope.extend(block.operations().flat_map(Operation::results));
            }
            for child in region.blocks().flat_map(|block| block.operations()) {
                self.resolve(child, scope, base);
            }
            scope.truncate(outer);
        }
    }
}

impl<'m> Operation<'m> {
    /// The numbers of the operands, and those of the successor blocks.
    pub(crate) fn wiring(self) -> [impl ExactSizeIterator<Item = u64> + use<'m>; 2] {
        // The reader has already been over these bytes.
        let mut input = Cursor::new(self.op().wiring.of(self.module.file), "an operation");
        [mask::OPERANDS, mask::SUCCESSORS].map(|field| {
            let count = if self.form().has(field) {
                input.count().unwrap_or(0)
            } else {
                0
            };
            let mut numbers = input.clone();
            input.skip_numbers(count).ok();
            (0..count).map(move |_| numbers.number().unwrap_or(u64::MAX))
        })
    }
}
