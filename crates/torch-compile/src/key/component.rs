//! A key's components, as torch lists them: a list or a dict has one for each item.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whymiss_model::words;
use whymiss_report::{Entry, Source};

use super::{digest, frames, literal};

pub const GRAPH: &str = "gm";
pub const INPUTS: &str = "example_inputs";
pub const INDUCTOR_CONFIG: &str = "inductor_config";
pub const COMMS_CONFIG: &str = "inductor_config_comms";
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
        self.name
            .split_once('[')
            .map_or(&self.name, |it| it.1.trim_end_matches(']'))
    }

    pub fn to_entry(&self) -> Entry {
        let children = || Rc::new(self.children.iter().map(|it| it.to_entry()).collect());
        let summary = match self.children.len() {
            _ if self.name == GRAPH => words::count(statements(&self.text).count(), "line"),
            _ if self.name == AUTOGRAD_CONFIG => "functorch's flags".into(),
            0 => words::shorten(&self.text.replace(char::is_control, " "), SUMMARY_LENGTH),
            count => words::count(count, "item"),
        };
        Entry {
            name: self.name.clone(),
            digest: self.digest.clone(),
            source: self.source,
            summary: Some(summary),
            note: (self.source == Source::Assumed)
                .then(|| "The pickle has a memo, so torch may print another digest.".into()),
            hashed_size: self.bytes.as_ref().map(|it| it.len() as u64),
            children: if self.children.is_empty() {
                Rc::default()
            } else {
                self.entries.get_or_init(children).clone()
            },
            ..Entry::default()
        }
    }
}

/// At either level.
pub fn find<'a>(components: &'a [Rc<Component>], name: &str) -> Option<&'a Rc<Component>> {
    let parent = components
        .iter()
        .find(|it| Some(&*it.name) == name.split('[').next())?;
    [parent]
        .into_iter()
        .chain(&parent.children)
        .find(|it| it.name == name)
}

/// The lines of a graph's code, without what only frees memory.
pub fn statements(code: &str) -> impl Iterator<Item = &str> {
    let lines = code
        .lines()
        .map(str::trim)
        .skip_while(|it| !it.starts_with("def "));
    lines
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .map(|it| it.split(";  ").next().unwrap_or(it))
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
        let parent = |it: &Component| it.name.find('[').unwrap_or(0);
        let groups =
            flat.chunk_by(|a, b| parent(a) > 0 && a.name[..parent(a)] == b.name[..parent(b)]);
        let component = |group: &[Rc<Component>]| match parent(&group[0]) {
            0 => group[0].clone(),
            length => {
                let new = || {
                    self.size += group.len() * size_of::<Entry>();
                    let (name, children) = (group[0].name[..length].into(), group.to_vec());
                    Rc::new(Component {
                        name,
                        source: Source::Logged,
                        children,
                        ..Component::default()
                    })
                };
                self.groups
                    .entry(group.iter().map(Rc::as_ptr).collect())
                    .or_insert_with(new)
                    .clone()
            }
        };
        groups.map(component).collect()
    }

    fn line(&mut self, line: &str) -> Option<Rc<Component>> {
        if let Some(known) = self.lines.get(line) {
            return Some(known.clone());
        }
        let (logged, rest) = line.strip_prefix('[')?.split_once("] ")?;
        let (name, text) = rest.split_once(": ")?;
        // `1` and `"1"` print alike, so each reading is tried.
        let readings = [literal::opcodes(text), Some(literal::string(text))];
        let mut pickles = readings
            .iter()
            .flatten()
            .flat_map(|ops| PROTOCOLS.map(|it| frames::whole(it, ops).ok()))
            .flatten();
        let bytes = pickles.find(|it| digest(it) == logged);
        let component = Rc::new(Component {
            name: name.into(),
            digest: Some(logged.into()),
            source: if bytes.is_some() {
                Source::Recomputed
            } else {
                Source::Logged
            },
            text: text.into(),
            bytes: bytes.map(Rc::new),
            ..Component::default()
        });
        self.size += 3 * line.len() + size_of::<Component>();
        self.lines.insert(line.into(), component.clone());
        Some(component)
    }
}
