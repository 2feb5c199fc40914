//! Reads a file's tables: strings, dialects, names, attributes, types and resources.

mod forms;
mod operations;

use std::borrow::Cow;

use whymiss_limits::{MODULE_PARTS, NAME_LENGTH};

use crate::container::{CURRENT_VERSION, Container, Section, nested_section};
use crate::cursor::Cursor;
use crate::encoding::{Family, Scanner, Sort, builtin_attribute};
use crate::error::{Cause, Error, Result};
use crate::module::{
    AttributeId, Blob, Dialect, DialectId, Entry, Module, Name, PropertyLayout, Resources, Span,
    StringId, Tree,
};

const UNKNOWN_LOCATION: &[u8] = &[(builtin_attribute::UNKNOWN_LOCATION as u8) << 1 | 1];
/// An unregistered operation's properties are one attribute, which has no name.
const UNREGISTERED_LAYOUT: &str = "properties";

impl<'a> Module<'a> {
    /// Reads a whole file. `layout_of` is asked once for each name, such as `func.call`.
    pub fn read(
        container: &Container<'a>,
        layout_of: &mut dyn FnMut(&str) -> Option<PropertyLayout>,
    ) -> Result<Self> {
        let mut budget = Budget(0);
        let mut module = Self {
            file: container.bytes,
            version: container.version,
            producer: container.producer,
            strings: read_strings(container.section(Section::Strings), &mut budget)?,
            dialects: Vec::new(),
            builtin: DialectId(0),
            names: Vec::new(),
            attributes: Vec::new(),
            types: Vec::new(),
            references: Vec::new(),
            unknown_location: AttributeId(0),
            resources: Resources::default(),
            tree: Tree::default(),
        };
        let mut dialects = container.section(Section::Dialects);
        module.read_dialects(&mut dialects, &mut budget)?;
        module.read_names(&mut dialects, &mut budget, layout_of)?;
        module.read_entries(container, &mut budget)?;
        module.read_resources(container, &mut budget)?;
        module.provide_unknown_location();
        module.tree = operations::read(&module, container, budget)?;
        Ok(module)
    }

    fn read_dialects(&mut self, section: &mut Cursor<'a>, budget: &mut Budget) -> Result<()> {
        for _ in 0..budget.count(section)? {
            let (name, has_version) = self.read_name(section)?;
            let version = has_version.then(|| nested_section(section, Section::DialectVersion));
            self.dialects.push(Dialect {
                name,
                family: Family::of(&self.strings[name.index()]),
                version: version.transpose()?.map(|version| version.rest()),
            });
        }
        Ok(())
    }

    fn read_names(
        &mut self,
        section: &mut Cursor<'a>,
        budget: &mut Budget,
        layout_of: &mut dyn FnMut(&str) -> Option<PropertyLayout>,
    ) -> Result<()> {
        if self.version == CURRENT_VERSION {
            section.count()?;
        }
        while !section.is_empty() {
            let dialect = DialectId(section.index(self.dialects.len(), "dialect")?);
            for _ in 0..section.count()? {
                let (suffix, registered) = self.read_name(section)?;
                let parts = [self.dialects[dialect.index()].name, suffix];
                let full = parts
                    .map(|part| String::from_utf8_lossy(&self.strings[part.index()]))
                    .join(".");
                // A name is copied, and its layout with it, so it counts for more than one part.
                budget.spend(full.len() + 64, section)?;
                let layout = if registered || self.version != CURRENT_VERSION {
                    layout_of(&full)
                } else {
                    Some(PropertyLayout::new(UNREGISTERED_LAYOUT))
                };
                self.names.push(Name {
                    dialect,
                    suffix,
                    full,
                    registered,
                    layout,
                });
            }
        }
        Ok(())
    }

    /// A string index, with the flag that it carries in the current version.
    fn read_name(&self, section: &mut Cursor<'a>) -> Result<(StringId, bool)> {
        let (index, flag) = match self.version {
            CURRENT_VERSION => section.flagged()?,
            _ => (section.number()?, false),
        };
        let name = StringId(section.within(index, self.strings.len(), "string")?);
        NAME_LENGTH
            .check(self.strings[name.index()].len())
            .map_err(|limit| section.error(limit))?;
        Ok((name, flag))
    }

