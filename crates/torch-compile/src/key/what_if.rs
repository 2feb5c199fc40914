//! The key that a rerun with other settings would have, if its graph stayed the same.

use whymiss_report::{Control, Edit, Setting};

use super::hashed::{Hashed, Known};
use super::pickle::{Kind, NodeId, Pickle};
use super::variables::{Row, Table};
use super::{digest, flags, frames, literal};
use crate::prelude::*;

pub const THREADS: &str = "cpp_runtime_thread_count";
const TAG: &str = "cache_key_tag";
const THREAD_VARIABLES: [&str; 2] = ["OMP_NUM_THREADS", "MKL_NUM_THREADS"];
const TORCHS: [&str; 3] = ["TORCH", "TRITON", "INDUCTOR"];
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
struct Change<'a> {
    component: &'static str,
    flag: &'a str,
    text: String,
    opcodes: Vec<u8>,
}

pub fn controls(key: &Key, table: Table) -> Vec<Control> {
    let control = |setting: Setting, value: Option<&str>, choices: Option<[&str; 2]>| Control {
        prominent: PROMINENT.contains(&setting.name()),
        setting,
        value: value.map(Into::into),
        choices: choices.into_iter().flatten().map(Into::into).collect(),
        flags: Vec::new(),
    };
    let options = settable(key).map(|(_, name, value)| {
        let choices = Some(["True", "False"]).filter(|it| it.contains(&value));
        control(Setting::Option(name.into()), Some(value), choices)
    });
    let rows = table.variables().filter(|_| !key.components.is_empty());
    let variables = rows.dedup_by(|a, b| a.variable == b.variable).map(|it| {
        let choices = it.is_switch().then_some(["0", "1"]);
        control(Setting::Variable(it.variable.into()), None, choices)
    });
    options.chain(variables).collect()
}

pub fn predict(key: &Key, table: Table, edits: &[Edit]) -> Result<Key, String> {
    if key.components.is_empty() {
        return Err("the trace has no components of an AOTAutograd key; a capture has them".into());
    }
    if let Some(edit) = edits.iter().find(|it| turns_off(it, key.cache)) {
        let name = edit.setting.name();
        return Err(format!(
            "with this edit of {name} the cache is off, so a rerun makes no key and compiles"
        ));
    }
    let changes = edits.iter().map(|it| changes_of(it, key, table));
    let mut changes: Vec<_> = changes.flatten_ok().try_collect()?;
    // The last edit of a flag is the one that holds.
    changes.reverse();
    let mut rerun = Key::default();
    if let Some(hashed) = &key.hashed {
        rerun = rerun.with_bytes(Rc::new(edited(hashed, &changes)?), &mut Known::new());
    } else {
        let components = key.components.iter().map(|it| edited_text(it, &changes));
        (rerun.cache, rerun.components) = (key.cache, components.collect());
    }
    rerun.components = rerun.components.iter().map(|it| marked(it, key)).collect();
    let is_changed = rerun.components.iter().any(is_predicted);
    rerun.key = rerun.key.or(key.key.clone().filter(|_| !is_changed));
    Ok(rerun)
}

/// AOTAutograd's cache needs Inductor's.
fn turns_off(edit: &Edit, cache: Cache) -> bool {
    let is_on = edit.value.as_deref().map(|it| ["1", "True"].contains(&it));
    match edit.setting.name() {
        "TORCHINDUCTOR_FORCE_DISABLE_CACHES" | "force_disable_caches" => is_on == Some(true),
        "TORCHINDUCTOR_FX_GRAPH_CACHE" | "fx_graph_cache" => is_on == Some(false),
        "TORCHINDUCTOR_AUTOGRAD_CACHE" | "enable_autograd_cache" => {
            is_on == Some(false) && cache == Cache::Autograd
        }
        _ => false,
    }
}

fn settable(key: &Key) -> impl Iterator<Item = (&'static str, &str, &str)> {
    let own = [TAG, THREADS].map(|name| Some((name, name, &*key.find(name)?.text)));
    own.into_iter().flatten().chain(flags::hashed(key))
}

