//! Makes the lookups of a compile, each with its tree from the hashed bytes or else from the trace.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_ingest::manifest::Captures;
use whymiss_model::{
    Artefacts, Budget, Compile, Inspected, LOOKUP_SIZE, Located, Program, Run, RunKind,
};
use whymiss_report::{Flag, Lookup, Outcome, Source, Verification};

use super::attempts::Attempt;
use crate::about::TORCH_COMPILE;
use crate::causes::caches;
use crate::key::component::{
    self, AUTOGRAD_CONFIG, COMMS_CONFIG, Component, Components, GRAPH, INDUCTOR_CONFIG, INPUTS,
};
use crate::key::hashed::{Hashed, Known};
use crate::key::variables::Table;
use crate::key::{Cache, flags};
use crate::read::{Looked, Process};

/// About what a flag or a component takes in memory.
const PART_SIZE: usize = 400;

/// One key, as far as it is known.
#[derive(Clone)]
pub struct Key {
    pub cache: Cache,
    pub key: Option<String>,
    pub components: Components,
    pub hashed: Option<Rc<Hashed>>,
    /// `None` for bytes alone.
    pub looked: Option<Rc<Looked>>,
}

/// A lookup, with the other lookups of its compile.
#[derive(Clone)]
pub struct TorchLookup {
    pub keys: Rc<[Key]>,
    pub place: usize,
    pub attempt: Rc<Attempt>,
    pub function: Rc<str>,
    pub release: Option<Rc<str>>,
    pub rank: Option<u32>,
}

pub struct Inspector {
    files: Vec<Located<Hashed>>,
    by_key: HashMap<String, Rc<Hashed>>,
    used: HashSet<String>,
    components: Known,
    /// By the addresses of the configs.
    flags: HashMap<[Option<*const Component>; 3], Rc<Vec<Flag>>>,
}

impl Inspector {
    pub fn new(artefacts: &Artefacts) -> Self {
        let files = Vec::from_iter(artefacts.of::<Hashed>());
        let by_key = files
            .iter()
            .map(|it| (it.key.clone(), it.artefact.clone()))
            .collect();
        let captures = Captures::among(artefacts);
        let files = files
            .into_iter()
            .filter(|it| captures.around(it.folder()).is_none())
            .collect();
        Self {
            files,
            by_key,
            used: HashSet::new(),
            components: Known::new(),
            flags: HashMap::new(),
        }
    }

    pub fn lookups(
        &mut self,
        attempt: Rc<Attempt>,
        compile: &Compile,
        process: &Process,
        mut admits: impl FnMut(usize) -> bool,
    ) -> Vec<Inspected> {
        let before = self.size();
        let made = attempt.lookups.iter().filter(|it| !it.state.is_bypass());
        let keys: Rc<[Key]> = made.map(|it| self.key(it)).collect();
        let lookup = |place| TorchLookup {
            keys: keys.clone(),
            place,
            attempt: attempt.clone(),
            function: compile.function.name.clone(),
            release: process.release.clone(),
            rank: process.rank,
        };
        let mut lookups = Vec::from_iter((0..keys.len()).map(|it| self.inspect(lookup(it))));
        let entries: usize = keys.iter().map(|it| it.components.len()).sum();
        if !admits(self.size() - before + entries * PART_SIZE) {
            lookups.clear();
        }
        lookups
    }

    /// Bytes that no trace speaks of are a lookup each.
    pub fn runs_of_unused_bytes(mut self, budget: &mut Budget) -> Vec<Run> {
        let mut runs = Vec::new();
        for file in std::mem::take(&mut self.files) {
            if self.used.contains(&file.key) {
                continue;
            }
            let (before, components) = (self.size(), file.components(&mut self.components));
            let key = Key {
                cache: file.cache,
                key: Some(file.key.clone()),
                components,
                hashed: Some(file.artefact.clone()),
                looked: None,
            };
            let lookup = self.inspect(TorchLookup {
                keys: [key].into(),
                place: 0,
                attempt: Rc::default(),
                function: "the graph".into(),
                release: None,
                rank: None,
            });
            if !budget.admits(LOOKUP_SIZE + self.size() - before, &file.path) {
                break;
            }
            runs.push(Run::new(&file.path, RunKind::Launch, vec![lookup]));
        }
        runs
    }

