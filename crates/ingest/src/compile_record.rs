//! What a capture says of a compile, in any framework: one file at its start and one at its end.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde::Deserialize;
use whymiss_model::{
    Array, Artefact, Artefacts, Compile, Function, Leaf, LibraryCall, Located, Manner, Owner,
    Plain, Signature, Value, interned,
};
use whymiss_report::{ChangeKind, CompileResult, Phases};

use crate::format::JsonFormat;
use crate::json;

pub const START: JsonFormat = JsonFormat {
    name: "start of a compile",
    known_keys: &["compile_started"],
    matches: |value| value["compile_started"].is_number(),
    read: |value| Ok(Rc::new(json::parse::<Started>(value)?)),
};

pub const END: JsonFormat = JsonFormat {
    name: "end of a compile",
    known_keys: &["compile_ended"],
    matches: |value| value["compile_ended"].is_string(),
    read: |value| Ok(Rc::new(json::parse::<Ended>(value)?)),
};

#[derive(Deserialize)]
struct Started {
    framework: String,
    compile_started: f64,
    function: Rc<str>,
    defined_at: Option<Rc<str>>,
    form: Option<Rc<str>>,
    library: Option<Rc<str>>,
    #[serde(default)]
    is_operation: bool,
    called_at: Option<Rc<str>>,
    through: Option<[Rc<str>; 2]>,
    rank: Option<u32>,
    process: u32,
    #[serde(default)]
    era: u32,
    #[serde(default)]
    is_remembered: bool,
    #[serde(default)]
    manner: Manner,
    is_made_again: Option<bool>,
    phases: Phases,
    leaves: Option<Vec<StoredLeaf>>,
}

#[derive(Deserialize)]
struct Ended {
    compile_ended: CompileResult,
    phases: Phases,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredLeaf {
    path: Rc<str>,
    depth: u8,
    tier: u8,
    /// An array has none.
    kind: Option<ChangeKind>,
    shown: Rc<str>,
    digest: Option<Rc<str>>,
    traits: Rc<[Rc<str>]>,
    is_weak: bool,
    placement: Option<Rc<str>>,
}

/// Those of one framework, in the order of their files. Each is located at its start, and one with no end is unfinished.
pub fn compiles(artefacts: &Artefacts, framework: &str) -> Vec<(Rc<str>, Compile)> {
    let start_of = |end: Located<Ended>| (end.path.replace(".end.json", ".json"), end);
    let ends: HashMap<_, _> = artefacts.of().map(start_of).collect();
    let (mut leaves, mut functions) = (HashSet::new(), HashSet::new());
    let mut shared = |leaf: &StoredLeaf| interned(&mut leaves, Rc::new(leaf.to_leaf()));
    let compile = |it: Located<Started>| {
        let function = Function {
            name: it.function.clone(),
            defined_at: it.defined_at.clone(),
            form: it.form.clone(),
            owner: match it.is_operation {
                true => Owner::Framework,
                false => it.library.clone().map_or(Owner::User, Owner::Library),
            },
            part: None,
        };
        let signature = it.leaves.as_ref().map(|all| Signature {
            leaves: all.iter().map(&mut shared).collect(),
            ..Signature::default()
        });
        let (end, through) = (ends.get(&*it.path), it.through.clone());
        let compile = Compile {
            function: interned(&mut functions, Rc::new(function)),
            rank: it.rank,
            process: it.process,
            era: it.era,
            is_remembered: it.is_remembered,
            called_at: it.called_at.clone(),
            through: through.map(|[package, call]| Rc::new(LibraryCall { package, call })),
            start: Some(it.compile_started),
            phases: [it.phases].into_iter().chain(end.map(|it| it.phases)).sum(),
            result: end.map_or(CompileResult::Unfinished, |it| it.compile_ended),
            manner: it.manner,
            signature: signature.map(Rc::new),
            is_made_again: it.is_made_again,
            ..Compile::default()
        };
        (it.path, compile)
    };
    let is_wanted = |it: &Located<Started>| it.framework == framework;
    artefacts.of().filter(is_wanted).map(compile).collect()
}

impl StoredLeaf {
    fn to_leaf(&self) -> Leaf {
        let value = match self.kind {
            Some(kind) => Value::Plain(Plain {
                kind,
                shown: self.shown.clone(),
                digest: self.digest.clone(),
                traits: self.traits.clone(),
            }),
            None => Value::Array(Array {
                is_weak: self.is_weak,
                placement: self.placement.clone(),
                ..Array::parse(&self.shown)
            }),
        };
        Leaf {
            depth: self.depth,
            tier: self.tier,
            ..Leaf::new(self.path.clone(), value)
        }
    }
}

impl Artefact for Started {
    fn description(&self) -> String {
        START.name.into()
    }
}

impl Artefact for Ended {
    fn description(&self) -> String {
        END.name.into()
    }
}
