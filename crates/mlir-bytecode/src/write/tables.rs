//! Encodes the sections that use strings, which are numbered as they are written.

use super::numbering::{FirstUse, Item, Numbering};
use super::output::Output;
use crate::container::Section;
use crate::module::{Entry, Module, Target};

pub(super) struct Tables<'m> {
    module: &'m Module<'m>,
    numbering: &'m Numbering,
    strings: FirstUse,
}

impl<'m> Tables<'m> {
    pub fn new(module: &'m Module<'m>, numbering: &'m Numbering) -> Self {
        Self {
            module,
            numbering,
            strings: FirstUse::new(module.strings.len()),
        }
    }

    pub fn dialects(&mut self) -> Output<'m> {
        let Numbering {
            dialects, names, ..
        } = self.numbering;
        let mut output = Output::default();
        output.count(dialects.old_indices.len());
        for &old in &dialects.old_indices {
            let dialect = &self.module.dialects[old as usize];
            output.flagged(
                self.strings.number(dialect.name.index()),
                dialect.version.is_some(),
            );
            if let Some(version) = dialect.version {
                output.byte(Section::DialectVersion as u8);
                output.count(version.len());
                output.bytes(version);
            }
        }
        output.count(names.items.len());
        write_runs(&names.items, &mut output, |old, output| {
            let name = &self.module.names[old];
            output.flagged(self.strings.number(name.suffix.index()), name.registered);
        });
        output
    }

    pub fn entries(&mut self) -> (Output<'m>, Output<'m>) {
        let (
            module,
            Numbering {
                attributes, types, ..
            },
        ) = (self.module, self.numbering);
        let (mut sizes, mut bodies) = (Output::default(), Output::default());
        sizes.count(attributes.items.len());
        sizes.count(types.items.len());
        for (order, table) in [(attributes, &module.attributes), (types, &module.types)] {
            write_runs(&order.items, &mut sizes, |old, sizes| {
                let start = bodies.len();
                self.body(&table[old], &mut bodies);
                sizes.flagged((bodies.len() - start) as u64, table[old].binary);
            });
        }
        (sizes, bodies)
    }

    fn body(&mut self, entry: &'m Entry<'m>, output: &mut Output<'m>) {
        let Numbering {
            attributes, types, ..
        } = self.numbering;
        let mut copied = 0;
        for reference in entry.references.of(&self.module.references) {
            let place = reference.bytes.range();
            entry.body[copied..place.start]
                .iter()
                .for_each(|&byte| output.byte(byte));
            output.number(u64::from(match reference.target {
                Target::Attribute(id) => attributes.new_index[id.index()],
                Target::OptionalAttribute(id) => attributes.new_index[id.index()] << 1 | 1,
                Target::Type(id) => types.new_index[id.index()],
                Target::String(id) => self.strings.number(id.index()),
            }));
            copied = place.end;
        }
        if copied < entry.body.len() {
            output.bytes(&entry.body[copied..]);
        }
    }

    /// Blobs keep their order, since no edit changes the order in which constants are met.
    pub fn resources(&mut self) -> (Output<'m>, Output<'m>) {
        let resources = &self.module.resources;
        let (mut sizes, mut stored) = (Output::default(), Output::default());
        sizes.count(0);
        if !resources.blobs.is_empty() {
            let dialects = &self.numbering.dialects.old_indices;
            sizes.count(
                dialects
                    .iter()
                    .take_while(|&&old| old != self.module.builtin.0)
                    .count(),
            );
            sizes.count(resources.blobs.len());
        }
        for blob in &resources.blobs {
            sizes.number(self.strings.number(blob.key.index()).into());
            sizes.number(blob.stored_size);
            sizes.byte(0);
        }
        stored.bytes(resources.section);
        (sizes, stored)
    }

    pub fn strings(&self) -> Output<'m> {
        let module = self.module;
        let strings = self
            .strings
            .old_indices
            .iter()
            .map(|&old| &module.strings[old as usize]);
        let mut output = Output::default();
        output.count(strings.len());
        strings
            .clone()
            .rev()
            .for_each(|string| output.count(string.len() + 1));
        for string in strings {
            output.bytes(string);
            output.byte(0);
        }
        output
    }
}

/// Writes items in runs, each headed by its dialect and its length.
fn write_runs<'m>(
    items: &[Item],
    output: &mut Output<'m>,
    mut write: impl FnMut(usize, &mut Output<'m>),
) {
    for run in items.chunk_by(|a, b| a.dialect == b.dialect) {
        output.number(run[0].dialect.into());
        output.count(run.len());
        run.iter()
            .for_each(|item| write(item.old_index as usize, output));
    }
}
