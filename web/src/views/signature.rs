//! A compile's signature as a tree: what differs is open and marked, and the rest is folded.

use whymiss_report::{ChangeKind, SignatureNode};

use super::prelude::*;

const FIRST_CHILDREN: usize = 14;

#[autoprops]
#[component]
pub fn Branches(parent: &Rc<SignatureNode>, depth: usize) -> Html {
    let (shown, more) = use_show_more(FIRST_CHILDREN, &parent.children);
    let is_all = shown.len() == parent.children.len();
    html! {<>
        for node in shown { <Branch node={Rc::new(node.clone())} {depth} /> }
        if !is_all || parent.left_out > 0 {
            <div class="rest" style={format!("--depth:{depth}")}>
                {more}
                if is_all { <small>{format::count(parent.left_out, "more row")}{" not listed"}</small> }
            </div>
        }
    </>}
}

#[autoprops]
#[component]
fn Branch(node: &Rc<SignatureNode>, depth: usize) -> Html {
    let is_toggled = use_state(|| false);
    let is_open = (node.changed > 0) != *is_toggled;
    let name = match node.children.is_empty() {
        true => name(&node.name),
        false => html! {
            <button class="name" title={node.name.clone()} aria-expanded={is_open.to_string()}
                onclick={sets(&is_toggled, !*is_toggled)}>{&node.name}</button>
        },
    };
    let leaves = format::count(node.leaves, "leaf").replace("leafs", "leaves");
    let value = match &node.value {
        Some(value) => html! { <code>{value}</code> },
        None => html! { <span class="muted">{leaves}</span> },
    };
    let state = match (node.kind, node.changed) {
        (Some(kind), _) => html! { <b class="mark">{in_words(kind)}</b> },
        (None, 1) => html! { <b class="mark">{"1 differs"}</b> },
        (None, 2..) => html! { <b class="mark">{node.changed}{" differ"}</b> },
        _ => html! { if node.is_same { <small>{"the same"}</small> } },
    };
    html! {<>
        {row(depth, node.kind.is_some(), [name, value, state])}
        if is_open && !node.children.is_empty() { <Branches parent={node} depth={depth + 1} /> }
    </>}
}

pub fn name(name: &str) -> Html {
    html! { <span class="name" title={name.to_owned()}>{name}</span> }
}

pub fn row(depth: usize, differs: bool, [name, value, state]: [Html; 3]) -> Html {
    html! {
        <div class={classes!("leaf", differs.then_some("differs"))} style={format!("--depth:{depth}")}>
            {name}<span class="value">{value}</span><span class="state">{state}</span>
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
