//! Orders names, attributes and types as MLIR's writer does: the most used first.

use std::cmp::Reverse;

use super::Options;
use crate::module::{
    AttributeId, Block, DialectId, Form, Module, Reference, Region, Span, Target, mask,
};

pub(super) struct Numbering {
    pub dialects: FirstUse,
    pub names: Order,
    pub attributes: Order,
    pub types: Order,
}

impl Numbering {
    pub fn of(module: &Module<'_>, options: Options) -> Self {
        let mut walk = Walk {
            module,
            options,
            dialects: FirstUse::new(module.dialects.len()),
            names: Tally::new(module.names.len()),
            attributes: Tally::new(module.attributes.len()),
            types: Tally::new(module.types.len()),
            form_uses: vec![0; module.tree.forms.len()],
            regions: Vec::new(),
            unvisited: Vec::new(),
        };
        walk.operations(Span::new(0, 1));
        while let Some(region) = walk.regions.pop() {
            region
                .blocks
                .of(&module.tree.blocks)
                .iter()
                .for_each(|block| walk.block(block));
        }
        walk.count_repeated_forms();
        let rank = |dialect: DialectId| walk.dialects.new_index[dialect.index()];
        Self {
            names: walk.names.order(|old| rank(module.names[old].dialect)),
            attributes: walk
                .attributes
                .order(|old| rank(module.attributes[old].dialect)),
            types: walk.types.order(|old| rank(module.types[old].dialect)),
            dialects: walk.dialects,
        }
    }
}

/// Numbers the items of a table in the order in which they are first used.
pub(super) struct FirstUse {
    pub old_indices: Vec<u32>,
    new_index: Vec<u32>,
}

impl FirstUse {
    const UNUSED: u32 = u32::MAX;

    pub fn new(length: usize) -> Self {
        Self {
            old_indices: Vec::new(),
            new_index: vec![Self::UNUSED; length],
        }
    }

    pub fn number(&mut self, old: usize) -> u32 {
        if self.new_index[old] == Self::UNUSED {
            self.new_index[old] = self.old_indices.len() as u32;
            self.old_indices.push(old as u32);
        }
        self.new_index[old]
    }
}

/// The items of a table that are written, in their new order.
pub(super) struct Order {
    pub items: Vec<Item>,
    pub new_index: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub old_index: u32,
    /// The dialect's new number.
    pub dialect: u32,
}

struct Tally {
    uses: Vec<u32>,
    seen: Vec<u32>,
}

impl Tally {
    fn new(length: usize) -> Self {
        Self {
            uses: vec![0; length],
            seen: Vec::with_capacity(length),
        }
    }

    /// Counts a use, and says whether it is the first.
    #[inline(always)]
    fn count(&mut self, index: usize) -> bool {
        self.uses[index] += 1;
        self.uses[index] == 1
    }

    /// Sorts by use, then groups by dialect among indices that take the same number of bytes.
    fn order(self, dialect_of: impl Fn(usize) -> u32) -> Order {
        // Most locations are used once, and those need no sorting.
        let is_shared = |old: &&u32| self.uses[**old as usize] > 1;
        let mut shared: Vec<u32> = self.seen.iter().filter(is_shared).copied().collect();
        shared.sort_by_key(|&old| Reverse(self.uses[old as usize]));
        let by_use = shared
            .iter()
            .chain(self.seen.iter().filter(|old| !is_shared(old)));
        let item = |&old_index: &u32| Item {
            old_index,
            dialect: dialect_of(old_index as usize),
        };
        let mut items = Vec::with_capacity(self.seen.len());
        items.extend(by_use.map(item));

        let mut rest = items.as_mut_slice();
        let (mut favoured, mut chunk_size, mut bits) = (0, 0, 7);
        while !rest.is_empty() {
            // MLIR takes off only the chunk before, not all earlier ones.
            chunk_size = (1 << bits) - chunk_size;
            let (chunk, later) = rest.split_at_mut(rest.len().min(chunk_size));
            chunk.sort_by_key(|item| (item.dialect != favoured, item.dialect));
            favoured = chunk[chunk.len() - 1].dialect;
            (rest, bits) = (later, bits + 7);
        }
        let mut new_index = self.uses;
        for (new, item) in items.iter().enumerate() {
            new_index[item.old_index as usize] = new as u32;
        }
        Order { items, new_index }
    }
}

