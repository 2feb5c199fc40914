//! All the guards of one compile, as its signature.

use rustc_hash::{FxBuildHasher, FxHashMap};
use whymiss_model::interned;

use super::guard::{self, Guard, leaf, plain};
use super::tensor::{self, Described};
use crate::prelude::*;

/// What the call's tensors and dynamic numbers were, by source.
#[derive(Default)]
pub struct Inputs {
    pub tensors: IndexMap<String, Described, FxBuildHasher>,
    pub numbers: FxHashMap<String, String>,
}

/// `known` holds the leaves of earlier compiles.
pub fn signature(tree: &str, inputs: &Inputs, known: &mut HashSet<Rc<Leaf>>) -> Signature {
    let mut leaves = Leaves::default();
    for line in tree.lines() {
        let line = line.trim_start_matches(['|', ' ', '+', '-']);
        // The other lines only lead to guards, whose sources are written out in full.
        if let Some((label, text)) = line.split_once(": ")
            && label.bytes().all(|c| c.is_ascii_uppercase() || c == b'_')
            && !label.starts_with("DIMENSION")
            && label != "NO_HASATTR"
        {
            leaves.add_guard(guard::without_comment(text), inputs);
        }
    }
    // Two models may share a frame, and then differ in little that both of them guard.
    let parameters = leaves.all.values().filter(|it| it.has(traits::PARAMETER));
    if let count @ 1.. = parameters.count() {
        let count = plain(ChangeKind::Mode, &count.to_string(), &[]);
        leaves.add(leaf("the number of parameter tensors", count));
    }
    let leaves = leaves.all.into_values();
    Signature {
        leaves: leaves.map(|it| interned(known, Rc::new(it))).collect(),
        is_partial: false,
        is_open: true,
    }
}

#[derive(Default)]
struct Leaves {
    all: IndexMap<Rc<str>, Leaf, FxBuildHasher>,
    /// The paths of the values around the last one.
    ancestors: Vec<Rc<str>>,
}

impl Leaves {
    fn add_guard(&mut self, text: &str, inputs: &Inputs) {
        if let Some((arguments, _)) = python::call(text, "check_tensor") {
            let leaves = tensor::leaves(&arguments, inputs.tensors.get(arguments[0]));
            leaves.into_iter().flatten().for_each(|it| self.add(it));
        } else if let Some(state) = text.strip_prefix("___check_global_state() against ") {
            global_state(state).for_each(|it| self.add(it));
        } else if let Some((source, guard)) = guard::parse(text)
            && (source.contains("L['") || source.contains("G['"))
            && !source::has_sizes(source)
            // That nothing shadows a method is true of every compile.
            && !(matches!(guard, Guard::Contains(..)) && source.contains("__dict__"))
        {
            self.add_value(source, guard, inputs);
        }
    }

    fn add_value(&mut self, source: &str, guard: Guard, inputs: &Inputs) {
        if let Guard::Type(_, Some(class)) = guard {
            let mut value = guard::of_class(class);
            if let Some(number) = inputs.numbers.get(source) {
                value.shown = number.as_str().into();
            }
            let has_identity = value.kind == ChangeKind::Mode;
            let mut own = leaf(&source::path(source), value);
            own.dynamic = own.has(traits::NUMBER).into();
            if !self.all.contains_key(&own.path) {
                self.add(own);
            }
            if !has_identity {
                return;
            }
        }
        let mut value = guard.value(source);
        // A program has few functions too. If two give one graph, that shows.
        if value.traits.iter().any(|it| &**it == traits::FUNCTION) {
            value.kind = ChangeKind::Mode;
        }
        self.add(leaf(&guard.path(source), value));
    }

    /// A later guard of one value says more: its class is checked before the value itself.
    fn add(&mut self, mut leaf: Leaf) {
        if let Some(earlier) = self.all.get(&leaf.path) {
            leaf.depth = earlier.depth;
        } else {
            let path = &*leaf.path;
            let inner = path.strip_prefix("len(").or(path.strip_prefix("list("));
            let holds = |ancestor: &&Rc<str>| {
                let rest = inner.unwrap_or(path).strip_prefix(&***ancestor);
                rest.is_some_and(|it| it.starts_with(['.', '[', ')']))
            };
            let depth = self.ancestors.iter().take_while(holds).count();
            self.ancestors.splice(depth.., [leaf.path.clone()]);
            leaf.depth = depth.try_into().unwrap_or(u8::MAX);
        }
        self.all.insert(leaf.path.clone(), leaf);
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
        leaf(name, plain(kind_of_state(name), &shown, &[]))
    })
}

pub fn kind_of_state(name: &str) -> ChangeKind {
    match name {
        "grad_mode" | "autocast" => ChangeKind::Mode,
        _ => ChangeKind::Context,
    }
}
