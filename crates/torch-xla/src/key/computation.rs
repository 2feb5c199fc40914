//! User computations: `HloModuleProto`s that are hashed into a node of the graph.

use std::collections::HashSet;

use whymiss_model::Located;
use whymiss_report::Entry;
use whymiss_xla_proto::{HloModule, Rewrite};

use crate::prelude::*;
use crate::read::proto::{PROTO_ENTRY, Proto};
use crate::read::stack::MAX_NAME_LENGTH;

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
    pub fn new(proto: &Located<Proto>, name: Option<&String>, context: &Context) -> Self {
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
        let note = match (module, &self.name) {
            (None, _) => {
                Some("Up to 2.5, its maps are hashed in an order that varies with each load.")
            }
            (_, None) => Some("Its name is hashed with it; config.json gives that."),
            _ => None,
        };
        Entry {
            summary: Some(summary),
            note: note.map(str::to_owned),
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
    let side = |at: usize| {
        pair.0[at]
            .graph
            .computations
            .iter()
            .map(|it| &*it.computation)
    };
    let only_in = |own, other| {
        let known: HashSet<_> = side(other).map(content).collect();
        side(own).filter(move |it| !known.contains(&content(it)))
    };
    let old = only_in(0, 1).next()?;
    let distance = |it: &&Computation| {
        (
            it.file != old.file,
            it.file != old.file && it.name != old.name,
        )
    };
    Some([old, only_in(1, 0).min_by_key(distance)?])
}
