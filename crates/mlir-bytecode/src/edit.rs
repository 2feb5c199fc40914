//! Changes a module, keeping equal strings and attributes as one, as MLIR does.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::container::CURRENT_VERSION;
use crate::encoding::builtin_attribute::{DICTIONARY, STRING};
use crate::module::{
    AttributeId, Entry, Form, FormId, Module, OperationId, Reference, Span, StringId, Target, mask,
};
use crate::write::push_number;

pub struct Editor<'a> {
    module: Module<'a>,
    strings: FxHashMap<Cow<'a, [u8]>, StringId>,
    /// The builtin strings and dictionaries, by their bodies.
    attributes: FxHashMap<Cow<'a, [u8]>, AttributeId>,
}

impl<'a> Editor<'a> {
    pub fn new(module: Module<'a>) -> Self {
        let strings = module
            .strings
            .iter()
            .cloned()
            .zip((0..).map(StringId))
            .collect();
        let ids = (0..module.attributes.len() as u32).map(AttributeId);
        let attributes = ids
            .filter(|&id| {
                matches!(
                    module.attribute(id).builtin_code(),
                    Some(STRING | DICTIONARY)
                )
            })
            .map(|id| (module.attributes[id.index()].body.clone(), id))
            .collect();
        Self {
            module,
            strings,
            attributes,
        }
    }

    pub fn finish(self) -> Module<'a> {
        self.module
    }

    /// The string attribute with this text, which is added if the module lacks it.
    pub fn string(&mut self, text: &[u8]) -> AttributeId {
        let id = self.strings.get(text).copied().unwrap_or_else(|| {
            let id = StringId(self.module.strings.len() as u32);
            self.module.strings.push(Cow::Owned(text.to_vec()));
            self.strings.insert(Cow::Owned(text.to_vec()), id);
            id
        });
        self.builtin(&[STRING], [(id.0, Target::String(id))])
    }

    /// Sets one of an operation's properties, and says whether it has a place for that one.
    #[must_use]
    pub fn set_property(&mut self, operation: OperationId, name: &str, value: AttributeId) -> bool {
        let form = self.form(operation);
        let slot = self
            .module
            .slots(&form)
            .iter()
            .position(|slot| slot.name == name);
        let Some(slot) = slot.filter(|_| form.has(mask::PROPERTIES)) else {
            return false;
        };
        let mut values = form
            .property_values
            .of(&self.module.tree.property_values)
            .to_vec();
        values[slot] = Some(value);
        self.set_properties(operation, &values);
        true
    }

    /// Makes the module what it would be after the MLIR that wrote `host` had parsed it, with no
    /// dialect registered but the builtin one. Only the root may be of that dialect.
    pub fn adopt_writer_of(&mut self, host: &Module<'a>) {
        let module = &mut self.module;
        module.producer = host.producer;
        module.dialects[module.builtin.index()].version =
            host.dialects[host.builtin.index()].version;
        if module.version == CURRENT_VERSION {
            return;
        }
        module.version = CURRENT_VERSION;
        for name in &mut module.names {
            name.registered = name.dialect == module.builtin;
        }
        self.move_into_properties(OperationId(0));
    }

    fn move_into_properties(&mut self, operation: OperationId) {
        let form = self.form(operation);
        let slots = self.module.slots(&form);
        if slots.is_empty() || !self.module.names[form.name.index()].registered {
            return;
        }
        let mut entries = self.dictionary(operation);
        let mut take = |name: &str| {
            let is_named =
                |&(key, _): &(AttributeId, _)| self.module.attribute(key).as_str() == Some(name);
            entries
                .iter()
                .position(is_named)
                .map(|place| entries.remove(place).1)
        };
        let values: Vec<_> = slots.iter().map(|slot| take(slot.name)).collect();
        self.set_properties(operation, &values);
        self.set_dictionary(operation, &entries);
    }

    fn form(&self, operation: OperationId) -> Form<'a> {
        let tree = &self.module.tree;
        *tree.form(&tree.operations[operation.index()])
    }

    /// Other operations may share the old form, so it stays as it is.
    fn set_form(&mut self, operation: OperationId, form: Form<'a>) {
        let tree = &mut self.module.tree;
        tree.operations[operation.index()].form = FormId(tree.forms.len() as u32);
        tree.forms.push(form);
    }

    fn set_properties(&mut self, operation: OperationId, values: &[Option<AttributeId>]) {
        let mut form = self.form(operation);
        let table = &mut self.module.tree.property_values;
        form.mask |= mask::PROPERTIES;
        form.property_values = Span::new(table.len(), table.len() + values.len());
        table.extend(values);
        self.set_form(operation, form);
    }

    fn dictionary(&self, operation: OperationId) -> Vec<(AttributeId, AttributeId)> {
        let dictionary = self.module.operation(operation).dictionary();
        let entries = dictionary
            .into_iter()
            .flat_map(|dictionary| dictionary.pairs());
        entries.map(|(key, value)| (key.id(), value.id())).collect()
    }

    fn set_dictionary(&mut self, operation: OperationId, entries: &[(AttributeId, AttributeId)]) {
        let members = entries.iter().flat_map(|&(key, value)| [key, value]);
        let id = self.builtin(
            &[DICTIONARY, entries.len() as u64],
            members.map(|id| (id.0, Target::Attribute(id))),
        );
        let mut form = self.form(operation);
        form.dictionary = id;
        if entries.is_empty() {
            form.mask &= !mask::DICTIONARY;
        } else {
            form.mask |= mask::DICTIONARY;
        }
        self.set_form(operation, form);
    }

    /// The builtin attribute whose body is these numbers and then these references.
    fn builtin(
        &mut self,
        head: &[u64],
        references: impl IntoIterator<Item = (u32, Target)>,
    ) -> AttributeId {
        let module = &mut self.module;
        let first = module.references.len();
        let mut body = Vec::new();
        head.iter()
            .for_each(|&number| push_number(&mut body, number));
        for (index, target) in references {
            let start = body.len();
            push_number(&mut body, index.into());
            module.references.push(Reference {
                bytes: Span::new(start, body.len()),
                target,
            });
        }
        if let Some(&known) = self.attributes.get(body.as_slice()) {
            module.references.truncate(first);
            return known;
        }
        let id = AttributeId(module.attributes.len() as u32);
        let references = Span::new(first, module.references.len());
        self.attributes.insert(Cow::Owned(body.clone()), id);
        module.attributes.push(Entry {
            body: Cow::Owned(body),
            dialect: module.builtin,
            binary: true,
            references,
        });
        id
    }
}
