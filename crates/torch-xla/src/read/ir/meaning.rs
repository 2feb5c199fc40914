//! Numbers every value of a graph by what it computes.

use std::collections::HashMap;

use super::node::{INPUT, Node};
use crate::mixer;

const COMMUTATIVE: [&str; 4] = ["aten::mul", "aten::maximum", "aten::minimum", "multiply"];

#[derive(Default)]
pub struct Values<'a> {
    /// The sum of the results' numbers, since they may be printed in any order.
    pub results: Option<u128>,
    /// Lazy IR names its nodes 0, 1, 2, ..., and those need no hashing.
    by_place: Vec<u128>,
    by_name: HashMap<&'a str, u128>,
    /// The HLO computation being read, unless it is the entry.
    computation: Option<&'a str>,
    inputs: u128,
    /// Those of the current node. Kept for its capacity.
    operands: Vec<u128>,
}

impl<'a> Values<'a> {
    /// Takes a line that is no node, and so opens or closes a computation.
    pub fn pass_heading(&mut self, line: &'a str) {
        self.computation = line.strip_prefix('%').and_then(|it| it.split(' ').next());
    }

    pub fn add(&mut self, node: &Node<'a>) {
        self.operands.clear();
        for (name, output) in node.operands() {
            let operand = mixer::combine(self.get(name), output as u128);
            self.operands.push(operand);
        }
        if COMMUTATIVE.contains(&node.op) {
            self.operands.sort_unstable();
        } else if node.op == INPUT {
            self.inputs += 1;
            self.operands.push(self.inputs);
        }
        let mut value = mixer::fold(0, self.operands.iter().copied());
        value = mixer::fold(value, node.gist().map(mixer::data));
        value = mixer::fold(value, node.callees().map(|name| self.get(name)));
        self.set(node.name, value);
        match self.computation {
            _ if !node.is_root => {}
            Some(name) => self.set(name, value),
            None => self.results = Some(value.wrapping_add(self.results.unwrap_or(0))),
        }
    }

    fn get(&self, name: &str) -> u128 {
        let placed = name
            .parse()
            .ok()
            .and_then(|it: usize| self.by_place.get(it));
        *placed.or_else(|| self.by_name.get(name)).unwrap_or(&0)
    }

    fn set(&mut self, name: &'a str, value: u128) {
        match name.parse::<usize>() {
            Ok(place) if place == self.by_place.len() => self.by_place.push(value),
            Ok(place) if place < self.by_place.len() => self.by_place[place] = value,
            _ => _ = self.by_name.insert(name, value),
        }
    }
}
