//! Makes the lookups of a compile, each with its tree from the hashed bytes or else from the trace.

use whymiss_ingest::manifest::Captures;
use whymiss_model::{LOOKUP_SIZE, Located, RunKind};
use whymiss_report::{Flag, Lookup, Verification};

use crate::about::TORCH_COMPILE;
use crate::causes::caches::{backward_never_run, stored_guard_failed};
use crate::key::flags;
use crate::key::hashed::{Hashed, Known};
use crate::key::variables::Table;
use crate::prelude::*;

/// About what a flag or a component takes in memory.
const PART_SIZE: usize = 400;

/// A lookup, with the other lookups of its compile.
#[derive(Clone, Default)]
pub struct TorchLookup {
    pub keys: Rc<[Key]>,
    pub place: usize,
    pub attempt: Rc<Attempt>,
    pub function: Rc<str>,
    pub rank: Option<u32>,
}

#[derive(Default)]
pub struct Inspector {
    /// Those outside captures.
    files: Vec<Located<Hashed>>,
    by_key: HashMap<String, Rc<Hashed>>,
    used: HashSet<String>,
    components: Known,
    /// By the addresses of the configs.
    flags: HashMap<[Option<*const Component>; 3], Rc<Vec<Flag>>>,
}

impl Inspector {
    pub fn new(artefacts: &Artefacts) -> Self {
        let (mut new, captures) = (Self::default(), Captures::among(artefacts));
        for file in artefacts.of::<Hashed>() {
            new.by_key.insert(file.key.clone(), file.artefact.clone());
            if captures.around(file.folder()).is_none() {
                new.files.push(file);
            }
        }
        new
    }

    /// With about how many more bytes they take.
    pub fn lookups(&mut self, attempt: &Rc<Attempt>, compile: &Compile) -> (Vec<Inspected>, usize) {
        let before = self.size();
        let made = attempt.lookups.iter().filter(|it| !it.is_bypass());
        let keys: Rc<[Key]> = made.map(|it| self.with_bytes(Key::clone(it))).collect();
        let lookup = |place| TorchLookup {
            keys: keys.clone(),
            place,
            attempt: attempt.clone(),
            function: compile.function.name.clone(),
            rank: compile.rank,
        };
        let lookups = (0..keys.len()).map(|it| self.inspect(lookup(it))).collect();
        let entries: usize = keys.iter().map(|it| it.components.len()).sum();
        (lookups, self.size() - before + entries * PART_SIZE)
    }

    /// Bytes that no trace speaks of are a lookup each.
    pub fn runs_of_unused_bytes(mut self, budget: &mut Budget) -> Vec<Run> {
        let mut files = std::mem::take(&mut self.files);
        files.retain(|it| !self.used.contains(&it.key));
        let runs = files.into_iter().map_while(|file| {
            let before = self.size();
            let key = Key::default().with_bytes(file.artefact, &mut self.components);
            let lookup = self.inspect(TorchLookup {
                keys: [key].into(),
                function: "the graph".into(),
                ..TorchLookup::default()
            });
            let is_admitted = budget.admits(LOOKUP_SIZE + self.size() - before, &file.path);
            is_admitted.then(|| Run::new(&file.path, RunKind::Launch, vec![lookup]))
        });
        runs.collect()
    }

    fn size(&self) -> usize {
        (self.components.len() + self.flags.len() * 700) * PART_SIZE
    }

    fn with_bytes(&mut self, logged: Key) -> Key {
        let Some(hashed) = logged.key.as_ref().and_then(|it| self.by_key.get(it)) else {
            return logged;
        };
        self.used.insert(hashed.key.clone());
        logged.with_bytes(hashed.clone(), &mut self.components)
    }

    fn inspect(&mut self, lookup: TorchLookup) -> Inspected {
        let configs = flags::CONFIGS.map(|it| lookup.own().find(it).map(Rc::as_ptr));
        let flags = self.flags.entry(configs).or_insert_with(|| lookup.flags());
        let mut findings = Vec::from_iter(backward_never_run::detect(&lookup));
        findings.extend(stored_guard_failed::detect(&lookup));
        let mut inspected = lookup.inspected(flags.clone());
        inspected.findings = findings;
        inspected
    }
}

impl TorchLookup {
    pub fn own(&self) -> &Key {
        &self.keys[self.place]
    }

    pub fn table(&self) -> Table {
        Table::of(self.attempt.release.as_deref())
    }

    pub fn flags(&self) -> Rc<Vec<Flag>> {
        Rc::new(flags::explain(self.own(), self.table()))
    }

    /// AOTAutograd stores its entry only once the backward graph is compiled.
    pub fn awaits_backward(&self) -> bool {
        let (own, attempt) = (self.own(), &self.attempt);
        let has_run = attempt.backward_seconds.is_some() || self.keys.iter().any(Key::is_backward);
        own.cache == Cache::Autograd && own.is_miss() && attempt.has_backward && !has_run
    }

    pub fn inspected(self, flags: Rc<Vec<Flag>>) -> Inspected {
        let own = self.own();
        let layer = match own.cache {
            Cache::Autograd => "AOTAutograd",
            Cache::FxGraph if own.is_backward() => "Inductor, backward",
            Cache::FxGraph => "Inductor",
        };
        let is_verified = own.hashed.is_some() && (own.is_hit() || own.is_miss());
        let lookup = Lookup {
            release: self.attempt.release.as_deref().map(Into::into),
            rank: self.rank,
            module: Some(format!("{} ({layer})", self.function)),
            key: own.key.clone(),
            key_source: match (&own.hashed, &own.key) {
                (Some(_), _) => Source::Captured,
                (None, Some(_)) => Source::Logged,
                (None, None) => Source::Unknown,
            },
            verification: is_verified.then_some(Verification::Verified),
            outcome: match own.is_miss() {
                true if self.awaits_backward() => Outcome::NotWritten,
                true => Outcome::Miss,
                false if own.is_hit() => Outcome::Hit,
                false => Outcome::Unknown,
            },
            entries: own.components.iter().map(|it| it.to_entry()).collect(),
            flags,
            ..Lookup::default()
        };
        // An AOTAutograd key with no components is known by the forward graph that it led to.
        let mut keys = std::iter::once(own).chain(&*self.keys);
        let described = keys.find(|it| !it.components.is_empty()).unwrap_or(own);
        let (graph, inputs) = (described.find(GRAPH), described.find(INPUTS));
        let inputs = inputs.map(|it| it.children.iter().map(|it| &it.digest));
        let program = Program {
            cache: layer,
            outline: graph.map(|it| Program::outline_of([&it.digest])),
            signature: inputs.map(Program::outline_of),
            ..Program::default()
        };
        let mut inspected = Inspected::new(&TORCH_COMPILE, lookup, self);
        inspected.program = program;
        inspected
    }
}
