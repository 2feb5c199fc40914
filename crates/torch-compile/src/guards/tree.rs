//! All the guards of one compile, as its signature.

use std::collections::HashSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whymiss_model::{Leaf, Signature, Value, interned};
use whymiss_report::ChangeKind;

use super::guard::{self, Guard, plain};
use super::tensor::{self, Described};
use super::traits;
use crate::python;

/// What the call's tensors and dynamic numbers were, by source.
#[derive(Default)]
pub struct Inputs {
    pub tensors: FxHashMap<String, Described>,
    /// The user's names of the tensors, in order.
    pub names: Vec<String>,
    pub numbers: FxHashMap<String, String>,
}

/// `known` holds the leaves of earlier compiles.
pub fn signature(tree: &str, inputs: &Inputs, known: &mut HashSet<Rc<Leaf>>) -> Signature {
    let mut leaves = Leaves::default();
    for line in tree.lines() {
        let line = line.trim_start_matches(['|', ' ', '+', '-']);
        // The other lines only lead to guards, whose sources are written out in full.
        let is_label = |it: &str| {
            it.bytes().all(|c| c.is_ascii_uppercase() || c == b'_')
                && !it.starts_with("DIMENSION")
                && it != "NO_HASATTR"
        };
        if let Some((_, text)) = line.split_once(": ").filter(|it| is_label(it.0)) {
            leaves.add_guard(guard::without_comment(text), inputs);
        }
    }
    Signature {
        leaves: leaves
            .all
            .into_iter()
            .map(|it| interned(known, Rc::new(it)))
            .collect(),
        is_partial: false,
        is_open: true,
    }
}

#[derive(Default)]
struct Leaves {
    all: Vec<Leaf>,
    places: FxHashMap<Rc<str>, usize>,
    /// The paths of the values around the last one.
    ancestors: Vec<Rc<str>>,
}

impl Leaves {
    fn add_guard(&mut self, text: &str, inputs: &Inputs) {
        if let Some((arguments, _)) = python::call(text, "check_tensor") {
            let leaves = tensor::leaves(&arguments, inputs.tensors.get(arguments[0]));
            return leaves.into_iter().flatten().for_each(|it| self.add(it));
        }
        if let Some(state) = text.strip_prefix("___check_global_state() against ") {
            return global_state(state).for_each(|it| self.add(it));
        }
        let is_value = |source: &str| {
            (source.contains("L['") || source.contains("G['"))
                && !source.contains(".size()")
                && !source.contains(".stride()")
        };
        let Some((source, guard)) = guard::parse(text).filter(|it| is_value(it.0)) else {
            return;
        };
        let mut leaf = guard.leaf(source);
        match (guard, &mut leaf.value) {
            // That nothing shadows a method is true of every compile.
            (Guard::Contains(..), _) if source.contains("__dict__") => return,
            (Guard::Type(_, Some(class)), _) => {
                let mut own = guard::of_class(source, class);
                if let (Some(number), Value::Plain(plain)) =
                    (inputs.numbers.get(source), &mut own.value)
                {
                    plain.shown = (**number).into();
                }
                let has_no_identity = own.plain().is_some_and(|it| it.kind != ChangeKind::Mode);
                if !self.places.contains_key(&own.path) {
                    self.add(own);
                }
                if has_no_identity {
                    return;
                }
            }
            // A program has few functions too. If two give one graph, that shows.
            (_, Value::Plain(plain)) if plain.traits.iter().any(|it| &**it == traits::FUNCTION) => {
                plain.kind = ChangeKind::Mode
            }
            _ => {}
        }
        self.add(leaf);
    }

    /// A later guard of one value says more: its class is checked before the value itself.
    fn add(&mut self, mut leaf: Leaf) {
        if let Some(&at) = self.places.get(&leaf.path) {
            leaf.depth = self.all[at].depth;
            self.all[at] = leaf;
            return;
        }
        let subject = ["len(", "list("]
            .iter()
            .find_map(|it| leaf.path.strip_prefix(it))
            .unwrap_or(&leaf.path);
        let holds = |path: &Rc<str>| {
            subject
                .strip_prefix(&**path)
                .is_some_and(|it| it.starts_with(['.', '[', ')']))
        };
        self.ancestors
            .truncate(self.ancestors.iter().take_while(|it| holds(it)).count());
        leaf.depth = self.ancestors.len().min(u8::MAX.into()) as u8;
        self.ancestors.push(leaf.path.clone());
        self.places.insert(leaf.path.clone(), self.all.len());
        self.all.push(leaf);
    }
}

/// Under the names that torch gives in a reason.
fn global_state(json: &str) -> impl Iterator<Item = Leaf> {
    let state: serde_json::Map<_, _> = serde_json::from_str(json).unwrap_or_default();
    state.into_iter().map(|(name, value)| {
        let (name, shown) = match value["enabled"].as_array() {
            Some(devices) => ("autocast", devices.contains(&true.into()).to_string()),
            None => (&*name, value.to_string()),
        };
        let shown = shown.replace("true", "on").replace("false", "off");
        Leaf::new(name, Value::Plain(plain(kind_of_state(name), &shown, &[])))
    })
}

pub fn kind_of_state(name: &str) -> ChangeKind {
    if ["grad_mode", "autocast"].contains(&name) {
        ChangeKind::Mode
    } else {
        ChangeKind::Context
    }
}
