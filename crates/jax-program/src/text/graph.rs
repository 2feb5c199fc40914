//! Makes a graph from text, by following which lines open and close regions.

use rustc_hash::{FxBuildHasher, FxHashMap};
use whymiss_limits::REGION_DEPTH;

use super::statement::{Statement, parameters};
use super::{TextLine, TextModule, elide, locations, scan};
use crate::graph::{FUNCTION, Form, Graph, Node, SYMBOL_NAME, Source, Value, span};

const MODULE: &str = "builtin.module";

impl TextModule {
    pub(crate) fn graph(&self) -> Graph<'_> {
        let mut builder = Builder {
            graph: Graph::new(Box::new(Extents::default())),
            extents: Extents::default(),
            values: FxHashMap::with_capacity_and_hasher(self.lines.len(), FxBuildHasher),
            open: Vec::new(),
            last: None,
        };
        // A fragment has no module line, so the root is there from the start.
        builder.start(MODULE, None);
        builder.open.extend(builder.last.take());
        self.lines.iter().for_each(|line| builder.read(line));
        builder.finish_last();
        while let Some(open) = builder.open.pop() {
            builder.finish(open);
        }
        Graph {
            source: Box::new(builder.extents),
            ..builder.graph
        }
    }
}

/// For each node, its first line, and the line that has its location.
#[derive(Default)]
struct Extents<'t>(Vec<[Option<&'t TextLine>; 2]>);

impl Source for Extents<'_> {
    fn line(&self, node: usize) -> String {
        self.0[node][0]
            .map(|line| elide(line.text.trim_start()))
            .unwrap_or_default()
    }

    fn at(&self, node: usize) -> Option<String> {
        self.0[node][1]?.at.clone()
    }
}

/// An operation of which more lines may come.
struct Open<'t> {
    node: usize,
    statement: Statement<'t>,
    has_results: bool,
    blocks: u32,
    arguments: u32,
}

struct Builder<'t> {
    graph: Graph<'t>,
    extents: Extents<'t>,
    /// What each name last stood for.
    values: FxHashMap<&'t str, Value>,
    /// The operations whose regions are open. The first is the root.
    open: Vec<Open<'t>>,
    /// The latest operation, whose region may start on the next line, as a loop's does.
    last: Option<Open<'t>>,
}

impl<'t> Builder<'t> {
    fn read(&mut self, line: &'t TextLine) {
        let text = line.text.trim_start();
        if text.starts_with("//") || locations::is_alias(text) {
            return;
        }
        let (text, opens) = match text.strip_suffix('{') {
            Some(before) => (before.trim_end_matches([' ', '(']), true),
            None => (text, false),
        };
        if let Some(tail) = text.strip_prefix('}') {
            self.close_region(tail, opens, line);
        } else if text.starts_with('^') {
            self.start_block(text, line);
        } else if opens
            && self.last.is_some()
            && matches!(&text[..scan::name_length(text)], "cond" | "reducer")
        {
            self.read_values(text);
        } else {
            self.read_operation(text, line);
        }
        if opens && REGION_DEPTH.check(self.open.len()).is_ok() {
            self.open.extend(self.last.take());
        }
    }

    /// Leaves the operation as the latest, so that it opens again if another region follows.
    fn close_region(&mut self, tail: &'t str, opens: bool, line: &'t TextLine) {
        self.finish_last();
        let is_root = self.open.len() == 1;
        let Some(open) = self.open.last_mut() else {
            return;
        };
        open.blocks += 1;
        if !opens {
            open.statement.read(tail.trim_start_matches(')'));
            self.extents.0[open.node][1] = Some(line);
        }
        self.last = self.open.pop_if(|_| !is_root);
    }

    fn start_block(&mut self, text: &'t str, line: &'t TextLine) {
        self.finish_last();
        let Some(mut open) = self.open.pop() else {
            return;
        };
        if open.statement.name == FUNCTION && open.arguments == 0 {
            open.statement.arguments = parameters(scan::parenthesised(text));
            name_arguments(&mut open.statement, line);
        }
        self.last = Some(open);
        self.read_values(text);
        self.open.extend(self.last.take());
    }