struct Walk<'m> {
    module: &'m Module<'m>,
    options: Options,
    dialects: FirstUse,
    names: Tally,
    attributes: Tally,
    types: Tally,
    /// What a form refers to is counted at its first use, and for the others at the end.
    form_uses: Vec<u32>,
    /// A stack, so the last function's body is numbered first.
    regions: Vec<&'m Region>,
    /// For each entry being visited, the references that are still to come.
    unvisited: Vec<&'m [Reference]>,
}

impl<'m> Walk<'m> {
    fn block(&mut self, block: &Block) {
        for argument in block.arguments.of(&self.module.tree.arguments) {
            self.location(argument.location);
            self.visit(Target::Type(argument.value_type));
        }
        self.operations(block.operations);
    }

    /// Those of one block. Their regions are put off.
    fn operations(&mut self, operations: Span) {
        let tree = &self.module.tree;
        for (_, op) in tree.outermost(operations) {
            self.form_uses[op.form.index()] += 1;
            if self.form_uses[op.form.index()] == 1 {
                self.first_form(tree.form(op));
            }
            self.location(op.location);
            if let Some(nest) = tree.nest(op) {
                self.regions.extend(nest.regions.of(&tree.regions));
            }
        }
    }

    #[inline(never)]
    fn first_form(&mut self, form: &Form<'_>) {
        if self.names.count(form.name.index()) {
            self.names.seen.push(form.name.0);
            let dialect = self.module.names[form.name.index()].dialect;
            self.dialects.number(dialect.index());
        }
        self.targets(form).for_each(|target| self.visit(target));
    }

    fn count_repeated_forms(&mut self) {
        let uses = std::mem::take(&mut self.form_uses);
        let forms = self.module.tree.forms.iter().zip(uses);
        for (form, uses) in forms.filter(|&(_, uses)| uses > 1) {
            self.names.uses[form.name.index()] += uses - 1;
            for target in self.targets(form) {
                if let Some((tally, index)) = self.tally(target) {
                    tally.uses[index] += uses - 1;
                }
            }
        }
    }

    /// What a form refers to, in the order in which MLIR numbers it.
    fn targets(&self, form: &Form<'_>) -> impl Iterator<Item = Target> + use<'m> {
        let tree = &self.module.tree;
        let mask = self.options.mask(self.module, form);
        let types = form.result_types.of(&tree.result_types).iter().copied();
        let dictionary = (mask & mask::DICTIONARY != 0).then_some(form.dictionary);
        let properties = match mask & mask::PROPERTIES {
            0 => &[],
            _ => form.property_values.of(&tree.property_values),
        };
        let attributes = dictionary
            .into_iter()
            .chain(properties.iter().flatten().copied());
        types
            .map(Target::Type)
            .chain(attributes.map(Target::Attribute))
    }

    #[inline(always)]
    fn location(&mut self, location: AttributeId) {
        let location = self.options.location(self.module, location);
        self.visit(Target::Attribute(location));
    }

    #[inline(always)]
    fn visit(&mut self, target: Target) {
        if self.count(target) {
            self.first_use(target);
        }
    }

    /// What an entry refers to is counted only here, depth first.
    #[inline(never)]
    fn first_use(&mut self, target: Target) {
        let mut references = self.enter(target);
        loop {
            match references.split_off_first() {
                Some(reference) if self.count(reference.target) => {
                    if !references.is_empty() {
                        self.unvisited.push(references);
                    }
                    references = self.enter(reference.target);
                }
                Some(_) => {}
                None => match self.unvisited.pop() {
                    Some(outer) => references = outer,
                    None => return,
                },
            }
        }
    }

    /// Counts a use, and says whether it is the first.
    #[inline(always)]
    fn count(&mut self, target: Target) -> bool {
        self.tally(target)
            .is_some_and(|(tally, index)| tally.count(index))
    }

    #[inline(always)]
    fn tally(&mut self, target: Target) -> Option<(&mut Tally, usize)> {
        match target {
            Target::Attribute(id) | Target::OptionalAttribute(id) => {
                Some((&mut self.attributes, id.index()))
            }
            Target::Type(id) => Some((&mut self.types, id.index())),
            Target::String(_) => None,
        }
    }

    /// Notes an entry as seen, and returns what it refers to.
    #[inline(always)]
    fn enter(&mut self, target: Target) -> &'m [Reference] {
        let module = self.module;
        let (tally, table, index) = match target {
            Target::Attribute(id) | Target::OptionalAttribute(id) => {
                (&mut self.attributes, &module.attributes, id.0)
            }
            Target::Type(id) => (&mut self.types, &module.types, id.0),
            Target::String(_) => return &[],
        };
        let entry = &table[index as usize];
        tally.seen.push(index);
        self.dialects.number(entry.dialect.index());
        entry.references.of(&module.references)
    }
}
