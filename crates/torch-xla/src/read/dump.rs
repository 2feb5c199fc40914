//! The file that `XLA_SAVE_TENSORS_FILE` names: one block for each sync with pending work.

use indexmap::IndexMap;
use whymiss_ingest::text::{Line, LineReader, Next, Reading};
use whymiss_limits::{HEADING_LINES, KEPT_LINES};
use whymiss_model::Artefact;

use super::ir::Ir;
use super::stack::{COST_OF_A_LOOKUP, add_frame, graph_name};
use crate::prelude::*;

const SYNC: &str = "[ScheduleSyncTensorsGraph]";
const DYNAMO: &str = "[dynamo]";
const ROOTS: &str = "Root Hashes: (";
const MAX_FAULTS: usize = 3;

/// By key and a digest of the text, so that a loop's blocks are parsed and kept once.
#[derive(Default)]
pub struct Dump(pub IndexMap<(u128, u128), Graph>);

impl Artefact for Dump {
    fn description(&self) -> String {
        let graphs = words::count(self.0.len(), "graph");
        format!("PyTorch/XLA IR dump, {graphs}")
    }
}

#[derive(Default)]
pub struct DumpReader {
    dump: Dump,
    open: Option<Block>,
    kept_size: usize,
    faults: Vec<String>,
}

#[derive(Default)]
struct Block {
    graph: Graph,
    first_line: u64,
    /// Present from `## BEGIN_GRAPH` on.
    text: Option<String>,
}

impl LineReader for DumpReader {
    fn triggers(&self) -> &'static [&'static str] {
        &[SYNC, DYNAMO, ROOTS]
    }

    fn read(&mut self, line: &Line) -> Next {
        let (number, indented) = (line.number, line.text.trim_end());
        let text = indented.trim_start();
        let awaits_roots = matches!(&self.open, Some(open) if open.graph.roots.is_none());
        if text == SYNC || text == DYNAMO || (text.starts_with(ROOTS) && !awaits_roots) {
            self.abandon();
            let open = self.open.get_or_insert_default();
            (open.first_line, open.graph.force) = (number, (text == DYNAMO).then_some(false));
        }
        let Some(open) = &mut self.open else {
            return Next::Trigger;
        };
        let key = text.strip_prefix("Graph Hash: ");
        let length = number.saturating_sub(open.first_line);
        if key.is_some() || (open.is_bare() && HEADING_LINES.check(length).is_err()) {
            match key.and_then(mixer::leading_hex) {
                Some(key) => self.close(key),
                None => self.abandon(),
            }
            return Next::Trigger;
        }
        match &mut open.text {
            Some(_) if text.is_empty() => {}
            Some(graph) => graph.extend([indented, "\n"]),
            None => open.read_heading(text),
        }
        let size = self.kept_size + open.text.as_ref().map_or(0, String::len);
        if let Err(exceeded) = KEPT_LINES.check(size) {
            self.fault(format!("the graphs up to line {number} are {exceeded}"));
            self.open = None;
        }
        Next::Line
    }

    fn kept(&self) -> usize {
        self.dump.0.len() * COST_OF_A_LOOKUP
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.abandon();
        super::reading(Some(self.dump).filter(|it| !it.0.is_empty()), self.faults)
    }
}

impl DumpReader {
    fn close(&mut self, key: u128) {
        let block = self.open.take().unwrap_or_default();
        let (mut graph, text) = (block.graph, block.text.unwrap_or_default());
        let first_use = || {
            self.kept_size += text.len() + graph.roots.as_deref().map_or(0, size_of_val);
            graph.key = Some(key);
            graph.ir = (!text.is_empty()).then(|| Rc::new(Ir::new(&text)));
            graph
        };
        let same = self.dump.0.entry((key, mixer::data(&text)));
        same.or_insert_with(first_use).uses += 1;
    }

    fn abandon(&mut self) {
        if let Some(Block { first_line, .. }) = self.open.take().filter(|it| !it.is_bare()) {
            self.fault(format!(
                "the graph that begins at line {first_line} is cut short: it has no whole \
                 \"Graph Hash\" line"
            ));
        }
    }

    fn fault(&mut self, message: String) {
        self.faults.push(message);
        self.faults.truncate(MAX_FAULTS);
    }
}

impl Block {
    /// A bare tag is no graph: other tools print `[dynamo]` too.
    fn is_bare(&self) -> bool {
        self.graph.roots.is_none() && self.text.is_none()
    }

    fn read_heading(&mut self, text: &str) {
        if text == "## BEGIN_GRAPH" {
            self.text = Some(String::new());
        } else if let Some(roots) = text.strip_prefix(ROOTS) {
            let roots = roots.strip_suffix(')').map(|roots| roots.split(", "));
            self.graph.roots = roots.and_then(|roots| roots.map(mixer::leading_hex).collect());
        } else if let Some(name) = graph_name(text) {
            self.graph.name = Some(name);
        } else {
            add_frame(&mut self.graph, text);
        }
    }
}