    fn read_operation(&mut self, text: &'t str, line: &'t TextLine) {
        self.finish_last();
        let (results, rest) = text
            .split_once(" = ")
            .filter(|_| text.starts_with('%'))
            .unwrap_or(("", text));
        let unquoted = rest.trim_start_matches('"');
        let (name, rest) = unquoted.split_at(scan::name_length(unquoted));
        let rest = rest.strip_prefix('"').unwrap_or(rest);
        let name = match name {
            "module" => MODULE,
            "return" => "func.return",
            "call" => "func.call",
            _ => name,
        };
        if name == MODULE && self.graph.nodes.len() == 1 && self.extents.0[0][0].is_none() {
            self.extents.0[0][0] = Some(line);
            return self.open[0].statement.read(rest);
        }
        let owner = self.start(name, Some(line)) as u32;
        self.read_values(rest);
        for (result, position) in results.split(',').zip(0..) {
            let name = result.trim().trim_start_matches('%');
            self.values.insert(
                &name[..scan::name_length(name)],
                Value {
                    owner,
                    position,
                    is_argument: false,
                },
            );
        }
        if let Some(open) = &mut self.last {
            open.has_results = !results.is_empty();
            open.statement.read(rest);
            name_arguments(&mut open.statement, line);
        }
    }

    fn start(&mut self, name: &'t str, line: Option<&'t TextLine>) -> usize {
        let parent = self.open.last();
        let node = self.graph.push(Node {
            name,
            depth: self.open.len() as u32,
            block: parent.map_or(0, |parent| parent.blocks),
            body: parent.map_or(0, |parent| self.graph.nodes[parent.node].body),
            operands: span(self.graph.operands.len(), &self.graph.operands),
            ..Node::default()
        });
        self.extents.0.push([line; 2]);
        let statement = Statement {
            name,
            ..Statement::default()
        };
        self.last = Some(Open {
            node,
            statement,
            has_results: false,
            blocks: 0,
            arguments: 0,
        });
        node
    }

    /// Reads the latest operation's operands, and the arguments that it declares for its blocks.
    fn read_values(&mut self, text: &'t str) {
        let Some(open) = &mut self.last else { return };
        for (offset, ..) in scan::bytes_with_depth(text).filter(|&(_, byte, _)| byte == b'%') {
            let after = &text[offset + 1..];
            let (name, after) = after.split_at(scan::name_length(after));
            let node = &mut self.graph.nodes[open.node];
            if after.starts_with(':') || after.starts_with(" = ") {
                self.values.insert(
                    name,
                    Value {
                        owner: open.node as u32,
                        position: open.arguments,
                        is_argument: true,
                    },
                );
                open.arguments += 1;
            } else if node.operands.end as usize == self.graph.operands.len() {
                // `%3#2` is the third result of `%3`.
                let result = after
                    .strip_prefix('#')
                    .and_then(|rest| rest[..scan::name_length(rest)].parse().ok());
                let value = self.values.get(name).map(|&value| Value {
                    position: result.unwrap_or(value.position),
                    ..value
                });
                self.graph.operands.push(value);
                node.operands.end += 1;
            }
        }
    }

    fn finish_last(&mut self) {
        if let Some(open) = self.last.take() {
            self.finish(open);
        }
    }

    fn finish(
        &mut self,
        Open {
            node,
            mut statement,
            has_results,
            ..
        }: Open<'t>,
    ) {
        let graph = &mut self.graph;
        if let Some(body) = graph.body_headed_by(node) {
            let name = statement
                .attributes
                .iter()
                .find(|named| named.name == SYMBOL_NAME);
            if let Some(Form::Text(name)) = name.map(|named| named.term.form) {
                body.name = name.trim_matches('"');
            }
            statement
                .attributes
                .retain(|named| !matches!(named.name, SYMBOL_NAME | "function_type"));
            (body.arguments, body.results) = (statement.arguments, statement.results);
        }
        let (first_attribute, first_type) = (graph.attributes.len(), graph.types.len());
        graph.attributes.append(&mut statement.attributes);
        graph.seal_attributes(node, first_attribute);
        if has_results {
            graph.types.append(&mut statement.types);
        }
        graph.nodes[node].types = span(first_type, &graph.types);
        graph.nodes[node].descendants = (graph.nodes.len() - node - 1) as u32;
    }
}

fn name_arguments<'t>(statement: &mut Statement<'t>, line: &'t TextLine) {
    for (argument, name) in statement.arguments.iter_mut().zip(&line.names) {
        argument.name = name.as_deref();
    }
}
