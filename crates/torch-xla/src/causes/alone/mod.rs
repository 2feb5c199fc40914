//! What can be said of one process, with no other to compare it with.

pub mod cache_read_only;
pub mod compiles_each_step;
pub mod cpu_fallback;
pub mod empty_entry;
pub mod few_compiles;
pub mod graph_keeps_changing;
pub mod inputs_missing;
pub mod load_failed;
pub mod not_in_cache;
pub mod release_not_covered;
pub mod several_launches;
pub mod shape_recompile;

use std::collections::HashMap;

use super::hazards::{self, custom_call_not_hashed, precision_not_hashed};
use crate::prelude::*;
use crate::read::grouping::CacheContents;

chapter!("PyTorch/XLA: one run"; &[GraphLookup] => Finding);

/// The findings of each graph. Those about the whole process go with the first.
pub fn explain(process: &[GraphLookup], cache: Option<&CacheContents>) -> Vec<Vec<Finding>> {
    let hazards = hazards::of_context(&process[0].context);
    let mut first_alike = HashMap::new();
    let of_graph = |graph| {
        let mut findings = hazards.clone();
        findings.extend(outcome(graph, cache));
        if let Some(ir) = &graph.ir {
            findings.extend(custom_call_not_hashed::detect(ir));
            findings.extend(precision_not_hashed::detect(ir));
            let first = *first_alike.entry(ir.outline).or_insert(graph);
            findings.extend(shape_recompile::detect(first, graph));
        }
        findings
    };
    let mut findings: Vec<_> = process.iter().map(|it| &it.graph).map(of_graph).collect();
    findings[0].extend(detect(process));
    findings
}

fn outcome(graph: &Graph, cache: Option<&CacheContents>) -> Option<Finding> {
    let key = graph.key?;
    let finding = match graph.outcome {
        Outcome::LoadFailed => load_failed::finding(graph.load_error.as_deref()),
        Outcome::NotWritten => cache_read_only::finding(),
        Outcome::Miss if !cache?.contains_key(&key) => not_in_cache::finding(),
        _ => return None,
    };
    Some(finding.key("file", key.to_string()))
}
