//! The graph in a dump: lazy IR or, with `XLA_SAVE_TENSORS_FMT=hlo`, HLO text.

mod meaning;
mod node;

pub use self::node::{INPUT, Node};

use itertools::Itertools;
use whymiss_explain::line_diff::{self, Statement};
use whymiss_report::Row;

use self::meaning::Values;
use crate::mixer;

const MATRIX_PRODUCTS: [&str; 8] = [
    "aten::mm",
    "aten::bmm",
    "aten::addmm",
    "aten::baddbmm",
    "aten::matmul",
    "aten::convolution_overrideable",
    "dot",
    "convolution",
];

#[derive(Default)]
pub struct Ir {
    pub text: String,
    pub is_hlo: bool,
    pub node_count: usize,
    /// Their shapes, in post-order. HLO has one for each buffer, not for each use.
    pub inputs: Vec<String>,
    /// Equal for graphs that compute the same, however their nodes are shared and numbered.
    pub meaning: Option<u128>,
    /// A digest of the operations alone, without their shapes.
    pub outline: u128,
    pub has_matrix_product: bool,
    pub has_custom_call: bool,
}

impl Ir {
    pub fn new(text: &str) -> Self {
        let mut ir = Self {
            text: text.to_owned(),
            is_hlo: text.starts_with("HloModule"),
            ..Self::default()
        };
        let mut values = Values::default();
        for line in text.lines() {
            let Some(node) = Node::parse(line) else {
                values.pass_heading(line);
                continue;
            };
            values.add(&node);
            ir.node_count += 1;
            ir.outline = mixer::combine(ir.outline, mixer::data(node.op));
            ir.has_matrix_product |= MATRIX_PRODUCTS.contains(&node.op);
            ir.has_custom_call |= node.op == "xla::custom_call";
            if node.op == INPUT {
                ir.inputs.push(node.plain_shape().into());
            }
        }
        ir.meaning = values.results;
        if ir.is_hlo {
            let entry = text.rsplit("\nENTRY ").next().unwrap_or_default();
            let parameters = nodes(entry).filter(|it| it.op == "parameter");
            let parameters = parameters.sorted_by_key(Node::parameter_number);
            ir.inputs = parameters.map(|it| it.plain_shape().into()).collect();
        }
        ir
    }

    pub fn changed_nodes(&self, later: &Self) -> Vec<Row> {
        if self.is_hlo != later.is_hlo {
            return Vec::new();
        }
        let statement = |node: Node| Statement {
            text: node.brief(),
            gist: node.unnumbered().gist().collect(),
        };
        let [a, b] = [self, later].map(|ir| ir.nodes().map(statement).collect::<Vec<_>>());
        line_diff::rows(&a, &b)
    }

    /// The first input whose shape changed, between graphs of the same operations.
    pub fn changed_input<'a>(&'a self, later: &'a Self) -> Option<[&'a String; 2]> {
        let mut shapes = self.inputs.iter().zip(&later.inputs);
        let changed = shapes.find(|(old, new)| old != new)?;
        (self.outline == later.outline).then(|| changed.into())
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        nodes(&self.text)
    }
}

fn nodes(text: &str) -> impl Iterator<Item = Node<'_>> {
    text.lines().filter_map(Node::parse)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(nodes: &str) -> u128 {
        let inputs = "%0 = f32[2]{0} xla::device_data()\n%1 = f32[2]{0} xla::device_data()";
        let text = format!("IR {{\n{inputs}\n{nodes}, ROOT=0\n}}");
        Ir::new(&text).meaning.unwrap()
    }

    #[test]
    fn names_places_and_the_order_of_a_product_mean_nothing() {
        assert_eq!(
            meaning("%2 = f32[2]{0} aten::mul(%0, %1)\n%3 = f32[] aten::sum(%2)"),
            meaning("%7 = f32[2]{0} aten::mul(%1, %0)\n%8 = f32[] aten::sum(%7), location=é(a, b)"),
        );
    }

    #[test]
    fn operands_outputs_and_attributes_do() {
        let first = meaning("%2 = f32[2]{0} aten::sub(%0, %1), dims=(0, 1)");
        for other in [
            "%2 = f32[2]{0} aten::sub(%1, %0), dims=(0, 1)",
            "%2 = f32[2]{0} aten::sub(%0.1, %1), dims=(0, 1)",
            "%2 = f32[2]{0} aten::sub(%0, %1), dims=(0, 2)",
        ] {
            assert_ne!(meaning(other), first, "{other}");
        }
    }
}
