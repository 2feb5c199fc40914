//! Operations, regions and blocks.

use super::{Attribute, Type};
use crate::module::{self, Form, Module, Op, OperationId, ValueId, mask};

impl<'m> Module<'m> {
    pub fn root(&'m self) -> Operation<'m> {
        self.operation(OperationId(0))
    }

    pub fn operation(&'m self, id: OperationId) -> Operation<'m> {
        Operation { module: self, id }
    }

    /// The operation whose id has this index.
    pub fn nth_operation(&'m self, index: usize) -> Option<Operation<'m>> {
        (index < self.tree.operations.len()).then(|| self.operation(OperationId(index as u32)))
    }

    /// Every operation from the top down, the root included.
    pub fn operations(&'m self) -> impl ExactSizeIterator<Item = Operation<'m>> {
        (0..self.tree.operations.len() as u32).map(|index| self.operation(OperationId(index)))
    }

    /// The operations with this name, found without comparing each one's name.
    pub fn operations_named(&'m self, name: &str) -> impl Iterator<Item = Operation<'m>> + use<'m> {
        let wanted = self.names.iter().position(|other| other.full == name);
        let candidates = self.operations().take(wanted.map_or(0, |_| usize::MAX));
        candidates.filter(move |operation| Some(operation.form().name.index()) == wanted)
    }

    /// The bytes that the module was read from.
    pub fn file(&self) -> &'m [u8] {
        self.file
    }

    /// The tool that wrote the file, such as `MLIR21.0.0git`.
    pub fn producer(&self) -> &'m [u8] {
        self.producer
    }

    /// The number of results and block arguments. Every [`ValueId`] is below it.
    pub fn value_count(&self) -> usize {
        self.tree.result_types.len() + self.tree.arguments.len()
    }

    pub fn type_of(&'m self, value: ValueId) -> Type<'m> {
        self.value_type(match self.argument(value) {
            Some(argument) => argument.value_type,
            None => self.tree.result_types[value.index()],
        })
    }

    /// The location of a block argument. A result has only that of its operation.
    pub fn location_of(&'m self, value: ValueId) -> Option<Attribute<'m>> {
        self.argument(value)
            .map(|argument| self.attribute(argument.location))
    }

    pub(crate) fn argument(&self, value: ValueId) -> Option<&module::Argument> {
        self.tree
            .arguments
            .get(value.index().checked_sub(self.tree.result_types.len())?)
    }
}

#[derive(Clone, Copy)]
pub struct Operation<'m> {
    pub(crate) module: &'m Module<'m>,
    id: OperationId,
}

impl<'m> Operation<'m> {
    pub(crate) fn op(self) -> &'m Op {
        &self.module.tree.operations[self.id.index()]
    }

    pub(crate) fn form(self) -> &'m Form<'m> {
        self.module.tree.form(self.op())
    }

    pub fn id(self) -> OperationId {
        self.id
    }

    /// With its dialect, as in `stablehlo.add`.
    pub fn name(self) -> &'m str {
        &self.module.names[self.form().name.index()].full
    }

    pub fn location(self) -> Attribute<'m> {
        self.module.attribute(self.op().location)
    }

    /// The attributes that the operation's definition declares, where it keeps them apart.
    pub fn properties(self) -> impl Iterator<Item = (&'static str, Attribute<'m>)> {
        let (module, form) = (self.module, self.form());
        let values = form.property_values.of(&module.tree.property_values);
        let slots = module.slots(form).iter().zip(values);
        slots.filter_map(|(slot, &value)| Some((slot.name, module.attribute(value?))))
    }

    /// The attributes that are not properties.
    pub fn dictionary(self) -> Option<Attribute<'m>> {
        let form = self.form();
        form.has(mask::DICTIONARY)
            .then(|| self.module.attribute(form.dictionary))
    }

    /// A property, or else an entry of the dictionary.
    pub fn attribute(self, name: &str) -> Option<Attribute<'m>> {
        let property = self.properties().find(|&(other, _)| other == name);
        property
            .map(|(_, value)| value)
            .or_else(|| self.dictionary()?.get(name))
    }

    pub fn results(self) -> impl ExactSizeIterator<Item = ValueId> + Clone + use<> {
        let (first, count) = (
            self.op().first_result,
            self.form().result_types.range().len(),
        );
        (first..first + count as u32).map(ValueId)
    }

    pub fn regions(self) -> impl ExactSizeIterator<Item = Region<'m>> {
        let module = self.module;
        module
            .tree
            .regions(self.op())
            .iter()
            .map(move |region| Region { module, region })
    }

    /// The blocks of all its regions.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        self.regions().flat_map(Region::blocks)
    }

    /// How many operations are nested in this one, at any depth. Their ids follow its own.
    pub fn descendant_count(self) -> usize {
        let nest = self.module.tree.nest(self.op());
        nest.map_or(0, |nest| (nest.end - self.id.0 - 1) as usize)
    }
}

#[derive(Clone, Copy)]
pub struct Region<'m> {
    module: &'m Module<'m>,
    region: &'m module::Region,
}

impl<'m> Region<'m> {
    pub fn blocks(self) -> impl ExactSizeIterator<Item = Block<'m>> {
        let module = self.module;
        self.region
            .blocks
            .of(&module.tree.blocks)
            .iter()
            .map(move |block| Block { module, block })
    }
}

#[derive(Clone, Copy)]
pub struct Block<'m> {
    module: &'m Module<'m>,
    block: &'m module::Block,
}

impl<'m> Block<'m> {
    pub fn arguments(self) -> impl ExactSizeIterator<Item = ValueId> + Clone + use<> {
        let (base, arguments) = (
            self.module.tree.result_types.len() as u32,
            self.block.arguments,
        );
        (base + arguments.start..base + arguments.end).map(ValueId)
    }

    /// Without those nested in them.
    pub fn operations(self) -> impl Iterator<Item = Operation<'m>> {
        let module = self.module;
        let operations = module.tree.outermost(self.block.operations);
        operations.map(|(id, _)| module.operation(id))
    }
}
