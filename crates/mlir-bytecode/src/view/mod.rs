//! Handles for looking at a module. Each is a reference and an index, and decodes on demand.

mod attribute;
mod dataflow;
mod elements;
mod operation;
mod types;

pub use attribute::{Attribute, Location};
pub use dataflow::Dataflow;
pub use elements::{Elements, Scalar};
pub use operation::{Block, Operation, Region};
pub use types::Type;
pub(crate) use types::{DYNAMIC, Primitive};

use crate::cursor::Cursor;
use crate::encoding::Family;
use crate::module::{Entry, Module, Target};

/// What attributes and types have in common.
#[derive(Clone, Copy)]
pub(crate) struct Encoded<'m> {
    pub module: &'m Module<'m>,
    pub entry: &'m Entry<'m>,
}

impl<'m> Encoded<'m> {
    pub fn family(self) -> Family {
        self.module.dialects[self.entry.dialect.index()].family
    }

    /// Whether it is too long to decode afresh for each operation that shares it.
    pub fn is_long(self) -> bool {
        const LONG: usize = 8192;
        self.entry.body.len() > LONG
    }

    /// The text of an entry that has no binary encoding.
    pub fn text(self) -> Option<&'m [u8]> {
        let body = &self.entry.body;
        (!self.entry.binary).then(|| body.strip_suffix(&[0]).unwrap_or(body))
    }

    /// The code of a binary entry, and what follows it.
    pub fn decode(self) -> Option<(u64, Fields<'m>)> {
        let mut cursor = Cursor::new(&self.entry.body, "an attribute or type");
        let code = cursor.number().ok().filter(|_| self.entry.binary)?;
        Some((
            code,
            Fields {
                module: self.module,
                cursor,
            },
        ))
    }

    pub fn builtin(self) -> Option<(u64, Fields<'m>)> {
        self.decode().filter(|_| self.family() == Family::Builtin)
    }

    pub fn targets(self) -> impl ExactSizeIterator<Item = Target> + use<'m> {
        self.entry
            .references
            .of(&self.module.references)
            .iter()
            .map(|reference| reference.target)
    }
}

/// The fields of a binary body. Each reader gives `None` if the body does not hold such a field.
#[derive(Clone)]
pub(crate) struct Fields<'m> {
    pub module: &'m Module<'m>,
    pub cursor: Cursor<'m>,
}

impl<'m> Fields<'m> {
    pub fn number(&mut self) -> Option<u64> {
        self.cursor.number().ok()
    }

    pub fn signed(&mut self) -> Option<i64> {
        self.cursor.signed().ok()
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.cursor.byte().ok().map(|byte| byte != 0)
    }

    pub fn signed_list(&mut self) -> Option<Vec<i64>> {
        self.cursor.signed_list().ok()
    }

    pub fn attribute(&mut self) -> Option<Attribute<'m>> {
        let index = self
            .cursor
            .index(self.module.attributes.len(), "attribute")
            .ok()?;
        Some(self.module.attribute(crate::AttributeId(index)))
    }

    pub fn value_type(&mut self) -> Option<Type<'m>> {
        let index = self.cursor.index(self.module.types.len(), "type").ok()?;
        Some(self.module.value_type(crate::TypeId(index)))
    }

    pub fn string(&mut self) -> Option<&'m [u8]> {
        let index = self
            .cursor
            .index(self.module.strings.len(), "string")
            .ok()?;
        Some(&self.module.strings[index as usize])
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.cursor.count().ok()?).map(|_| item(self)).collect()
    }
}
