//! The bytes that torch hashed for one key, and the components that they hold.

use whymiss_ingest::BinaryFormat;
use whymiss_model::Artefact;

use super::component::{Components, Values};
use super::digest;
use super::pickle::Kind::{Dict, List};
use super::pickle::{Node, NodeId, Pickle, op};
use crate::prelude::*;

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
        let letter = if cache == Cache::Autograd { 'a' } else { 'f' };
        let key = format!("{letter}{}", digest(&bytes));
        Ok(Self { cache, key, bytes })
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
        let is_empty = |it: &Node| it.items.is_empty() && matches!(it.kind, List | Dict);
        let listed = pickle.pairs(state).filter(|it| !is_empty(&pickle[it.1]));
        Vec::from_iter(listed.map(|(name, id)| component(&pickle, pickle.text(name), id, known)))
    }
}

impl Artefact for Hashed {
    fn description(&self) -> String {
        match self.cache {
            Cache::Autograd => "hashed bytes of an AOTAutograd key".into(),
            Cache::FxGraph => "hashed bytes of an FxGraphCache key".into(),
        }
    }
}

fn cache_of(bytes: &[u8]) -> Option<Cache> {
    let head = bytes.strip_prefix(&[op::PROTO])?;
    let find = |class| memchr::memmem::find(&head[..head.len().min(HEAD_LENGTH)], class);
    let inductor = find(b"FxGraphHashDetails").map(|_| Cache::FxGraph);
    inductor.or(find(b"AOTAutogradCacheDetails").map(|_| Cache::Autograd))
}

/// Of a list or a dict.
fn items(pickle: &Pickle, id: NodeId) -> Vec<(String, NodeId)> {
    let numbered = pickle[id].items.iter().enumerate();
    match pickle[id].kind {
        List => numbered.map(|(at, &it)| (at.to_string(), it)).collect(),
        _ => Vec::from_iter(pickle.pairs(id).map(|(key, it)| (pickle.text(key), it))),
    }
}

fn component(pickle: &Pickle, name: String, id: NodeId, known: &mut Known) -> Rc<Component> {
    let bytes = pickle.alone(id);
    let identity = (name, digest(&bytes));
    if let Some(known) = known.get(&identity) {
        return known.clone();
    }
    let (name, digest) = identity.clone();
    let decoded = match &*name {
        GRAPH => graph(pickle, id),
        AUTOGRAD_CONFIG => flags(pickle.content(id)).map(|it| (String::new(), it)),
        _ => None,
    };
    let (text, parts) = decoded.unwrap_or_else(|| (pickle.text(id), Vec::new()));
    let items = (!name.contains('[')).then(|| items(pickle, id));
    let child = |(key, id)| component(pickle, format!("{name}[{key}]"), id, known);
    let source = pickle.has_memo.then_some(Source::Assumed);
    let component = Rc::new(Component {
        children: items.into_iter().flatten().map(child).collect(),
        name,
        digest: Some(digest),
        source: source.unwrap_or(Source::Captured),
        text,
        parts,
        bytes: Some(Rc::new(bytes)),
        ..Component::default()
    });
    known.insert(identity, component.clone());
    component
}

/// Its code, and its constant tensors.
fn graph(pickle: &Pickle, id: NodeId) -> Option<(String, Values)> {
    let argument = |of: NodeId| pickle[*pickle[of].items.get(1)?].items.first().copied();
    let attributes = argument(id)?;
    let constant = |(name, tensor)| {
        let values = pickle.get(pickle.state(argument(tensor)?)?, "values")?;
        Some((pickle.text(name), pickle.repr(values)))
    };
    let buffers = pickle.get(attributes, "_buffers").into_iter();
    let constants = buffers.flat_map(|it| pickle.pairs(it)).filter_map(constant);
    let code = pickle.text(pickle.get(attributes, "_code")?);
    Some((code, constants.collect()))
}

/// functorch's are a pickle within the pickle.
fn flags(bytes: &[u8]) -> Option<Values> {
    let pickle = Pickle::parse(bytes).ok()?;
    let flag = |(name, value)| (pickle.text(name), pickle.text(value));
    Some(pickle.pairs(pickle.root).map(flag).collect())
}
