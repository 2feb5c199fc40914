//! The kinds of record in a trace that whymiss uses, and the events that they make.

use std::borrow::Cow;

use serde_json::{Deserializer, Map, Result, Value};
use whymiss_model::interned;

use super::stack::Frame;
use super::{Call, Event, Graph, Id, Limit, Process};
use crate::guards::failure::{self, Failure};
use crate::guards::tensor::Described;
use crate::guards::tree::{self, Inputs};
use crate::key::component::{LoggedComponents, Values};
use crate::prelude::*;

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
    let is_read = |name: &str| ARTIFACTS.iter().any(|it| name.starts_with(it));
    let is_artifact = kind == "artifact" && strings.nth(1).is_some_and(is_read);
    (is_artifact || KINDS.contains(&kind)).then(|| WITH_PAYLOAD.contains(&kind))
}

/// What a record has under its kind.
fn contents<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    let value = json.split_once(':').map_or(json, |it| it.1);
    T::deserialize(&mut Deserializer::from_str(value))
}

/// What a record has beside its kind.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    rank: Option<u32>,
    /// What is compiled without Dynamo has none.
    frame_id: Option<u32>,
    frame_compile_id: u32,
    compiled_autograd_id: Option<u32>,
}

/// The contents of the small kinds, each of which has some of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    name: String,
    filename: String,
    describer_id: u64,
    id: u64,
    source: String,
    val: Option<String>,
}

#[derive(Deserialize)]
struct Start {
    stack: Vec<Frame>,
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

#[derive(Deserialize)]
struct Listed<'a> {
    #[serde(borrow)]
    components: Option<Vec<Cow<'a, str>>>,
}

impl Metrics {
    pub fn functorch_flags(&self) -> Option<Values> {
        let flags: Map<_, _> = serde_json::from_str(self.functorch_config.as_ref()?).ok()?;
        let as_python = |(name, value)| match value {
            Value::Bool(it) => (name, if it { "True" } else { "False" }.into()),
            Value::Null => (name, "None".into()),
            Value::String(it) => (name, it),
            other => (name, other.to_string()),
        };
        (!flags.is_empty()).then(|| flags.into_iter().map(as_python).collect())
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

    pub fn read(&mut self, json: &str, payload: &str, process: &mut Process) -> Result<()> {
        self.size += SIZE_OF_A_PART;
        let header: Header = serde_json::from_str(json)?;
        let of_autograd = header.compiled_autograd_id.map(|it| u64::from(it) + 1);
        let id = Id {
            frame: of_autograd.unwrap_or(0) << 32 | u64::from(header.frame_id.unwrap_or(u32::MAX)),
            number: header.frame_compile_id,
        };
        process.rank = header.rank.or(process.rank);
        let mut add = |event| process.events.push((id, event));
        match json.split('"').nth(1).unwrap_or_default() {
            "str" => {
                let (text, number): (String, _) = contents(json)?;
                self.size += text.len();
                self.files.insert(number, text);
            }
            "dynamo_start" => {
                let call = Call::of(&contents::<Start>(json)?.stack, &self.files);
                add(Event::Called(Rc::new(call.unwrap_or_default())));
            }
            // These two are the capture's own.
            "call" => add(Event::Called(contents(json)?)),
            "cache_folder" => add(Event::Folder(contents(json)?)),
            "inductor_output_code" => {
                // Generated code lies two levels down in the cache.
                let file = contents::<Fields>(json)?.filename;
                add(Event::Folder(paths::folder(paths::folder(&file)).into()));
            }
            "describe_tensor" => {
                // A size that is already a symbol is no number, and tells nothing.
                let tensor = contents::<Described>(json).ok();
                let described = tensor.map(|it| ([it.describer_id, it.id], it));
                self.last_tensors.extend(described);
            }
            "describe_source" => {
                let it: Fields = contents(json)?;
                if let Some(tensor) = self.last_tensors.get(&[it.describer_id, it.id]) {
                    let inputs = self.inputs.entry(id).or_default();
                    inputs.tensors.insert(it.source, tensor.clone());
                }
            }
            "create_symbol" => {
                let Fields { source, val, .. } = contents(json)?;
                let inputs = self.inputs.entry(id).or_default();
                inputs.numbers.extend(val.map(|it| (source, it)));
            }
            "dynamo_output_graph" => {
                let sources = self.inputs.entry(id).or_default().tensors.keys();
                let graph = Graph::parse(payload, sources.map(|it| source::path(it)).collect());
                let texts = graph.operations.iter().map(|it| it.text.len());
                self.size += texts.map(|it| it + SIZE_OF_A_PART / 2).sum::<usize>();
                add(Event::Traced(Rc::new(graph)));
            }
            "dynamo_cpp_guards_str" => {
                let inputs = self.inputs.entry(id).or_default();
                let signature = tree::signature(payload, inputs, &mut self.leaves);
                self.size += signature.leaves.len() * size_of::<usize>();
                add(Event::Guarded(Rc::new(signature)));
            }
            "aot_backward_graph" => add(Event::HasBackward),
            "bwd_compilation_metrics" => {
                let duration = contents::<Metrics>(json)?.duration_us;
                add(Event::CompiledBackward(duration.unwrap_or(0.0) / 1e6));
            }
            "compilation_metrics" => {
                let mut metrics: Metrics = contents(json)?;
                self.inputs.remove(&id);
                self.last_tensors.clear();
                let reason = metrics.fail_reason.take().unwrap_or_default();
                if let Some(kind) = &metrics.fail_type
                    && (kind.contains("Limit") || reason.contains("recompile limit exceeded"))
                {
                    let (most, is_fatal) = (None, kind.contains("FailOn"));
                    add(Event::MetLimit(Limit { most, is_fatal }));
                }
                let config = metrics.functorch_config;
                metrics.functorch_config = config.map(|it| interned(&mut self.texts, it));
                process.release = process.release.take().or(metrics.pytorch_version.take());
                add(Event::Ended(Rc::new(metrics)));
            }
            // Only artifacts are left.
            _ => match &*contents::<Fields>(json)?.name {
                "torch_version" => {
                    process.release = serde_json::from_str::<Metrics>(payload)?.pytorch_version;
                }
                "recompile_reasons" => add(Event::Failed(self.failures(payload))),
                name => add(self.lookup(name, payload, process.times.map(|it| it[1]))?),
            },
        }
        Ok(())
    }

    fn failures(&mut self, payload: &str) -> Vec<Failure> {
        // It claims to be JSON, but a single reason may be bare text.
        let listed = serde_json::from_str(payload);
        let mut reasons = listed.unwrap_or_else(|_| vec![payload.to_owned()]);
        reasons.truncate(failure::MAX_REASONS);
        self.size += reasons.len() * 2 * SIZE_OF_A_PART;
        let numbered = reasons.iter().map(|it| failure::numbered(it));
        Vec::from_iter(numbered.filter_map(|(against, text)| Some(Failure::parse(text, against?))))
    }

    fn lookup(&mut self, name: &str, payload: &str, time: Option<f64>) -> Result<Event> {
        let mut key: Key = serde_json::from_str(payload)?;
        let lines = serde_json::from_str::<Listed>(payload)?.components;
        (key.time, key.components) = (time, self.components.read(&lines.unwrap_or_default()));
        if name.starts_with("fx") {
            key.cache = Cache::FxGraph;
        }
        self.size += key.components.len() * size_of::<usize>();
        Ok(Event::LookedUp(Rc::new(key)))
    }
}
