//! The key that a rerun with other settings would have, if its graph stayed the same.

use std::rc::Rc;

use whymiss_report::{Control, Edit, Setting, Source};

use super::component::{self, AUTOGRAD_CONFIG, Component, Components};
use super::hashed::{Hashed, Known};
use super::pickle::{Kind, Pickle};
use super::variables::{Row, Table};
use super::{digest, flags, frames, literal};

const THREADS: &str = "cpp_runtime_thread_count";
const TAG: &str = "cache_key_tag";
const THREAD_VARIABLES: [&str; 2] = ["OMP_NUM_THREADS", "MKL_NUM_THREADS"];
const OUTSIDE_KEYS: [&str; 4] = [
    "TORCH_LOGS",
    "TORCH_TRACE",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
];
/// torch works out other components from these, or whether to use a cache at all.
const READ_FOR_THE_KEY: [&str; 8] = [
    "bundled_autograd_cache",
    "cpp.dynamic_threads",
    "cpp.threads",
    "cpp_wrapper",
    "freezing",
    "fx_wrapper",
    "selective_decompose",
    "triton.cudagraphs",
];
const PROMINENT: [&str; 5] = ["max_autotune", "epilogue_fusion", "debug", TAG, THREADS];

/// A new value for a flag, or for a component that is its own `flag`.
struct Change {
    component: &'static str,
    flag: String,
    text: String,
    opcodes: Vec<u8>,
}

pub struct Rerun {
    pub components: Components,
    /// `None` without the first run's bytes.
    pub hashed: Option<Hashed>,
    pub is_changed: bool,
}

pub fn controls(components: &[Rc<Component>], table: Table) -> Vec<Control> {
    let control = |setting: Setting, value: Option<&str>, choices: &[&str]| Control {
        prominent: PROMINENT.contains(&setting.name()),
        setting,
        value: value.map(Into::into),
        choices: choices.iter().map(|&it| it.into()).collect(),
        flags: Vec::new(),
    };
    let options = settable(components).map(|(_, name, value)| {
        let choices = Some(["True", "False"]).filter(|it| it.contains(&value));
        control(
            Setting::Option(name.into()),
            Some(value),
            choices.as_ref().map_or(&[], |it| it),
        )
    });
    let mut variables = Vec::from_iter(table.variables());
    variables.dedup_by_key(|it| it.variable);
    let variables = variables.into_iter().map(|it| {
        control(
            Setting::Variable(it.variable.into()),
            None,
            if it.is_switch() { &["0", "1"] } else { &[] },
        )
    });
    options
        .chain(variables.filter(|_| !components.is_empty()))
        .collect()
}

pub fn predict(
    components: &[Rc<Component>],
    hashed: Option<&Hashed>,
    table: Table,
    edits: &[Edit],
) -> Result<Rerun, String> {
    let mut changes = Vec::new();
    for edit in edits {
        changes.extend(changes_of(edit, components, table)?);
    }
    // The last edit of a flag is the one that holds.
    changes.reverse();
    let hashed = hashed.map(|it| edited(it, &changes)).transpose()?;
    let after = match &hashed {
        Some(hashed) => hashed.components(&mut Known::new()),
        None => components
            .iter()
            .map(|it| edited_text(it, &changes))
            .collect(),
    };
    let marked = Vec::from_iter(after.iter().map(|it| marked(it, components)));
    Ok(Rerun {
        is_changed: marked.iter().any(|it| it.source == Source::Predicted),
        components: marked,
        hashed,
    })
}

/// AOTAutograd's cache needs Inductor's.
pub fn turns_off(edit: &Edit, cache: super::Cache) -> bool {
    let is_on = edit.value.as_deref().map(|it| ["1", "True"].contains(&it));
    match edit.setting.name() {
        "TORCHINDUCTOR_FORCE_DISABLE_CACHES" | "force_disable_caches" => is_on == Some(true),
        "TORCHINDUCTOR_FX_GRAPH_CACHE" | "fx_graph_cache" => is_on == Some(false),
        "TORCHINDUCTOR_AUTOGRAD_CACHE" | "enable_autograd_cache" => {
            is_on == Some(false) && cache == super::Cache::Autograd
        }
        _ => false,
    }
}

fn settable(components: &[Rc<Component>]) -> impl Iterator<Item = (&'static str, &str, &str)> {
    let own = [TAG, THREADS]
        .into_iter()
        .filter_map(|name| Some((name, name, &*component::find(components, name)?.text)));
    own.chain(flags::hashed(components))
}

