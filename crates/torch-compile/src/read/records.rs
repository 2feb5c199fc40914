//! The kinds of record in a trace that whymiss uses, and the events that they make.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Map, Value};
use whymiss_model::{Leaf, interned, paths};

use super::graph::Graph;
use super::stack::{Call, Frame};
use super::{Event, Id, Limit, Looked, Process};
use crate::guards::failure::{self, Failure};
use crate::guards::source;
use crate::guards::tensor::Described;
use crate::guards::tree::{self, Inputs};
use crate::key::Cache;
use crate::key::component::{LoggedComponents, Values};

const KINDS: &[&str] = &[
    "aot_backward_graph",
    "bwd_compilation_metrics",
    "call",
    "cache_folder",
    "compilation_metrics",
    "create_symbol",
    "describe_source",
    "describe_tensor",
    "dynamo_cpp_guards_str",
    "dynamo_output_graph",
    "dynamo_start",
    "inductor_output_code",
    "str",
];
const ARTIFACTS: &[&str] = &[
    "recompile_reasons",
    "torch_version",
    "aotautograd_cache_",
    "fx_graph_cache_",
];
/// Of the other kinds that are read, only the first line matters.
const WITH_PAYLOAD: &[&str] = &["artifact", "dynamo_cpp_guards_str", "dynamo_output_graph"];
/// About what an event, a leaf or an operation costs to keep.
const SIZE_OF_A_PART: usize = 200;

/// Whether a record is read, and whether its payload is. Its kind is its first key.
pub fn is_wanted(json: &str) -> Option<bool> {
    let mut strings = json.split('"').skip(1).step_by(2);
    let kind = strings.next()?;
    let is_artifact = kind == "artifact"
        && strings
            .nth(1)
            .is_some_and(|name| ARTIFACTS.iter().any(|it| name.starts_with(it)));
    (is_artifact || KINDS.contains(&kind)).then(|| WITH_PAYLOAD.contains(&kind))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    rank: Option<u32>,
    /// What is compiled without Dynamo has none.
    frame_id: Option<u32>,
    frame_compile_id: u32,
    compiled_autograd_id: Option<u32>,
    str: Option<(String, u32)>,
    artifact: Option<Named>,
    dynamo_start: Option<Start>,
    /// These two are the capture's own.
    call: Option<Call>,
    cache_folder: Option<Rc<str>>,
    describe_tensor: Option<Value>,
    describe_source: Option<Description>,
    create_symbol: Option<Description>,
    inductor_output_code: Option<Named>,
    compilation_metrics: Option<Metrics>,
    bwd_compilation_metrics: Option<Metrics>,
    aot_backward_graph: Option<Value>,
    dynamo_output_graph: Option<serde::de::IgnoredAny>,
    dynamo_cpp_guards_str: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
    filename: String,
}

#[derive(Deserialize)]
struct Start {
    stack: Vec<StoredFrame>,
}

#[derive(Deserialize)]
struct StoredFrame {
    line: Option<u32>,
    name: String,
    filename: u32,
    loc: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    describer_id: u64,
    id: u64,
    source: String,
    val: Option<String>,
}

/// The times are in microseconds, and each holds the next.
#[derive(Default, Deserialize)]
pub struct Metrics {
    pub start_time_us: Option<f64>,
    pub duration_us: Option<f64>,
    pub aot_autograd_cumulative_compile_time_us: Option<f64>,
    pub inductor_cumulative_compile_time_us: Option<f64>,
    pub has_guarded_code: Option<bool>,
    pub fail_type: Option<String>,
    fail_reason: Option<String>,
    pytorch_version: Option<Rc<str>>,
    functorch_config: Option<Rc<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct State {
    pub key: Option<String>,
    pub cache_state: String,
    pub cache_status_detailed: Option<String>,
    pub cache_status_guard_expr: Option<String>,
    pub cache_bypass_reason: Option<String>,
}

#[derive(Deserialize)]
struct Listed<'a> {
    #[serde(borrow)]
    components: Option<Vec<Cow<'a, str>>>,
}

impl Metrics {
    pub fn functorch_flags(&self) -> Values {
        let flags: Map<_, _> = self
            .functorch_config
            .as_ref()
            .and_then(|it| serde_json::from_str(it).ok())
            .unwrap_or_default();
        let as_python = |value: Value| match value {
            Value::Bool(it) => if it { "True" } else { "False" }.into(),
            Value::Null => "None".into(),
            Value::String(it) => it,
            other => other.to_string(),
        };
        flags
            .into_iter()
            .map(|(name, value)| (name, as_python(value)))
            .collect()
    }

    fn limit(&self) -> Option<Limit> {
        let kind = self.fail_type.as_deref()?;
        let is_limit = kind.contains("Limit")
            || self
                .fail_reason
                .as_ref()?
                .contains("recompile limit exceeded");
        is_limit.then(|| Limit {
            most: None,
            is_fatal: kind.contains("FailOn"),
        })
    }
}

impl State {
    pub fn is_hit(&self) -> bool {
        self.cache_state == "hit"
    }

    pub fn is_bypass(&self) -> bool {
        self.cache_state == "bypass"
    }
}

/// What the records of one file share.
#[derive(Default)]
pub struct Records {
    files: HashMap<u32, String>,
    /// For the compiles that are under way.
    inputs: HashMap<Id, Inputs>,
    last_tensors: HashMap<[u64; 2], Described>,
    leaves: HashSet<Rc<Leaf>>,
    texts: HashSet<Rc<str>>,
    components: LoggedComponents,
    size: usize,
}

impl Records {
    /// About how many bytes have been kept.
    pub fn size(&self) -> usize {
        self.size + self.components.size + self.leaves.len() * SIZE_OF_A_PART
    }

