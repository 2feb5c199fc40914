//! A lookup's `outcome.json`. Captures that have no records of compiles keep the call in it.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Deserialize;
use whymiss_ingest::{JsonFormat, json};
use whymiss_jax_key::ending::Ending;
use whymiss_jax_key::files::record::Recorded;
use whymiss_model::{Array, Artefact, Compile, Leaf, Plain, Signature, Value};
use whymiss_report::{ChangeKind, Outcome};

use crate::functions;
use crate::tracing::printed::static_value;

pub const FORMAT: JsonFormat = JsonFormat {
    name: "outcome record",
    known_keys: &["compile_seconds"],
    matches: |value| value.get("outcome").is_some() && value.get("compile_seconds").is_some(),
    read: |value| Ok(Rc::new(json::parse::<OutcomeFile>(value)?)),
};

#[derive(Deserialize)]
pub struct OutcomeFile {
    #[serde(flatten)]
    pub ending: Ending,
    pub call: Option<Call>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    function: Option<String>,
    defined_at: Option<Rc<str>>,
    called_at: Option<Rc<str>>,
    is_operation: Option<bool>,
    process: u32,
    /// Equal for calls of one function object.
    object: Option<u64>,
    start: Option<f64>,
    trace_seconds: Option<f64>,
    lower_seconds: Option<f64>,
    /// Of compiling or, for a hit, of reading.
    seconds: Option<f64>,
    arguments: Option<Vec<Argument>>,
    /// Equal for calls whose pytrees are equal.
    structure: Option<u64>,
    /// Excerpts of the function's last structure and of this one, where they part.
    structure_change: Option<[Rc<str>; 2]>,
    mesh: Option<Rc<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Argument {
    name: Rc<str>,
    r#type: String,
    is_weak: bool,
    sharding: Option<String>,
    /// These three are of a static argument.
    value: Option<Rc<str>>,
    hash: Option<Rc<str>>,
    by_identity: bool,
}

/// The excerpt that shows each structure, by process and number.
pub type Structures = HashMap<(u32, Option<u64>), Rc<str>>;

pub fn structures<'a>(calls: impl Iterator<Item = &'a Call>) -> Structures {
    let (mut texts, mut last) = (HashMap::new(), HashMap::new());
    for it in calls {
        let earlier = last.insert((it.process, &it.defined_at), it.structure);
        if let Some([before, now]) = it.structure_change.clone() {
            texts.insert((it.process, earlier.flatten()), before);
            texts.insert((it.process, it.structure), now);
        }
    }
    texts
}

impl Call {
    /// `None` if the lookup shows no compile. Its module names it if the call does not.
    pub fn to_compile(&self, record: &Recorded, structures: &Structures) -> Option<Compile> {
        let ending = &record.ending;
        let of_module = record.module.as_deref().map(functions::function_of);
        let name = self.function.as_deref().or(of_module);
        let name = name.filter(|_| ending.outcome != Outcome::Unknown || self.seconds.is_some())?;
        let last = self.seconds.or(ending.compile_seconds);
        let seconds = [self.trace_seconds, self.lower_seconds, last];
        let mut compile = functions::compile(name, self.is_operation, seconds, ending.outcome);
        if compile.through.is_none() {
            Rc::make_mut(&mut compile.function).defined_at = self.defined_at.clone();
        }
        Some(Compile {
            rank: record.rank,
            process: self.process,
            called_at: self.called_at.clone(),
            start: self.start,
            signature: self.signature(name, structures).map(Rc::new),
            ..compile
        })
    }

    fn signature(&self, name: &str, structures: &Structures) -> Option<Signature> {
        let numbered = |kind, shown, number: Option<u64>| {
            Value::Plain(Plain {
                kind,
                shown,
                digest: number.map(|it| it.to_string().into()),
                traits: Rc::default(),
            })
        };
        let function = numbered(ChangeKind::Function, name.into(), self.object);
        let mut leaves = vec![Leaf::new("the function", function)];
        leaves.extend(self.arguments.as_ref()?.iter().map(Argument::to_leaf));
        let mesh = self.mesh.clone();
        leaves.extend(mesh.map(|it| Leaf::new("the mesh", Value::plain(ChangeKind::Context, it))));
        let shown = structures.get(&(self.process, self.structure));
        let shown = shown.cloned().unwrap_or_default();
        let tree = numbered(ChangeKind::Structure, shown, self.structure);
        leaves.push_mut(Leaf::new("the pytree", tree)).tier = 1;
        Some(Signature {
            leaves: leaves.into_iter().map(Rc::new).collect(),
            ..Signature::default()
        })
    }
}

impl Argument {
    fn to_leaf(&self) -> Leaf {
        let value = match &self.value {
            Some(shown) => Value::Plain(Plain {
                digest: self.hash.clone(),
                ..static_value(shown, self.by_identity)
            }),
            None => Value::Array(Array {
                is_weak: self.is_weak,
                placement: self.sharding.as_deref().map(functions::placement),
                ..Array::parse(&self.r#type)
            }),
        };
        Leaf::new(self.name.clone(), value)
    }
}

impl Artefact for OutcomeFile {
    fn description(&self) -> String {
        "outcome of a lookup".into()
    }
}
