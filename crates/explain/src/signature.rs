//! The signature of a compile as a tree of the user's names, against the compile most like it.

use std::collections::HashMap;

use itertools::Itertools;
use whymiss_model::{Compile, Leaf, grouped, words};
use whymiss_report::{Change, ChangeKind, SignatureNode};

/// A model may have thousands of leaves. Those that are not listed are counted.
const MAX_NODES: usize = 2000;
const MAX_CHILDREN: usize = 200;
const MAX_DEPTH: usize = 12;
const MAX_UNFOLDED: usize = 8;

pub fn reason(compile: &Compile, earlier: &Compile) -> String {
    let differences = compile.differences(earlier);
    let reasons = differences.iter().filter(|it| !it.is_inside);
    let what = compile.repeats().map_or("Intended", |_| "Recompile");
    match words::list(reasons.map(|it| &it.path).unique(), 2) {
        none if none.is_empty() => what.into(),
        changed => format!("{what}: {changed} changed"),
    }
}

/// The root has no name.
pub fn tree(compile: &Compile, earlier: Option<&Compile>) -> SignatureNode {
    let leaves = leaves(compile, earlier);
    let mut root = parent(String::new(), branches(leaves, 0));
    prune(&mut root, MAX_NODES);
    root
}

/// Each under its whole path, in the signature's order.
fn leaves(compile: &Compile, earlier: Option<&Compile>) -> Vec<SignatureNode> {
    let differences = earlier.into_iter().flat_map(|it| compile.differences(it));
    let changed = grouped(differences.map(|it| it.to_report()), |it| it.path.clone());
    let values = |it: &Change| match it.values() {
        _ if it.a.is_none() && it.b.is_none() => "changed".into(),
        [a, b] if a == b => format!("{a}, but another"),
        values => values.join(" → "),
    };
    let changed = changed.into_iter().map(|all| SignatureNode {
        changed: 1,
        kind: Some(all[0].kind),
        ..leaf(&all[0].path, all.iter().map(values).unique().join("; "))
    });
    let before = earlier.into_iter().flat_map(values_of);
    let before: HashMap<_, _> = before.map(|it| (&it.path, it)).collect();
    let listed = values_of(compile).map(|it| {
        let old = before.get(&it.path);
        let values = [old.unwrap_or(&it), it].map(|it| it.shown(ChangeKind::Shape));
        SignatureNode {
            is_same: old.is_some_and(|old| old.value == it.value),
            ..leaf(&it.path, values.iter().dedup().join(" → "))
        }
    });
    // A change takes the place of its leaf. One that has no leaf comes last.
    let all = grouped(listed.chain(changed), |it| it.name.clone());
    all.into_iter().filter_map(|mut it| it.pop()).collect()
}

/// What the user passed. Containers show as the paths of their contents.
fn values_of(compile: &Compile) -> impl Iterator<Item = &Leaf> {
    let all = compile.signature.iter().flat_map(|it| it.passed());
    all.filter(|it| it.plain().is_none_or(|it| it.kind != ChangeKind::Structure))
}

fn leaf(path: &str, value: String) -> SignatureNode {
    SignatureNode {
        name: path.into(),
        value: Some(value),
        leaves: 1,
        ..SignatureNode::default()
    }
}

fn parent(name: String, children: Vec<SignatureNode>) -> SignatureNode {
    SignatureNode {
        name,
        leaves: children.iter().map(|it| it.leaves).sum(),
        changed: children.iter().map(|it| it.changed).sum(),
        is_same: children.iter().all(|it| it.is_same),
        children,
        ..SignatureNode::default()
    }
}

