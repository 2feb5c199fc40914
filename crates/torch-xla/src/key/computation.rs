//! User computations: `HloModuleProto`s that are hashed into a node of the graph.

use std::collections::HashSet;

use whymiss_model::Located;
use whymiss_report::Entry;
use whymiss_xla_proto::{HloModule, Rewrite};

use crate::prelude::*;
use crate::read::proto::{PROTO_ENTRY, Proto};
use crate::read::{config::Config, stack::MAX_NAME_LENGTH};

const ENTRY: &str = "user computation";

/// A proto as one release hashes it.
pub struct Computation {
    pub file: String,
    /// The name that it was loaded under, which is not the module's own.
    pub name: Option<String>,
    proto: Rc<Proto>,
    pub rewrite: Rewrite,
    /// The digest and the size of the serialized module, unless the order of its maps is random.
    pub serialized: Option<(u128, usize)>,
    /// Of the name and the module, which seeds its node.
    pub digest: Option<u128>,
    pub source: Source,
}

#[derive(Clone)]
pub struct Use {
    pub computation: Rc<Computation>,
    /// Whether its hash gives one of the graph's printed roots.
    is_confirmed: bool,
}

impl Computation {
    pub fn new(proto: &Located<Proto>, config: &Config, context: &Context) -> Self {
        let names = config.computations.as_ref();
        let name = names.and_then(|it| it.get(proto.file_name()));
        let rewrite = context.rules().rewrite;
        let is_fixed = rewrite.sort_maps || !proto.0.has_unordered_map();
        let serialized = is_fixed.then(|| proto.0.reserialized(&rewrite));
        let serialized = serialized.map(|bytes| (mixer::data(&bytes), bytes.len()));
        let digest = |(name, (module, _))| mixer::arguments(&[mixer::data(name), module]);
        Self {
            file: proto.file_name().to_owned(),
            name: name.map(|it| words::shorten(it, MAX_NAME_LENGTH)),
            proto: proto.artefact.clone(),
            rewrite,
            serialized,
            digest: name.zip(serialized).map(digest),
            source: context.source(),
        }
    }

    pub fn used(self: &Rc<Self>, is_confirmed: bool) -> Use {
        Use {
            computation: self.clone(),
            is_confirmed,
        }
    }

    pub fn module(&self) -> &HloModule {
        &self.proto.0
    }

    pub fn entry_name(&self) -> String {
        format!("{ENTRY} {}", self.file)
    }

    /// The hash that seeds its node. Without its name, only the proto's part is known.
    pub fn entry(&self) -> Entry {
        let instructions = words::count(self.module().instruction_count(), "instruction");
        let (module, size) = self.serialized.unzip();
        let (name, digest, summary) = match &self.name {
            Some(name) => (ENTRY, self.digest, format!("{name}: {instructions}")),
            None => (PROTO_ENTRY, module, instructions),
        };
        let unordered = "Up to 2.5, its maps are hashed in an order that varies with each load.";
        let unnamed = "Its name is hashed with it; config.json gives that.";
        let note = if module.is_none() { unordered } else { unnamed };
        Entry {
            summary: Some(summary),
            note: self.digest.is_none().then(|| note.into()),
            hashed_size: size.map(|it| it as u64),
            ..entry::node(name, digest.map(|it| (it, self.source)), None)
        }
    }
}

impl Use {
    pub fn entry(&self) -> Entry {
        let placement = match self.is_confirmed {
            true => "It gives this graph's printed root hash.",
            false => "No printed root shows which graph uses it, so it may belong to another.",
        };
        let mut entry = self.computation.entry();
        entry.name = self.computation.entry_name();
        entry.note.get_or_insert_with(|| placement.into());
        entry
    }
}

/// The first two computations of a pair of graphs that are not hashed alike.
pub fn counterparts(pair: Pair<'_>) -> Option<[&Computation; 2]> {
    fn content(computation: &Computation) -> (&Option<String>, &[u8]) {
        (&computation.name, computation.module().bytes())
    }
    let [a, b] = pair.0.map(|it| &it.graph);
    let [old, new] = [(a, b), (b, a)].map(|(own, other)| {
        let known: HashSet<_> = other.computations().map(content).collect();
        let is_own = |it: &&Computation| !known.contains(&content(it));
        own.computations().filter(is_own).collect_vec()
    });
    let old = *old.first()?;
    let namesake = new.iter().find(|it| it.file == old.file);
    let namesake = namesake.or_else(|| new.iter().find(|it| it.name == old.name));
    Some([old, namesake.or(new.first())?])
}
