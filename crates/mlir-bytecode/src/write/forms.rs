//! Encodes each form once, and gathers the property records that the forms use.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Options;
use super::numbering::Numbering;
use super::output::{Output, Short, push_number};
use crate::module::{Form, FormId, Module, Span, mask};

/// A form's bytes in two parts, between which an operation's location goes.
#[derive(Clone, Copy)]
pub(super) struct EncodedForm {
    /// Where they lie in [`FormWriter::bytes`].
    pub parts: [Span; 2],
    /// The same, if both are short.
    pub shorts: Option<(Short, Short)>,
}

pub(super) struct FormWriter<'m> {
    module: &'m Module<'m>,
    numbering: &'m Numbering,
    options: Options,
    encoded: Vec<Option<EncodedForm>>,
    pub bytes: Vec<u8>,
    /// Records merge when their new bytes are equal.
    record_with: FxHashMap<Vec<u8>, u32>,
    records: Vec<u8>,
}

impl<'m> FormWriter<'m> {
    pub fn new(module: &'m Module<'m>, numbering: &'m Numbering, options: Options) -> Self {
        Self {
            module,
            numbering,
            options,
            encoded: vec![None; module.tree.forms.len()],
            bytes: Vec::new(),
            record_with: FxHashMap::with_capacity_and_hasher(
                module.tree.forms.len(),
                FxBuildHasher,
            ),
            records: Vec::new(),
        }
    }

    /// Records are numbered as they are met, so this is called in the order of the file.
    #[inline(always)]
    pub fn encoded(&mut self, id: FormId) -> EncodedForm {
        self.encoded[id.index()].unwrap_or_else(|| self.encode(id))
    }

    pub fn into_property_section(self) -> Output<'static> {
        let mut section = Output::default();
        section.count(self.record_with.len());
        section.copy(&self.records);
        section
    }

    #[inline(never)]
    fn encode(&mut self, id: FormId) -> EncodedForm {
        let (tree, numbering) = (&self.module.tree, self.numbering);
        let form = &tree.forms[id.index()];
        let mask = self.options.mask(self.module, form);
        let start = self.bytes.len();
        self.number(numbering.names.new_index[form.name.index()]);
        self.bytes.push(mask);
        let middle = self.bytes.len();
        if mask & mask::DICTIONARY != 0 {
            self.number(numbering.attributes.new_index[form.dictionary.index()]);
        }
        if mask & mask::PROPERTIES != 0 {
            let record = self.record(form);
            self.number(record);
        }
        if mask & mask::RESULTS != 0 {
            let results = form.result_types.of(&tree.result_types);
            self.number(results.len() as u32);
            for result in results {
                self.number(numbering.types.new_index[result.index()]);
            }
        }
        let parts = [
            Span::new(start, middle),
            Span::new(middle, self.bytes.len()),
        ];
        let [head, tail] = parts.map(|part| Short::copy_of(part.of(&self.bytes)));
        let shorts = head.zip(tail);
        *self.encoded[id.index()].insert(EncodedForm { parts, shorts })
    }

    fn number(&mut self, number: u32) {
        push_number(&mut self.bytes, number.into());
    }

    fn record(&mut self, form: &Form<'_>) -> u32 {
        let values = form.property_values.of(&self.module.tree.property_values);
        let mut record = Vec::new();
        for (slot, value) in self.module.slots(form).iter().zip(values) {
            let index = value.map(|id| u64::from(self.numbering.attributes.new_index[id.index()]));
            let flag = u64::from(slot.optional);
            push_number(&mut record, index.map_or(0, |index| index << flag | flag));
        }
        record.extend_from_slice(form.property_tail);

        let next = self.record_with.len() as u32;
        *self.record_with.entry(record).or_insert_with_key(|record| {
            push_number(&mut self.records, record.len() as u64);
            self.records.extend_from_slice(record);
            next
        })
    }
}
