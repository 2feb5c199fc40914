//! Matches the arguments and operations of one function with those of another.
//!
//! Everything here comes in twos, A's and then B's. A *place* is an index into a body's nodes.

use whymiss_mlir_bytecode::Digest;

use crate::graph::{Body, Graph, Node, Parameter, Value, digest_attributes, digest_terms};
use whymiss_align::{Matches, align};

type Item = whymiss_align::Item<whymiss_mlir_bytecode::Digest>;

/// Only this many operands count when a match is scored, so that scoring takes bounded time.
const SCORED_OPERANDS: usize = 8;

pub(super) struct Pair<'g> {
    pub graphs: [&'g Graph<'g>; 2],
    pub bodies: [&'g Body<'g>; 2],
    pub arguments: Matches,
    pub nodes: Matches,
    items: [Vec<Item>; 2],
}

impl<'g> Pair<'g> {
    pub fn new(graphs: [&'g Graph<'g>; 2], bodies: [&'g Body<'g>; 2]) -> Self {
        let arguments = match_parameters(bodies.map(|body| &body.arguments[..]));
        let mut pair = Self {
            graphs,
            bodies,
            arguments,
            nodes: Matches(Default::default()),
            items: Default::default(),
        };
        pair.items = [0, 1].map(|side| pair.label(side));
        pair.nodes = align([&pair.items[0], &pair.items[1]], &|places, matches| {
            pair.likeness(places, matches)
        });
        pair.follow_dataflow();
        pair
    }

    /// The index in the graph of the node at a place.
    pub fn index(&self, side: usize, place: usize) -> usize {
        self.bodies[side].nodes[place] as usize
    }

    pub fn node(&self, side: usize, place: usize) -> &'g Node<'g> {
        &self.graphs[side].nodes[self.index(side, place)]
    }

