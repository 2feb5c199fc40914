//! A lookup's `outcome.json`. Captures that have no records of compiles keep the call in it.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Deserialize;
use whymiss_ingest::{JsonFormat, json};
use whymiss_jax_key::ending::Ending;
use whymiss_model::{Array, Artefact, Compile, Leaf, Plain, Signature, Value};
use whymiss_report::{ChangeKind, Outcome, Phases};

use crate::functions;

pub const FORMAT: JsonFormat = JsonFormat {
    name: "outcome record",
    known_keys: &["compile_seconds"],
    matches: |value| {
        value
            .get("outcome")
            .and(value.get("compile_seconds"))
            .is_some()
    },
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
pub struct Structures(HashMap<(u32, Option<u64>), Rc<str>>);

impl Structures {
    pub fn of<'a>(calls: impl Iterator<Item = &'a Call>) -> Self {
        let (mut texts, mut last) = (HashMap::new(), HashMap::new());
        for it in calls {
            let earlier = last
                .insert((it.process, &it.defined_at), it.structure)
                .flatten();
            let numbers = [earlier, it.structure].map(|number| (it.process, number));
            texts.extend(
                numbers
                    .into_iter()
                    .zip(it.structure_change.iter().flatten().cloned()),
            );
        }
        Self(texts)
    }
}

impl Call {
    /// `None` if the lookup shows no compile. `module` names it if the call does not.
    pub fn to_compile(
        &self,
        ending: &Ending,
        module: Option<&str>,
        structures: &Structures,
    ) -> Option<Compile> {
        let (is_hit, seconds) = (
            ending.outcome == Outcome::Hit,
            self.seconds.or(ending.compile_seconds),
        );
        let name = self
            .function
            .as_deref()
            .or(module.map(functions::function_of));
        let name = name.filter(|_| ending.outcome != Outcome::Unknown || self.seconds.is_some())?;
        let mut compile = Compile {
            process: self.process,
            called_at: self.called_at.clone(),
            start: self.start,
            phases: Phases {
                trace_seconds: self.trace_seconds,
                lower_seconds: self.lower_seconds,
                compile_seconds: seconds.filter(|_| !is_hit),
                read_seconds: seconds.filter(|_| is_hit),
            },
            signature: self
                .arguments
                .as_ref()
                .map(|it| Rc::new(self.signature(it, name, structures))),
            ..Compile::default()
        };
        functions::name(&mut compile, name, self.is_operation);
        Rc::make_mut(&mut compile.function).defined_at = self
            .defined_at
            .clone()
            .filter(|_| compile.through.is_none());
        Some(compile)
    }

    fn signature(&self, arguments: &[Argument], name: &str, structures: &Structures) -> Signature {
        let numbered = |path, kind, shown: Rc<str>, number: Option<u64>| {
            let digest = number.map(|it| it.to_string().into());
            Leaf::new(
                path,
                Value::Plain(Plain {
                    kind,
                    shown,
                    digest,
                    traits: Rc::default(),
                }),
            )
        };
        let structure = structures
            .0
            .get(&(self.process, self.structure))
            .cloned()
            .unwrap_or_default();
        let mut leaves = vec![numbered(
            "the function",
            ChangeKind::Function,
            name.into(),
            self.object,
        )];
        leaves.extend(arguments.iter().map(Argument::to_leaf));
        leaves.extend(
            self.mesh
                .clone()
                .map(|it| Leaf::new("the mesh", Value::plain(ChangeKind::Context, it))),
        );
        leaves.push(Leaf {
            tier: 1,
            ..numbered(
                "the pytree",
                ChangeKind::Structure,
                structure,
                self.structure,
            )
        });
        Signature {
            leaves: leaves.into_iter().map(Rc::new).collect(),
            is_partial: false,
            is_open: false,
        }
    }
}

impl Argument {
    fn to_leaf(&self) -> Leaf {
        let value = match &self.value {
            Some(shown) => Value::Plain(Plain {
                digest: self.hash.clone(),
                ..crate::tracing::printed::static_value(shown, self.by_identity)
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
