//! The bytes that torch hashed for one key, and the components that they hold.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_ingest::BinaryFormat;
use whymiss_model::Artefact;
use whymiss_report::Source;

use super::component::{AUTOGRAD_CONFIG, Component, Components, GRAPH, Values};
use super::pickle::{Kind, NodeId, Pickle, op};
use super::{Cache, digest};

pub const FORMAT: BinaryFormat = BinaryFormat {
    name: "hashed bytes of a torch.compile key",
    matches: |file| cache_of(file.head).is_some(),
    read: |bytes, _| Ok(Rc::new(Hashed::new(bytes.clone())?)),
};

/// The name of the class lies this early.
const HEAD_LENGTH: usize = 128;

pub struct Hashed {
    pub cache: Cache,
    pub key: String,
    bytes: Rc<Vec<u8>>,
}

/// The components that were read before, by name and digest.
pub type Known = HashMap<(String, String), Rc<Component>>;

impl Hashed {
    pub fn new(bytes: Rc<Vec<u8>>) -> Result<Self, String> {
        let damaged =
            |why: &str| format!("these are the hashed bytes of a torch.compile key, but {why}");
        let pickle = Pickle::parse(&bytes).map_err(|it| damaged(&it))?;
        let cache = cache_of(&bytes).filter(|_| pickle.state(pickle.root).is_some());
        let cache = cache.ok_or_else(|| damaged("they hold no components"))?;
        if pickle.alone(pickle.root) != *bytes {
            return Err(damaged("their frames are not as Python writes them"));
        }
        Ok(Self {
            cache,
            key: cache.key(&bytes),
            bytes,
        })
    }

    /// The pickle, and the dict of its components.
    pub fn open(&self) -> (Pickle, NodeId) {
        let pickle = Pickle::parse(&self.bytes).expect("`new` has parsed the same bytes");
        let state = pickle.state(pickle.root).expect("`new` has found it");
        (pickle, state)
    }

    /// An empty list or dict is left out, as torch leaves it out.
    pub fn components(&self, known: &mut Known) -> Components {
        let (pickle, state) = self.open();
        let listed = pickle
            .pairs(state)
            .filter(|it| items(&pickle, it.1).is_none_or(|it| !it.is_empty()));
        listed
            .map(|(name, value)| component(&pickle, pickle.text(name), value, known))
            .collect()
    }
}

impl Artefact for Hashed {
    fn description(&self) -> String {
        format!("hashed bytes of an {} key", self.cache.name())
    }
}

fn cache_of(bytes: &[u8]) -> Option<Cache> {
    let head = bytes.strip_prefix(&[op::PROTO])?;
    let has = |class: &str| {
        memchr::memmem::find(&head[..head.len().min(HEAD_LENGTH)], class.as_bytes()).is_some()
    };
    let classes = [
        ("FxGraphHashDetails", Cache::FxGraph),
        ("AOTAutogradCacheDetails", Cache::Autograd),
    ];
    classes.into_iter().find(|it| has(it.0)).map(|it| it.1)
}

/// Of a list or a dict.
fn items(pickle: &Pickle, id: NodeId) -> Option<Vec<(String, NodeId)>> {
    match pickle[id].kind {
        Kind::List => Some(
            (0..)
                .map(|it: usize| it.to_string())
                .zip(pickle[id].items.iter().copied())
                .collect(),
        ),
        Kind::Dict => Some(
            pickle
                .pairs(id)
                .map(|(key, value)| (pickle.text(key), value))
                .collect(),
        ),
        _ => None,
    }
}

fn component(pickle: &Pickle, name: String, id: NodeId, known: &mut Known) -> Rc<Component> {
    let bytes = pickle.alone(id);
    let identity = (name, digest(&bytes));
    if let Some(known) = known.get(&identity) {
        return known.clone();
    }
    let name = &identity.0;
    let (text, parts) = match &**name {
        GRAPH => graph(pickle, id),
        AUTOGRAD_CONFIG => Pickle::parse(pickle.content(id))
            .ok()
            .map(|it| (String::new(), values(&it, it.root))),
        _ => None,
    }
    .unwrap_or_else(|| (pickle.text(id), Vec::new()));
    let children = items(pickle, id)
        .filter(|_| !name.contains('['))
        .unwrap_or_default();
    let component = Rc::new(Component {
        name: name.clone(),
        digest: Some(identity.1.clone()),
        source: if pickle.has_memo {
            Source::Assumed
        } else {
            Source::Captured
        },
        text,
        parts,
        children: children
            .into_iter()
            .map(|(key, id)| component(pickle, format!("{name}[{key}]"), id, known))
            .collect(),
        bytes: Some(Rc::new(bytes)),
        ..Component::default()
    });
    known.insert(identity, component.clone());
    component
}

/// Its code, and its constant tensors.
fn graph(pickle: &Pickle, id: NodeId) -> Option<(String, Values)> {
    let attributes = *pickle[*pickle[id].items.get(1)?].items.first()?;
    let constants = pickle
        .get(attributes, "_buffers")
        .into_iter()
        .flat_map(|it| pickle.pairs(it));
    let constant = |(name, tensor): (NodeId, NodeId)| {
        let stand_in = *pickle[*pickle[tensor].items.get(1)?].items.first()?;
        Some((
            pickle.text(name),
            pickle.repr(pickle.get(pickle.state(stand_in)?, "values")?),
        ))
    };
    Some((
        pickle.text(pickle.get(attributes, "_code")?),
        constants.filter_map(constant).collect(),
    ))
}

fn values(pickle: &Pickle, dict: NodeId) -> Values {
    pickle
        .pairs(dict)
        .map(|(name, value)| (pickle.text(name), pickle.text(value)))
        .collect()
}