    fn read_entries(&mut self, container: &Container<'a>, budget: &mut Budget) -> Result<()> {
        let mut sizes = container.section(Section::BodySizes);
        let mut bodies = container.section(Section::Bodies);
        let (attributes, types) = (budget.count(&mut sizes)?, budget.count(&mut sizes)?);
        // Most attributes are locations, which refer to one or two others.
        self.references.reserve(2 * attributes);
        let mut scanner = Scanner {
            attributes,
            types,
            strings: self.strings.len(),
            found: &mut self.references,
        };
        let tables = [
            (Sort::Attribute, &mut self.attributes, attributes),
            (Sort::Type, &mut self.types, types),
        ];
        for (sort, table, count) in tables {
            table.reserve_exact(count + 1);
            while table.len() < count {
                let dialect = DialectId(sizes.index(self.dialects.len(), "dialect")?);
                let Dialect { name, family, .. } = self.dialects[dialect.index()];
                let run = sizes.count()?;
                if run > count - table.len() {
                    return Err(sizes.error(Cause::Malformed("a run of entries is too long")));
                }
                for _ in 0..run {
                    let (size, binary) = sizes.flagged()?;
                    let body = bodies.part(size, "an attribute or type")?;
                    let references = match binary {
                        true => {
                            scanner.scan(body.clone(), sort, family, &self.strings[name.index()])?
                        }
                        false => Span::default(),
                    };
                    table.push(Entry {
                        body: Cow::Borrowed(body.rest()),
                        dialect,
                        binary,
                        references,
                    });
                }
            }
        }
        budget.spend(self.references.len(), &bodies)?;
        sizes.finish()?;
        bodies.finish()
    }

    fn read_resources(&mut self, container: &Container<'a>, budget: &mut Budget) -> Result<()> {
        const BLOB: u8 = 0;
        let unsupported = |at: &Cursor<'_>| {
            at.error(Cause::Unsupported(
                "resources other than dense_resource blobs",
            ))
        };
        let mut sizes = container.section(Section::ResourceSizes);
        let mut stored = container.section(Section::Resources);
        self.resources.section = stored.rest();
        if !sizes.is_empty() && sizes.number()? != 0 {
            return Err(unsupported(&sizes));
        }
        while !sizes.is_empty() {
            let dialect = sizes.index(self.dialects.len(), "dialect")?;
            for _ in 0..budget.count(&mut sizes)? {
                let key = StringId(sizes.index(self.strings.len(), "string")?);
                let stored_size = sizes.number()?;
                if sizes.byte()? != BLOB
                    || self.dialects[dialect as usize].family != Family::Builtin
                {
                    return Err(unsupported(&sizes));
                }
                let mut blob = stored.part(stored_size, "a resource")?;
                if !blob.is_empty() {
                    let (alignment, _length) = (blob.number()?, blob.number()?);
                    blob.skip_padding(alignment)?;
                    self.resources.alignment = self.resources.alignment.max(alignment);
                }
                self.resources.blobs.push(Blob {
                    key,
                    stored_size,
                    data: blob.rest(),
                });
            }
        }
        stored.finish()
    }

    fn provide_unknown_location(&mut self) {
        let builtin = self
            .dialects
            .iter()
            .position(|dialect| dialect.family == Family::Builtin);
        self.builtin = DialectId(builtin.unwrap_or(self.dialects.len()) as u32);
        if builtin.is_none() {
            let name = StringId(self.strings.len() as u32);
            self.strings.push(Cow::Borrowed(b"builtin"));
            self.dialects.push(Dialect {
                name,
                family: Family::Builtin,
                version: None,
            });
        }
        let is_unknown = |entry: &Entry<'_>| {
            entry.dialect == self.builtin && entry.binary && *entry.body == *UNKNOWN_LOCATION
        };
        let found = self.attributes.iter().position(is_unknown);
        self.unknown_location = AttributeId(found.unwrap_or(self.attributes.len()) as u32);
        if found.is_none() {
            self.attributes.push(Entry {
                body: Cow::Borrowed(UNKNOWN_LOCATION),
                dialect: self.builtin,
                binary: true,
                references: Span::default(),
            });
        }
    }
}

/// The lengths come last string first, so the strings are cut from the end of the section.
fn read_strings<'a>(mut section: Cursor<'a>, budget: &mut Budget) -> Result<Vec<Cow<'a, [u8]>>> {
    let mut strings = vec![Cow::Borrowed(&[][..]); budget.count(&mut section)?];
    let mut text = section.rest();
    let mut total = 0;
    for string in strings.iter_mut().rev() {
        let length = section.count()?;
        let cut = text
            .len()
            .checked_sub(length)
            .and_then(|start| text.split_off(start..));
        let Some([content @ .., 0]) = cut else {
            return Err(section.error(Cause::Malformed("a string does not end in a NUL")));
        };
        *string = Cow::Borrowed(content);
        total += length;
    }
    section.bytes(total as u64)?;
    section.finish()?;
    Ok(strings)
}

/// Counts what is kept in memory, since a part that takes a byte in the file takes dozens there.
struct Budget(usize);

impl Budget {
    #[inline(always)]
    fn spend(&mut self, parts: usize, at: &Cursor<'_>) -> Result<usize> {
        self.0 += parts;
        MODULE_PARTS
            .check(self.0)
            .map_err(|limit| Error::new(limit, at.offset()))?;
        Ok(parts)
    }

    #[inline(always)]
    fn count(&mut self, cursor: &mut Cursor<'_>) -> Result<usize> {
        let count = cursor.count()?;
        self.spend(count, cursor)
    }
}
