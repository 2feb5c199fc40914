//! A compile's signature as a tree: what differs is open and marked, and the rest is folded.

use std::rc::Rc;

use whymiss_report::{ChangeKind, SignatureNode};
use yew::prelude::*;

use super::widgets::use_show_more;
use crate::format;

const FIRST_CHILDREN: usize = 14;

#[derive(Properties, PartialEq)]
pub struct BranchesProps {
    pub parent: Rc<SignatureNode>,
    #[prop_or_default]
    pub depth: usize,
}

#[component]
pub fn Branches(BranchesProps { parent, depth }: &BranchesProps) -> Html {
    let (shown, more) = use_show_more(FIRST_CHILDREN, parent.children.len());
    let branches = parent.children[..shown].iter().map(|node| {
        html! { <Branch node={Rc::new(node.clone())} {depth} /> }
    });
    let is_all = shown == parent.children.len();
    html! {<>
        {for branches}
        if !is_all || parent.left_out > 0 {
            <div class="rest" style={format!("--depth:{depth}")}>
                {more}
                if is_all { <small>{format::count(parent.left_out, "more row")}{" not listed"}</small> }
            </div>
        }
    </>}
}

#[derive(Properties, PartialEq)]
struct BranchProps {
    node: Rc<SignatureNode>,
    depth: usize,
}

#[component]
fn Branch(BranchProps { node, depth }: &BranchProps) -> Html {
    let is_toggled = use_state(|| false);
    let is_open = (node.changed > 0) != *is_toggled;
    let toggle = (!node.children.is_empty()).then(|| {
        let setter = is_toggled.clone();
        (is_open, Callback::from(move |_| setter.set(!*setter)))
    });
    let value = match &node.value {
        Some(value) => html! { <code>{value}</code> },
        None => html! { <span class="muted">{format::leaves(node.leaves)}</span> },
    };
    let state = match (node.kind, node.changed) {
        (Some(kind), _) => html! { <b class="mark">{in_words(kind)}</b> },
        (None, 1) => html! { <b class="mark">{"1 differs"}</b> },
        (None, 2..) => html! { <b class="mark">{node.changed}{" differ"}</b> },
        _ => html! { if node.is_same { <small>{"the same"}</small> } },
    };
    html! {<>
        {row(Leaf { name: &node.name, depth: *depth, differs: node.kind.is_some(), toggle }, value, state)}
        if is_open && !node.children.is_empty() { <Branches parent={node.clone()} depth={depth + 1} /> }
    </>}
}

pub struct Leaf<'a> {
    pub name: &'a str,
    pub depth: usize,
    pub differs: bool,
    /// Whether it is open, and what opens or folds it.
    pub toggle: Option<(bool, Callback<MouseEvent>)>,
}

pub fn row(leaf: Leaf, value: Html, state: Html) -> Html {
    html! {
        <div class={classes!("leaf", leaf.differs.then_some("differs"))} style={format!("--depth:{}", leaf.depth)}>
            if let Some((is_open, onclick)) = leaf.toggle {
                <button class="name" title={leaf.name.to_owned()} aria-expanded={is_open.to_string()} {onclick}>{leaf.name}</button>
            } else {
                <span class="name" title={leaf.name.to_owned()}>{leaf.name}</span>
            }
            <span class="value">{value}</span>
            <span class="state">{state}</span>
        </div>
    }
}

fn in_words(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Function => "another function",
        ChangeKind::Shape => "shape",
        ChangeKind::Dtype => "dtype",
        ChangeKind::Static => "static value",
        ChangeKind::Object => "another object",
        ChangeKind::Structure => "structure",
        ChangeKind::WeakType => "weak type",
        ChangeKind::Placement => "placement",
        ChangeKind::Context => "context",
        ChangeKind::Mode => "mode",
        ChangeKind::Other => "differs",
    }
}