fn changes_of<'a>(edit: &'a Edit, key: &Key, table: Table) -> Result<Vec<Change<'a>>, String> {
    let (name, value) = (edit.setting.name(), edit.value.as_deref());
    let find = |flag: &str| settable(key).find(|it| it.1 == flag);
    let change = |component, flag: &'a str, given: &str| {
        let text = python::unquoted(given).unwrap_or(given);
        let is_new = find(flag).is_none_or(|now| now.2 != text);
        if is_new && (table.implies_others(flag) || READ_FOR_THE_KEY.contains(&flag)) {
            return Err(format!(
                "{flag} changes other parts of the key in turn, which is not predicted"
            ));
        }
        let opcodes = literal::opcodes(given).filter(|_| flag != TAG || given.starts_with('\''));
        Ok(Change {
            component,
            flag,
            text: text.into(),
            opcodes: opcodes.unwrap_or_else(|| literal::string(given)),
        })
    };
    let rows = Vec::from_iter(table.variables().filter(|it| it.variable == name));
    let is_torchs = TORCHS.iter().any(|it| name.contains(it)) && !OUTSIDE_KEYS.contains(&name);
    let functorch = key.find(AUTOGRAD_CONFIG);
    let hides_flags = functorch.is_some_and(|it| it.parts.is_empty());
    match (&edit.setting, find(name), value) {
        (Setting::Option(_), Some(it), Some(value)) => Ok(vec![change(it.0, name, value)?]),
        (Setting::Option(_), Some(_), None) => Err(format!(
            "the default of {name} is not known; give it a value"
        )),
        (Setting::Option(_) | Setting::Document(_), ..) => Ok(Vec::new()),
        _ if THREAD_VARIABLES.contains(&name) && find(THREADS).is_some() => Err(format!(
            "{name} bears on {THREADS}, as the machine does; set that to torch.get_num_threads()"
        )),
        _ if is_torchs && rows.is_empty() => Err(format!(
            "{name} sets no config flag, and what else it does is not known"
        )),
        _ if hides_flags && rows.iter().any(|it| it.component == AUTOGRAD_CONFIG) => Err(format!(
            "{name} sets a flag of functorch, and a trace lacks their bytes; a capture has them"
        )),
        _ => {
            let is_in_key = |row: &&Row| {
                row.literal(None).is_none()
                    || settable(key).any(|it| (it.0, it.1) == (row.component, row.flag))
            };
            let given = value.unwrap_or_default();
            let unknown = format!("what torch makes of {name}={given} is not known");
            let set = |it: &Row| change(it.component, it.flag, &it.literal(value).ok_or(&unknown)?);
            rows.into_iter().filter(is_in_key).map(set).collect()
        }
    }
}

fn edited(hashed: &Hashed, changes: &[Change]) -> Result<Hashed, String> {
    let (pickle, state) = hashed.open();
    let place = |it: &Change| match pickle.get(state, it.component)? {
        dict if pickle[dict].kind == Kind::Dict => pickle.get(dict, it.flag),
        component => Some(component),
    };
    let is_functorchs = |it: &&Change| it.component == AUTOGRAD_CONFIG;
    let (inner, outer): (Vec<_>, _) = changes.iter().partition(is_functorchs);
    let value = |it: &Change| Some((place(it)?, it.opcodes.clone()));
    let mut values = Vec::from_iter(outer.into_iter().filter_map(value));
    if let Some(id) = inner.first().and_then(|it| place(it)) {
        let config = Pickle::parse(pickle.content(id))?;
        let flags = inner.iter().map(|it| functorch_flag(&config, it));
        let bytes = config.with_replaced(flags.try_collect()?)?;
        values.push((id, literal::bytes(&bytes)));
    }
    Hashed::new(Rc::new(pickle.with_replaced(values)?))
}

/// This pickle has a memo, whose numbers a text or a container would shift.
fn functorch_flag(config: &Pickle, change: &Change) -> Result<(NodeId, Vec<u8>), String> {
    let (flag, text) = (change.flag, &*change.text);
    if let Some(id) = config.get(config.root, flag)
        && let Kind::None | Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) = config[id].kind
        && (["None", "True", "False"].contains(&text) || python::is_number(text))
        && change.opcodes != literal::string(text)
    {
        return Ok((id, change.opcodes.clone()));
    }
    Err(format!(
        "of functorch's flags only switches and numbers are predicted, and not {flag}"
    ))
}

/// From a trace, which gives the digests of the items and not that of the key.
fn edited_text(component: &Component, changes: &[Change]) -> Rc<Component> {
    let mut edited = component.with_children(|it| edited_text(it, changes));
    let place = (edited.parent().unwrap_or(&edited.name), edited.own_name());
    let change = changes.iter().find(|it| (it.component, it.flag) == place);
    if let Some(change) = change.filter(|_| component.children.is_empty()) {
        let protocol = component.bytes.as_ref().map_or(4, |it| it[1]);
        edited.bytes = frames::whole(protocol, &change.opcodes).ok().map(Rc::new);
        edited.digest = edited.bytes.as_ref().map(|it| digest(it));
        edited.text = change.text.clone();
    }
    Rc::new(edited)
}

fn marked(component: &Component, before: &Key) -> Rc<Component> {
    let mut new = component.with_children(|it| marked(it, before));
    new.source = Source::Predicted;
    let old = before.find(&new.name).filter(|it| it.digest == new.digest);
    let same = old.filter(|_| !new.children.iter().any(is_predicted));
    same.cloned().unwrap_or_else(|| Rc::new(new))
}

fn is_predicted(component: &Rc<Component>) -> bool {
    component.source == Source::Predicted
}
