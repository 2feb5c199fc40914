//! A module in memory: flat tables that borrow the file's bytes.

use std::borrow::Cow;
use std::ops::Range;

use crate::encoding::Family;

macro_rules! indices {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub(crate) u32);

        impl $name {
            /// Ids are dense, so this can index a table of the caller's.
            $visibility fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// An attribute of one module. Equal attributes have one id.
    pub AttributeId;
    /// A type of one module. Equal types have one id.
    pub TypeId;
    /// An operation's place in its module, counted from the top with parents before children.
    pub OperationId;
    /// A result or a block argument of one module.
    pub ValueId;
    pub(crate) StringId;
    pub(crate) DialectId;
    pub(crate) NameId;
    pub(crate) FormId;
}

/// The bits that say which fields of an operation are written.
pub(crate) mod mask {
    pub const DICTIONARY: u8 = 0x01;
    pub const RESULTS: u8 = 0x02;
    pub const OPERANDS: u8 = 0x04;
    pub const SUCCESSORS: u8 = 0x08;
    pub const REGIONS: u8 = 0x10;
    pub const USE_LISTS: u8 = 0x20;
    pub const PROPERTIES: u8 = 0x40;
}

/// In bytes of the file. Only for sizing buffers, so that they seldom have to grow.
pub(crate) const USUAL_OPERATION_SIZE: usize = 12;

/// A parsed file. Look at it through [`Module::root`], and change a copy with [`crate::Editor`].
#[derive(Clone)]
pub struct Module<'a> {
    pub(crate) file: &'a [u8],
    pub(crate) version: u64,
    pub(crate) producer: &'a [u8],
    pub(crate) strings: Vec<Cow<'a, [u8]>>,
    pub(crate) dialects: Vec<Dialect<'a>>,
    pub(crate) builtin: DialectId,
    pub(crate) names: Vec<Name>,
    pub(crate) attributes: Vec<Entry<'a>>,
    pub(crate) types: Vec<Entry<'a>>,
    pub(crate) references: Vec<Reference>,
    /// Added if the file has none; the writer drops whatever is unused.
    pub(crate) unknown_location: AttributeId,
    pub(crate) resources: Resources<'a>,
    pub(crate) tree: Tree<'a>,
}

/// The operations and all that they own. A [`Span`] is a range of one of these tables.
#[derive(Clone, Default)]
pub(crate) struct Tree<'a> {
    pub operations: Vec<Op>,
    pub result_types: Vec<TypeId>,
    pub forms: Vec<Form<'a>>,
    pub property_values: Vec<Option<AttributeId>>,
    pub nests: Vec<Nest>,
    pub regions: Vec<Region>,
    pub blocks: Vec<Block>,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.range()]
    }
}

#[derive(Clone)]
pub(crate) struct Dialect<'a> {
    pub name: StringId,
    pub family: Family,
    pub version: Option<&'a [u8]>,
}

/// The name of an operation.
#[derive(Clone)]
pub(crate) struct Name {
    pub dialect: DialectId,
    pub suffix: StringId,
    pub full: String,
    pub registered: bool,
    pub layout: Option<PropertyLayout>,
}

/// The attributes that an operation keeps as properties, in the order in which they are written.
///
/// Its text is their names with spaces between. A name that ends in `?` is optional, and a last
/// word of `*` stands for further bytes that refer to nothing, such as segment sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyLayout {
    pub(crate) slots: Vec<Slot>,
    pub(crate) has_tail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub name: &'static str,
    pub optional: bool,
}

impl PropertyLayout {
    pub fn new(text: &'static str) -> Self {
        let slot = |word: &'static str| Slot {
            name: word.trim_end_matches('?'),
            optional: word.ends_with('?'),
        };
        Self {
            slots: text
                .trim_end_matches('*')
                .split_ascii_whitespace()
                .map(slot)
                .collect(),
            has_tail: text.ends_with('*'),
        }
    }
}

/// An attribute or a type, still encoded.
#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub body: Cow<'a, [u8]>,
    pub dialect: DialectId,
    /// Otherwise the body is text that ends in a NUL.
    pub binary: bool,
    pub references: Span,
}

/// Bytes in a body that must change when the tables are renumbered.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub bytes: Span,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Attribute(AttributeId),
    OptionalAttribute(AttributeId),
    Type(TypeId),
    String(StringId),
}

/// The blobs behind `dense_resource` attributes.
#[derive(Clone, Default)]
pub(crate) struct Resources<'a> {
    pub section: &'a [u8],
    pub alignment: u64,
    pub blobs: Vec<Blob<'a>>,
}

#[derive(Clone)]
pub(crate) struct Blob<'a> {
    pub key: StringId,
    /// With its header and padding.
    pub stored_size: u64,
    pub data: &'a [u8],
}

/// One operation.
#[derive(Clone, Copy)]
pub(crate) struct Op {
    pub form: FormId,
    pub location: AttributeId,
    /// It has as many as its form has types.
    pub first_result: u32,
    /// The file's bytes for its operands and successors, which no edit changes.
    pub wiring: Span,
    /// Use-list orders lie in the file between the wiring and here.
    pub use_lists_end: u32,
    /// [`Op::NO_NEST`] if it has no regions.
    pub nest: u32,
}

impl Op {
    pub const NO_NEST: u32 = u32::MAX;
}

/// What operations can have in common. A large program repeats a few hundred forms, and each is
/// numbered and encoded once. Equal forms usually have one id, but need not.
#[derive(Clone, Copy)]
pub(crate) struct Form<'a> {
    pub name: NameId,
    /// Says which of the other fields mean anything.
    pub mask: u8,
    pub dictionary: AttributeId,
    pub property_values: Span,
    /// The bytes of the property record that refer to nothing.
    pub property_tail: &'a [u8],
    pub result_types: Span,
}

impl Form<'_> {
    pub fn has(&self, field: u8) -> bool {
        self.mask & field != 0
    }
}

/// The regions of one operation.
#[derive(Clone, Copy)]
pub(crate) struct Nest {
    pub regions: Span,
    pub isolated: bool,
    /// The first operation that is not inside.
    pub end: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub blocks: Span,
    pub value_count: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub arguments: Span,
    pub use_lists: Span,
    /// With all that is nested in them.
    pub operations: Span,
    pub operation_count: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub value_type: TypeId,
    pub location: AttributeId,
}

impl<'a> Tree<'a> {
    pub fn form(&self, op: &Op) -> &Form<'a> {
        &self.forms[op.form.index()]
    }

    pub fn nest(&self, op: &Op) -> Option<&Nest> {
        self.nests.get(op.nest as usize)
    }

    pub fn regions(&self, op: &Op) -> &[Region] {
        self.nest(op)
            .map_or(&[], |nest| nest.regions.of(&self.regions))
    }

    /// Each of these operations that is not nested in another of them, with its id.
    #[inline(always)]
    pub fn outermost(&self, operations: Span) -> impl Iterator<Item = (OperationId, &Op)> {
        let (mut next, table) = (
            operations.start,
            &self.operations[..operations.end as usize],
        );
        std::iter::from_fn(move || {
            let (id, op) = (OperationId(next), table.get(next as usize)?);
            next = self.nest(op).map_or(next + 1, |nest| nest.end);
            Some((id, op))
        })
    }
}

impl Module<'_> {
    pub(crate) fn slots(&self, form: &Form<'_>) -> &[Slot] {
        let layout = self.names[form.name.index()].layout.as_ref();
        layout.map_or(&[], |layout| &layout.slots)
    }
}