    pub fn operands(&self, side: usize, place: usize) -> &'g [Option<Value>] {
        self.graphs[side].operands(self.node(side, place))
    }

    pub fn operand_pairs(
        &self,
        [a, b]: [usize; 2],
    ) -> impl Iterator<Item = [Option<Value>; 2]> + use<'g> {
        self.operands(0, a)
            .iter()
            .zip(self.operands(1, b))
            .map(|(&a, &b)| [a, b])
    }

    /// The place of the node that a value is a result of.
    pub fn producer(&self, side: usize, value: Option<Value>) -> Option<usize> {
        self.owner(side, value.filter(|value| !value.is_argument)?)
    }

    fn owner(&self, side: usize, value: Value) -> Option<usize> {
        let place = self.graphs[side].nodes[value.owner as usize].place as usize;
        (self.bodies[side].nodes.get(place) == Some(&value.owner)).then_some(place)
    }

    /// The place of the constant that a value is, perhaps broadcast or converted.
    pub fn constant_behind(&self, side: usize, value: Option<Value>) -> Option<usize> {
        const MAX_ADAPTERS: usize = 4;
        let behind = |&place: &usize| {
            let operand = self
                .operands(side, place)
                .first()
                .filter(|_| self.node(side, place).is_adapter())?;
            self.producer(side, *operand)
        };
        let chain = std::iter::successors(self.producer(side, value), behind);
        chain
            .take(MAX_ADAPTERS)
            .find(|&place| self.node(side, place).is_constant())
    }

    pub fn corresponds(&self, values: [Option<Value>; 2]) -> bool {
        self.corresponds_under(values, &self.nodes)
    }

    fn corresponds_under(&self, values: [Option<Value>; 2], matches: &Matches) -> bool {
        let [Some(a), Some(b)] = values else {
            return values[0] == values[1];
        };
        match (self.owner(0, a), self.owner(1, b)) {
            (Some(of_a), Some(of_b)) => {
                matches.of(0, of_a) == Some(of_b)
                    && (a.position, a.is_argument) == (b.position, b.is_argument)
            }
            // In a fragment of text, a value may come from a function whose first line is lost.
            (None, None) if a.position as usize >= self.bodies[0].arguments.len() => {
                a.position == b.position
            }
            (None, None) => self.arguments.of(0, a.position as usize) == Some(b.position as usize),
            _ => false,
        }
    }

    /// Whether two nodes have the same attributes, types and operands.
    pub fn is_unchanged(&self, places: [usize; 2]) -> bool {
        let [a, b] = [0, 1].map(|side| {
            let (graph, node) = (self.graphs[side], self.node(side, places[side]));
            (
                digest_attributes(graph.attributes(node)),
                digest_terms(graph.types(node)),
                node.operands.len(),
            )
        });
        a == b
            && self
                .operand_pairs(places)
                .all(|values| self.corresponds(values))
    }

    /// The first place at which the bodies differ, if they are the same operations reordered.
    pub fn first_reordered(&self) -> Option<usize> {
        let [a, b] = [0, 1].map(|side| {
            let graph = self.graphs[side];
            let nodes = graph.members(self.bodies[side]).zip(&self.items[side]);
            nodes
                .map(|(node, item)| item.label.and(digest_terms(graph.types(node))))
                .collect::<Vec<_>>()
        });
        let sum = |labels: &[Digest]| {
            labels
                .iter()
                .fold(0u64, |sum, label| sum.wrapping_add(label.0))
        };
        a.iter()
            .zip(&b)
            .position(|(a, b)| a != b)
            .filter(|_| a.len() == b.len() && sum(&a) == sum(&b))
    }

    /// Labels each node by its attributes and by where its operands come from. Types are left
    /// out, since one new shape changes nearly all of them.
    fn label(&self, side: usize) -> Vec<Item> {
        let graph = self.graphs[side];
        let mut origins: Vec<Digest> = Vec::new();
        let items = graph.members(self.bodies[side]).map(|node| {
            let origin = |&value: &Value| match self.owner(side, value) {
                Some(place) if !value.is_argument => {
                    origins.get(place).copied().unwrap_or_default()
                }
                Some(_) => Digest(value.position.into()),
                None => self.argument_origin(side, value.position as usize),
            };
            let kind = node.kind();
            let mut operands = graph.operands(node).iter().flatten().map(origin);
            let label = operands.clone().fold(
                kind.and(digest_attributes(graph.attributes(node))),
                Digest::and,
            );
            let passed_on = operands.next().filter(|_| node.is_adapter());
            origins.push(passed_on.unwrap_or(if node.is_constant() { label } else { kind }));
            Item { kind, label }
        });
        items.collect()
    }

    /// The same on both sides for arguments that match.
    fn argument_origin(&self, side: usize, position: usize) -> Digest {
        let in_a = if side == 0 || position >= self.bodies[1].arguments.len() {
            Some(position)
        } else {
            self.arguments.of(1, position)
        };
        Digest::default().number(in_a.map_or(u64::MAX, |position| position as u64))
    }

    fn likeness(&self, places: [usize; 2], matches: &Matches) -> u32 {
        let operands = self.operand_pairs(places).take(SCORED_OPERANDS);
        let shared = operands
            .filter(|&values| self.corresponds_under(values, matches))
            .count();
        2 * shared as u32 + 3 * u32::from(self.has_one_label(places))
    }

    fn has_one_label(&self, [a, b]: [usize; 2]) -> bool {
        self.items[0][a].label == self.items[1][b].label
    }

    /// Corrects the alignment from the results back. Matched nodes vouch for the producers of
    /// their operands, and constants that differ stay matched only if something vouches for them.
    fn follow_dataflow(&mut self) {
        let mut vouched = vec![false; self.items[0].len()];
        for a in (0..vouched.len()).rev() {
            let Some(b) = self.nodes.of(0, a) else {
                continue;
            };
            let node = self.node(0, a);
            if (node.is_constant() || node.is_adapter())
                && !vouched[a]
                && !self.has_one_label([a, b])
            {
                self.nodes.part(a, b);
                continue;
            }
            for values in self.operand_pairs([a, b]) {
                let (Some(from_a), Some(from_b)) =
                    (self.producer(0, values[0]), self.producer(1, values[1]))
                else {
                    continue;
                };
                let are_free =
                    self.nodes.of(0, from_a).is_none() && self.nodes.of(1, from_b).is_none();
                if are_free && self.items[0][from_a].kind == self.items[1][from_b].kind {
                    self.nodes.join(from_a, from_b);
                }
                vouched[from_a] |= self.nodes.of(0, from_a) == Some(from_b);
            }
        }
    }
}

/// By position if there are as many on each side, and otherwise by name and type.
pub(super) fn match_parameters(parameters: [&[Parameter<'_>]; 2]) -> Matches {
    let by_position = parameters[0].len() == parameters[1].len();
    let item = |parameter: &Parameter<'_>| {
        let kind = if by_position {
            Digest::default()
        } else {
            Digest::of(parameter.name.unwrap_or_default())
        };
        Item {
            kind,
            label: if by_position {
                kind
            } else {
                kind.and(parameter.value_type.digest)
            },
        }
    };
    let [a, b] = parameters.map(|parameters| parameters.iter().map(item).collect::<Vec<_>>());
    align([&a, &b], &|[i, j], _| u32::from(a[i].label == b[j].label))
}
