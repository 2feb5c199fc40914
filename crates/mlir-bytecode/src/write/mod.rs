//! Writes a module byte for byte as MLIR would.

mod forms;
mod numbering;
mod operations;
mod output;
mod tables;

pub(crate) use output::push_number;

use crate::container::{ALIGNED, CURRENT_VERSION, MAGIC, Section};
use crate::error::{Cause, Error, Result};
use crate::module::{AttributeId, Form, Module, mask};
use numbering::Numbering;
use output::Output;
use tables::Tables;

/// What to leave out. The default leaves out nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Makes every location unknown, as the `strip-debuginfo` pass does.
    pub strip_locations: bool,
    /// A module that has been cloned has none to record.
    pub drop_use_list_orders: bool,
    /// Older releases of MLIR lose these when they clone.
    pub drop_unregistered_properties: bool,
}

impl Module<'_> {
    /// Sends the encoded module to `sink` in a few large pieces. Large constants are not copied.
    pub fn write(&self, options: Options, sink: &mut dyn FnMut(&[u8])) {
        let numbering = Numbering::of(self, options);
        let mut tables = Tables::new(self, &numbering);
        let mut file = File { sink, length: 0 };
        file.header(self.producer);
        file.section(Section::Dialects, &tables.dialects(), 1);
        let (sizes, bodies) = tables.entries();
        file.section(Section::BodySizes, &sizes, 1);
        file.section(Section::Bodies, &bodies, 1);
        let (operations, properties) = operations::write(self, &numbering, options);
        file.section(Section::Operations, &operations, 1);
        let (sizes, resources) = tables.resources();
        file.section(Section::ResourceSizes, &sizes, 1);
        file.section(
            Section::Resources,
            &resources,
            self.resources.alignment.max(1) as usize,
        );
        file.section(Section::Strings, &tables.strings(), 1);
        file.section(Section::Properties, &properties, 1);
    }

    /// Checks that writing the module gives back the file that it was read from.
    ///
    /// A reference that the reader missed or misread changes the counts by which the writer
    /// orders its tables, so this tests the layouts that were used as well as the writer.
    pub fn self_check(&self) -> Result<()> {
        let mut rest = self.file;
        let mut differs = false;
        self.write(Options::default(), &mut |piece| {
            if differs {
                return;
            }
            let same = match rest.get(..piece.len()) {
                // A borrowed constant that lands where it came from need not be read.
                Some(expected) if std::ptr::eq(expected, piece) || expected == piece => piece.len(),
                _ => rest.iter().zip(piece).take_while(|(a, b)| a == b).count(),
            };
            differs = same < piece.len();
            rest = &rest[same..];
        });
        if differs || !rest.is_empty() {
            return Err(Error::new(
                Cause::NotReproduced,
                self.file.len() - rest.len(),
            ));
        }
        Ok(())
    }
}

impl Options {
    #[inline]
    fn location(self, module: &Module<'_>, location: AttributeId) -> AttributeId {
        if self.strip_locations {
            module.unknown_location
        } else {
            location
        }
    }

    #[inline]
    fn mask(self, module: &Module<'_>, form: &Form<'_>) -> u8 {
        let mut mask = form.mask;
        if self.drop_use_list_orders {
            mask &= !mask::USE_LISTS;
        }
        if self.drop_unregistered_properties && !module.names[form.name.index()].registered {
            mask &= !mask::PROPERTIES;
        }
        mask
    }
}

struct File<'s> {
    sink: &'s mut dyn FnMut(&[u8]),
    length: usize,
}

impl File<'_> {
    fn header(&mut self, producer: &[u8]) {
        let mut header = Output::default();
        header.copy(MAGIC);
        header.number(CURRENT_VERSION);
        header.copy(producer);
        header.byte(0);
        self.send(&header);
    }

    fn section(&mut self, section: Section, content: &Output<'_>, alignment: usize) {
        const PADDING: u8 = 0xcb;
        let mut head = vec![section as u8];
        push_number(&mut head, content.len() as u64);
        if !(self.length + head.len()).is_multiple_of(alignment) {
            head[0] |= ALIGNED;
            push_number(&mut head, alignment as u64);
            head.resize(
                (self.length + head.len()).next_multiple_of(alignment) - self.length,
                PADDING,
            );
        }
        (self.sink)(&head);
        self.length += head.len();
        self.send(content);
    }

    fn send(&mut self, output: &Output<'_>) {
        output.send(self.sink);
        self.length += output.len();
    }
}