    fn size(&self) -> usize {
        (self.components.len() + self.flags.len() * 700) * PART_SIZE
    }

    fn key(&mut self, looked: &Rc<Looked>) -> Key {
        let key = looked.state.key.clone();
        let hashed = key.as_ref().and_then(|it| self.by_key.get(it)).cloned();
        self.used.extend(key.clone().filter(|_| hashed.is_some()));
        let components = hashed.as_ref().map_or_else(
            || looked.components.clone(),
            |it| it.components(&mut self.components),
        );
        Key {
            cache: looked.cache,
            key,
            components,
            hashed,
            looked: Some(looked.clone()),
        }
    }

    fn inspect(&mut self, lookup: TorchLookup) -> Inspected {
        let configs = [INDUCTOR_CONFIG, COMMS_CONFIG, AUTOGRAD_CONFIG]
            .map(|it| lookup.own().find(it).map(Rc::as_ptr));
        let flags = self
            .flags
            .entry(configs)
            .or_insert_with(|| lookup.flags())
            .clone();
        let findings = caches::of_lookup(&lookup);
        Inspected {
            findings,
            ..lookup.inspected(flags)
        }
    }
}

impl Key {
    pub fn find(&self, name: &str) -> Option<&Rc<Component>> {
        component::find(&self.components, name)
    }

    pub fn is_backward(&self) -> bool {
        self.find("fx_kwargs[is_backward]")
            .is_some_and(|it| it.text == "True")
    }

    pub fn is_miss(&self) -> bool {
        self.looked.as_ref().is_some_and(|it| !it.state.is_hit())
    }
}

impl TorchLookup {
    pub fn own(&self) -> &Key {
        &self.keys[self.place]
    }

    pub fn table(&self) -> Table {
        Table::of(self.release.as_deref())
    }

    pub fn flags(&self) -> Rc<Vec<Flag>> {
        Rc::new(flags::explain(&self.own().components, self.table()))
    }

    /// AOTAutograd stores its entry only once the backward graph is compiled.
    pub fn awaits_backward(&self) -> bool {
        let has_compiled =
            self.attempt.backward_seconds.is_some() || self.keys.iter().any(Key::is_backward);
        self.own().cache == Cache::Autograd
            && self.own().is_miss()
            && self.attempt.has_backward
            && !has_compiled
    }

    pub fn inspected(self, flags: Rc<Vec<Flag>>) -> Inspected {
        let own = self.own();
        let layer = match own.cache {
            Cache::Autograd => "AOTAutograd",
            Cache::FxGraph if own.is_backward() => "Inductor, backward",
            Cache::FxGraph => "Inductor",
        };
        let (key_source, verification) = match (&own.hashed, &own.looked) {
            (Some(_), looked) => (
                Source::Captured,
                looked.as_ref().map(|_| Verification::Verified),
            ),
            (None, _) if own.key.is_some() => (Source::Logged, None),
            _ => (Source::Unknown, None),
        };
        let lookup = Lookup {
            release: self.release.as_deref().map(Into::into),
            rank: self.rank,
            module: Some(format!("{} ({layer})", self.function)),
            key: own.key.clone(),
            key_source,
            verification,
            outcome: match &own.looked {
                None => Outcome::Unknown,
                Some(_) if self.awaits_backward() => Outcome::NotWritten,
                Some(_) if own.is_miss() => Outcome::Miss,
                Some(_) => Outcome::Hit,
            },
            entries: own.components.iter().map(|it| it.to_entry()).collect(),
            flags,
            ..Lookup::default()
        };
        // An AOTAutograd key with no components is known by the forward graph that it led to.
        let described = [own]
            .into_iter()
            .chain(&*self.keys)
            .find(|it| !it.components.is_empty());
        let inputs = described.and_then(|it| it.find(INPUTS));
        let program = Program {
            cache: layer,
            outline: described
                .and_then(|it| it.find(GRAPH))
                .map(|it| Program::outline_of([&it.digest])),
            signature: inputs
                .map(|it| Program::outline_of(it.children.iter().map(|it| &it.digest))),
            ..Program::default()
        };
        Inspected {
            program,
            ..Inspected::new(&TORCH_COMPILE, lookup, self)
        }
    }
}