    pub fn read(
        &mut self,
        json: &str,
        payload: &str,
        process: &mut Process,
    ) -> serde_json::Result<()> {
        let mut record: Record = serde_json::from_str(json)?;
        let graph_of_autograd = record
            .compiled_autograd_id
            .map_or(0, |it| u64::from(it) + 1);
        let id = Id {
            frame: graph_of_autograd << 32 | u64::from(record.frame_id.unwrap_or(u32::MAX)),
            number: record.frame_compile_id,
        };
        process.rank = record.rank.or(process.rank);
        self.size += SIZE_OF_A_PART;
        let time = process.times.map(|it| it[1]);
        let mut add = |event| process.events.push((id, event));
        if let Some(mut metrics) = record.compilation_metrics.take() {
            self.inputs.remove(&id);
            self.last_tensors.clear();
            metrics
                .limit()
                .into_iter()
                .for_each(|it| add(Event::MetLimit(it)));
            metrics.fail_reason = None;
            metrics.functorch_config = metrics
                .functorch_config
                .map(|it| interned(&mut self.texts, it));
            process.release = process.release.take().or(metrics.pytorch_version.take());
            process.events.push((id, Event::Ended(Rc::new(metrics))));
        } else if record
            .artifact
            .as_ref()
            .is_some_and(|it| it.name == "torch_version")
        {
            process.release = serde_json::from_str::<Metrics>(payload)?.pytorch_version;
        } else if let Some(artifact) = &record.artifact {
            add(self.artifact(&artifact.name, payload, time)?);
        } else {
            self.other(record, id, payload).into_iter().for_each(add);
        }
        Ok(())
    }

    fn artifact(
        &mut self,
        name: &str,
        payload: &str,
        time: Option<f64>,
    ) -> serde_json::Result<Event> {
        if name == "recompile_reasons" {
            // It claims to be JSON, but a single reason may be bare text.
            let reasons: Vec<String> =
                serde_json::from_str(payload).unwrap_or_else(|_| vec![payload.into()]);
            let numbered = reasons
                .iter()
                .take(failure::MAX_REASONS)
                .map(|it| failure::numbered(it));
            self.size += reasons.len().min(failure::MAX_REASONS) * 2 * SIZE_OF_A_PART;
            return Ok(Event::Failed(
                numbered
                    .filter_map(|(against, text)| Some(Failure::parse(text, against?)))
                    .collect(),
            ));
        }
        let lines = serde_json::from_str::<Listed>(payload)?
            .components
            .unwrap_or_default();
        let components = self.components.read(&lines);
        self.size += components.len() * size_of::<usize>();
        let cache = if name.starts_with("fx") {
            Cache::FxGraph
        } else {
            Cache::Autograd
        };
        Ok(Event::LookedUp(Rc::new(Looked {
            cache,
            state: serde_json::from_str(payload)?,
            time,
            components,
        })))
    }

    fn other(&mut self, record: Record, id: Id, payload: &str) -> Option<Event> {
        if let Some((text, number)) = record.str {
            self.size += text.len();
            self.files.insert(number, text);
        } else if let Some(start) = record.dynamo_start {
            let frames = start.stack.iter().map(|it| Frame {
                name: &it.name,
                file: self.files.get(&it.filename).map_or("", |it| it),
                line: it.line.unwrap_or(0),
                code: it.loc.as_deref().unwrap_or_default(),
            });
            return Some(Event::Called(Rc::new(Call::of(&Vec::from_iter(frames)))));
        } else if let Some(tensor) = record.describe_tensor {
            // A size that is already a symbol is no number, and tells nothing.
            let key = [tensor["describer_id"].as_u64()?, tensor["id"].as_u64()?];
            self.last_tensors
                .insert(key, Described::deserialize(tensor).ok()?);
        } else if let Some(it) = record.describe_source {
            let tensor = self.last_tensors.get(&[it.describer_id, it.id])?.clone();
            let inputs = self.inputs.entry(id).or_default();
            if inputs.tensors.insert(it.source.clone(), tensor).is_none() {
                inputs.names.push(source::path(&it.source));
            }
        } else if let Some(it) = record.create_symbol {
            self.inputs
                .entry(id)
                .or_default()
                .numbers
                .insert(it.source, it.val?);
        } else if record.dynamo_output_graph.is_some() {
            let graph = Graph::parse(
                payload,
                self.inputs
                    .get(&id)
                    .map(|it| it.names.clone())
                    .unwrap_or_default(),
            );
            self.size += graph
                .operations
                .iter()
                .map(|it| it.text.len() + SIZE_OF_A_PART / 2)
                .sum::<usize>();
            return Some(Event::Traced(Rc::new(graph)));
        } else if record.dynamo_cpp_guards_str.is_some() {
            let signature = tree::signature(
                payload,
                self.inputs.entry(id).or_default(),
                &mut self.leaves,
            );
            self.size += signature.leaves.len() * size_of::<usize>();
            return Some(Event::Guarded(Rc::new(signature)));
        }
        // Generated code lies two levels down in the cache.
        let folder = record
            .inductor_output_code
            .map(|it| paths::folder(paths::folder(&it.filename)).into());
        let backward = record
            .bwd_compilation_metrics
            .map(|it| Event::CompiledBackward(it.duration_us.unwrap_or(0.0) / 1e6));
        (record.call.map(|it| Event::Called(Rc::new(it))))
            .or(folder
                .or(record.cache_folder)
                .filter(|it: &Rc<str>| !it.is_empty())
                .map(Event::Folder))
            .or(backward)
            .or(record.aot_backward_graph.map(|_| Event::HasBackward))
    }
}