/// Groups leaves by the first step of their paths, which their names then lose.
fn branches(leaves: Vec<SignatureNode>, depth: usize) -> Vec<SignatureNode> {
    let groups = grouped(leaves, |it| first_step(&it.name).to_owned());
    let branch = |mut alike: Vec<SignatureNode>| {
        let step = first_step(&alike[0].name).to_owned();
        if alike.len() == 1 || depth == MAX_DEPTH {
            return alike;
        }
        for it in &mut alike {
            it.name.drain(..step.len());
        }
        let own = alike.extract_if(.., |it| it.name.is_empty()).next();
        let mut children = branches(alike, depth + 1);
        vec![match own {
            Some(own) => {
                let all = parent(step, children);
                SignatureNode {
                    value: own.value,
                    kind: own.kind,
                    leaves: all.leaves + 1,
                    changed: all.changed + own.changed,
                    is_same: all.is_same && own.is_same,
                    ..all
                }
            }
            None if children.len() == 1 => {
                children[0].name.insert_str(0, &step);
                children.remove(0)
            }
            None => parent(step, children),
        }]
    };
    groups.into_iter().flat_map(branch).collect()
}

/// `model` of `model.layers[0]`, and then `.layers` and `[0]`.
fn first_step(path: &str) -> &str {
    let mut depth = 0;
    let end = path.char_indices().find(|&(at, letter)| {
        let is_end = at > 0 && depth == 0 && ".[".contains(letter);
        depth += i32::from("[(".contains(letter)) - i32::from("])".contains(letter));
        is_end
    });
    end.map_or(path, |(at, _)| &path[..at])
}

/// Among many children, the changed ones come first and the others fold into one. About `budget`
/// nodes are kept.
fn prune(node: &mut SignatureNode, budget: usize) {
    let mut rest = Vec::new();
    if node.changed > 0 && node.children.len() > MAX_UNFOLDED {
        rest.extend(node.children.extract_if(.., |it| it.changed == 0));
    }
    node.left_out = node.children.len().saturating_sub(budget.min(MAX_CHILDREN));
    node.children.truncate(node.children.len() - node.left_out);
    match rest.len() {
        0 | 1 => node.children.append(&mut rest),
        _ => node.children.push(parent("the rest".into(), rest)),
    }
    let parents = node.children.iter().filter(|it| !it.children.is_empty());
    let share = budget.saturating_sub(node.children.len()) / parents.count().max(1);
    for child in &mut node.children {
        prune(child, share.max(child.changed.min(MAX_UNFOLDED)));
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use whymiss_model::{Array, Signature, Value};

    use super::*;

    fn compile(leaves: impl IntoIterator<Item = (String, &'static str)>) -> Compile {
        let leaf = |(path, text)| Rc::new(Leaf::new(path, Value::Array(Array::parse(text))));
        let leaves = leaves.into_iter().map(leaf).collect();
        Compile {
            signature: Some(Rc::new(Signature {
                leaves,
                ..Signature::default()
            })),
            ..Compile::of("step")
        }
    }

    fn outline(node: &SignatureNode) -> Vec<String> {
        let line = |it: &SignatureNode| format!("{} {}/{}", it.name, it.changed, it.leaves);
        node.children.iter().map(line).collect()
    }

    #[test]
    fn leaves_are_grouped_by_their_paths() {
        let paths = ["model.a['x.y']", "model.a['z']", "model.b", "only.one", "x"];
        let [a, b] = ["f32[1]", "f32[2]"].map(|last| {
            compile(paths.map(|it| (it.to_owned(), if it == "x" { last } else { "f32[]" })))
        });
        let root = tree(&b, Some(&a));
        assert_eq!(outline(&root), ["model 0/3", "only.one 0/1", "x 1/1"]);
        assert_eq!(outline(&root.children[0]), [".a 0/2", ".b 0/1"]);
        assert!(root.children[0].is_same);
        assert_eq!(root.children[2].value.as_deref(), Some("f32[1] → f32[2]"));
    }

    #[test]
    fn one_change_among_thousands_is_listed_and_the_rest_are_counted() {
        let [a, b] = ["f32[1]", "f32[2]"].map(|odd| {
            compile((0..5000).map(|at| {
                (
                    format!("argument {at}"),
                    if at == 4000 { odd } else { "f32[]" },
                )
            }))
        });
        let root = tree(&b, Some(&a));
        assert_eq!(outline(&root), ["argument 4000 1/1", "the rest 0/4999"]);
        let rest = &root.children[1];
        assert_eq!(rest.children.len() + rest.left_out, 4999);
    }
}
