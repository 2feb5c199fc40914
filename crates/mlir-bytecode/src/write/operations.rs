//! Encodes the tree of operations.

use super::Options;
use super::forms::FormWriter;
use super::numbering::Numbering;
use super::output::{Output, Short};
use crate::container::Section;
use crate::module::{AttributeId, Block, Module, Nest, Span, USUAL_OPERATION_SIZE, mask};

/// Returns the operation section and the property section.
pub(super) fn write<'m>(
    module: &'m Module<'m>,
    numbering: &'m Numbering,
    options: Options,
) -> (Output<'m>, Output<'m>) {
    let mut writer = TreeWriter {
        module,
        numbering,
        options,
        forms: FormWriter::new(module, numbering, options),
        output: Output::with_capacity(module.tree.operations.len() * USUAL_OPERATION_SIZE),
    };
    writer.output.flagged(1u64, false);
    writer.operations(Span::new(0, 1));
    (writer.output, writer.forms.into_property_section())
}

struct TreeWriter<'m> {
    module: &'m Module<'m>,
    numbering: &'m Numbering,
    options: Options,
    forms: FormWriter<'m>,
    output: Output<'m>,
}

impl TreeWriter<'_> {
    /// Those of one block, with all that is nested in them.
    fn operations(&mut self, operations: Span) {
        let (module, options) = (self.module, self.options);
        for (_, op) in module.tree.outermost(operations) {
            let form = self.forms.encoded(op.form);
            let location = options.location(module, op.location);
            let location = Short::number(self.numbering.attributes.new_index[location.index()]);
            let wiring = match options.drop_use_list_orders {
                true => op.wiring,
                false => Span {
                    end: op.use_lists_end,
                    ..op.wiring
                },
            };
            match (form.shorts, Short::of(module.file, wiring)) {
                (Some((head, tail)), Some(wiring)) => {
                    self.output.shorts([head, location, tail, wiring])
                }
                _ => {
                    let [head, tail] = form.parts.map(|part| part.of(&self.forms.bytes));
                    self.output.copy(head);
                    self.output.shorts([location]);
                    self.output.copy(tail);
                    self.output.copy(wiring.of(module.file));
                }
            }
            if let Some(nest) = module.tree.nest(op) {
                self.nest(nest);
            }
        }
    }

    #[inline(always)]
    fn attribute(&mut self, id: AttributeId) {
        self.output
            .number(self.numbering.attributes.new_index[id.index()].into());
    }

    #[inline(never)]
    fn nest(&mut self, nest: &Nest) {
        let tree = &self.module.tree;
        let regions = nest.regions.of(&tree.regions);
        self.output.flagged(regions.len() as u64, nest.isolated);
        let section = nest
            .isolated
            .then(|| self.output.open_section(Section::Operations));
        for region in regions {
            let blocks = region.blocks.of(&tree.blocks);
            self.output.count(blocks.len());
            if !blocks.is_empty() {
                self.output.number(region.value_count);
            }
            for block in blocks {
                self.block_header(block);
                self.operations(block.operations);
            }
        }
        if let Some(start) = section {
            self.output.close_section(start);
        }
    }

    fn block_header(&mut self, block: &Block) {
        let module = self.module;
        let arguments = block.arguments.of(&module.tree.arguments);
        self.output
            .flagged(block.operation_count, !arguments.is_empty());
        if arguments.is_empty() {
            return;
        }
        self.output.count(arguments.len());
        for argument in arguments {
            let location = self.options.location(module, argument.location);
            let is_known = location != module.unknown_location;
            self.output.flagged(
                self.numbering.types.new_index[argument.value_type.index()],
                is_known,
            );
            if is_known {
                self.attribute(location);
            }
        }
        let use_lists = block.use_lists.of(module.file);
        if use_lists.is_empty() || self.options.drop_use_list_orders {
            self.output.byte(0);
        } else {
            self.output.byte(mask::USE_LISTS);
            self.output.copy(use_lists);
        }
    }
}