fn changes_of(
    edit: &Edit,
    components: &[Rc<Component>],
    table: Table,
) -> Result<Vec<Change>, String> {
    let (name, value) = (edit.setting.name(), edit.value.as_deref());
    let change = |component, flag: &str, text: &str| Change {
        component,
        flag: flag.into(),
        text: crate::python::unquoted(text).unwrap_or(text).into(),
        opcodes: literal::opcodes(text)
            .filter(|_| flag != TAG || text.starts_with('\''))
            .unwrap_or_else(|| literal::string(text)),
    };
    let find = |flag: &str| settable(components).find(|it| it.1 == flag);
    let changes = match &edit.setting {
        Setting::Variable(_) if THREAD_VARIABLES.contains(&name) && find(THREADS).is_some() => {
            return Err(format!(
                "{name} bears on {THREADS}, as the machine does; set that to torch.get_num_threads()"
            ));
        }
        Setting::Variable(_) => {
            let rows = Vec::from_iter(table.variables().filter(|it| it.variable == name));
            let is_torchs = ["TORCH", "TRITON", "INDUCTOR"]
                .iter()
                .any(|it| name.contains(it))
                && !OUTSIDE_KEYS.contains(&name);
            if is_torchs && rows.is_empty() {
                return Err(format!(
                    "{name} sets no config flag, and what else it does is not known"
                ));
            }
            let is_in_key = |row: &&Row| {
                row.literal(None).is_none()
                    || settable(components).any(|it| (it.0, it.1) == (row.component, row.flag))
            };
            let rows = rows.into_iter().filter(is_in_key);
            let unknown = || {
                format!(
                    "what torch makes of {name}={} is not known",
                    value.unwrap_or_default()
                )
            };
            Result::from_iter(rows.map(|it| {
                it.literal(value)
                    .map(|text| change(it.component, it.flag, &text))
                    .ok_or_else(unknown)
            }))?
        }
        Setting::Option(_) => match (find(name), value) {
            (Some((component, ..)), Some(value)) => vec![change(component, name, value)],
            (Some(_), None) => {
                return Err(format!(
                    "the default of {name} is not known; give it a value"
                ));
            }
            (None, _) => Vec::new(),
        },
        Setting::Document(_) => Vec::new(),
    };
    let reaches_further = |it: &&Change| {
        let is_new = find(&it.flag).is_none_or(|now| now.2 != it.text);
        is_new && (table.implies_others(&it.flag) || READ_FOR_THE_KEY.contains(&&*it.flag))
    };
    match changes.iter().find(reaches_further) {
        Some(it) => Err(format!(
            "{} changes other parts of the key in turn, which is not predicted",
            it.flag
        )),
        None => Ok(changes),
    }
}

fn edited(hashed: &Hashed, changes: &[Change]) -> Result<Hashed, String> {
    let (pickle, state) = hashed.open();
    let place = |it: &Change| {
        let component = pickle.get(state, it.component)?;
        if pickle[component].kind == Kind::Dict {
            pickle.get(component, &it.flag)
        } else {
            Some(component)
        }
    };
    let (inner, outer): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|it| it.component == AUTOGRAD_CONFIG);
    let mut values = Vec::from_iter(
        outer
            .into_iter()
            .filter_map(|it| Some((place(it)?, it.opcodes.clone()))),
    );
    if let Some(config) = inner.first().and_then(|it| place(it)) {
        values.push((
            config,
            literal::bytes(&edited_functorch(pickle.content(config), &inner)?),
        ));
    }
    Hashed::new(Rc::new(pickle.with_replaced(values)?))
}

/// This pickle has a memo, whose numbers a text or a container would shift.
fn edited_functorch(bytes: &[u8], changes: &[&Change]) -> Result<Vec<u8>, String> {
    let pickle = Pickle::parse(bytes)?;
    let is_scalar = |kind| {
        matches!(
            kind,
            Kind::None | Kind::Bool(_) | Kind::Int(_) | Kind::Float(_)
        )
    };
    let value = |it: &&Change| {
        let is_new_scalar =
            ["None", "True", "False"].contains(&&*it.text) || crate::python::is_number(&it.text);
        let id = pickle.get(pickle.root, &it.flag).filter(|&id| {
            is_scalar(pickle[id].kind) && is_new_scalar && it.opcodes != literal::string(&it.text)
        });
        Ok((
            id.ok_or_else(|| {
                format!(
                    "of functorch's flags only switches and numbers are predicted, and not {}",
                    it.flag
                )
            })?,
            it.opcodes.clone(),
        ))
    };
    pickle.with_replaced(changes.iter().map(value).collect::<Result<_, String>>()?)
}

/// From a trace, which gives the digests of the items and not that of the key.
fn edited_text(component: &Rc<Component>, changes: &[Change]) -> Rc<Component> {
    let is_target = |it: &&Change| {
        component.children.is_empty()
            && component.name.split('[').next() == Some(it.component)
            && component.own_name() == it.flag
    };
    let mut edited = Component {
        entries: Default::default(),
        ..(**component).clone()
    };
    edited.children = component
        .children
        .iter()
        .map(|it| edited_text(it, changes))
        .collect();
    if let Some(change) = changes.iter().find(is_target) {
        let protocol = component.bytes.as_ref().map_or(4, |it| it[1]);
        edited.bytes = frames::whole(protocol, &change.opcodes).ok().map(Rc::new);
        (edited.digest, edited.text) = (
            edited.bytes.as_ref().map(|it| digest(it)),
            change.text.clone(),
        );
    }
    Rc::new(edited)
}

fn marked(component: &Rc<Component>, before: &[Rc<Component>]) -> Rc<Component> {
    let children = Vec::from_iter(component.children.iter().map(|it| marked(it, before)));
    let has_changed_item = children.iter().any(|it| it.source == Source::Predicted);
    match component::find(before, &component.name) {
        Some(old) if old.digest == component.digest && !has_changed_item => old.clone(),
        _ => Rc::new(Component {
            source: Source::Predicted,
            children,
            entries: Default::default(),
            ..(**component).clone()
        }),
    }
}
