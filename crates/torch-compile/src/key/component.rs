//! A key's components, as torch lists them: a list or a dict has one for each item.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use whymiss_report::Entry;

use super::{digest, frames, literal};
use crate::prelude::*;

pub const GRAPH: &str = "gm";
pub const INPUTS: &str = "example_inputs";
pub const INDUCTOR_CONFIG: &str = "inductor_config";
pub const AUTOGRAD_CONFIG: &str = "autograd_config";

const SUMMARY_LENGTH: usize = 80;
/// Python's default, and that of 3.14.
const PROTOCOLS: [u8; 2] = [4, 5];

/// Lookups share the components that they have in common.
pub type Components = Vec<Rc<Component>>;
pub type Values = Vec<(String, String)>;

#[derive(Clone, Default)]
pub struct Component {
    /// Such as `inductor_config`, or `inductor_config[epilogue_fusion]`.
    pub name: String,
    /// A trace has none for a list or a dict.
    pub digest: Option<String>,
    pub source: Source,
    pub text: String,
    pub children: Components,
    /// What it holds that has no digest of its own: a graph's constants, or functorch's flags.
    pub parts: Values,
    /// Its own pickle.
    pub bytes: Option<Rc<Vec<u8>>>,
    pub entries: OnceCell<Rc<Vec<Entry>>>,
}

impl Component {
    /// `epilogue_fusion` for `inductor_config[epilogue_fusion]`.
    pub fn own_name(&self) -> &str {
        let item = self.name.split_once('[');
        item.map_or(&self.name, |it| it.1.trim_end_matches(']'))
    }

    /// The name of the list or the dict that it is an item of.
    pub fn parent(&self) -> Option<&str> {
        Some(self.name.split_once('[')?.0).filter(|it| !it.is_empty())
    }

    /// The names and texts of its items and its parts.
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        let items = self.children.iter().map(|it| (it.own_name(), &*it.text));
        items.chain(self.parts.iter().map(|(name, text)| (&**name, &**text)))
    }

    /// The lines of a graph's code, without what only frees memory. Any other component has none.
    pub fn statements(&self) -> impl Iterator<Item = &str> {
        let code = if self.name == GRAPH { &*self.text } else { "" };
        let lines = code.lines().map(str::trim);
        let lines = lines.skip_while(|it| !it.starts_with("def "));
        let lines = lines.filter(|it| !it.is_empty() && !it.starts_with('#'));
        lines.filter_map(|it| it.split(";  ").next())
    }

    pub fn with_children(&self, change: impl Fn(&Rc<Self>) -> Rc<Self>) -> Self {
        Self {
            children: self.children.iter().map(change).collect(),
            entries: OnceCell::new(),
            ..self.clone()
        }
    }

    pub fn to_entry(&self) -> Entry {
        let children = || Rc::new(self.children.iter().map(|it| it.to_entry()).collect());
        let summary = match self.children.len() {
            _ if self.name == GRAPH => words::count(self.statements().count(), "line"),
            _ if self.name == AUTOGRAD_CONFIG => "functorch's flags".into(),
            0 => words::shorten(&self.text.replace(char::is_control, " "), SUMMARY_LENGTH),
            count => words::count(count, "item"),
        };
        let note = "The pickle has a memo, so torch may print another digest.";
        Entry {
            name: self.name.clone(),
            digest: self.digest.clone(),
            source: self.source,
            summary: Some(summary),
            note: (self.source == Source::Assumed).then(|| note.into()),
            hashed_size: self.bytes.as_ref().map(|it| it.len() as u64),
            children: self.entries.get_or_init(children).clone(),
            ..Entry::default()
        }
    }
}

/// Reads the lines that a trace has for a key, each distinct one once.
#[derive(Default)]
pub struct LoggedComponents {
    lines: FxHashMap<String, Rc<Component>>,
    groups: FxHashMap<Vec<*const Component>, Rc<Component>>,
    /// About how many bytes it has kept.
    pub size: usize,
}

impl LoggedComponents {
    /// Each line is `[DIGEST] NAME: TEXT`.
    pub fn read(&mut self, lines: &[impl AsRef<str>]) -> Components {
        let flat = Vec::from_iter(lines.iter().filter_map(|it| self.line(it.as_ref())));
        let groups = flat.chunk_by(|a, b| a.parent().is_some() && a.parent() == b.parent());
        groups.map(|it| self.group(it)).collect()
    }

    fn group(&mut self, items: &[Rc<Component>]) -> Rc<Component> {
        let Some(name) = items[0].parent() else {
            return items[0].clone();
        };
        let known = self.groups.entry(items.iter().map(Rc::as_ptr).collect());
        Rc::clone(known.or_insert_with(|| {
            self.size += items.len() * size_of::<Entry>();
            Rc::new(Component {
                name: name.into(),
                source: Source::Logged,
                children: items.to_vec(),
                ..Component::default()
            })
        }))
    }

    fn line(&mut self, line: &str) -> Option<Rc<Component>> {
        if let Some(known) = self.lines.get(line) {
            return Some(known.clone());
        }
        let (logged, rest) = line.strip_prefix('[')?.split_once("] ")?;
        let (name, text) = rest.split_once(": ")?;
        // `1` and `"1"` print alike, so each reading is tried.
        let readings = [literal::opcodes(text), Some(literal::string(text))];
        let ways = readings.iter().flatten().cartesian_product(PROTOCOLS);
        let mut pickles = ways.flat_map(|(ops, protocol)| frames::whole(protocol, ops));
        let bytes = pickles.find(|it| digest(it) == logged).map(Rc::new);
        let source = bytes.as_ref().map(|_| Source::Recomputed);
        let component = Rc::new(Component {
            name: name.into(),
            digest: Some(logged.into()),
            source: source.unwrap_or(Source::Logged),
            text: text.into(),
            bytes,
            ..Component::default()
        });
        self.size += 3 * line.len() + size_of::<Component>();
        self.lines.insert(line.into(), component.clone());
        Some(component)
    }
}
