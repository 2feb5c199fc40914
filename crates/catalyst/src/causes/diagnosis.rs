//! Why Catalyst gives two programs one key, or one program two keys.

use whymiss_model::Diagnosis;

use crate::key::{CALLABLE, EventLookup, GRAD};

pub fn of(first: &EventLookup, later: &EventLookup) -> Option<Diagnosis> {
    let (reason, advice) = match first.key().label == later.key().label {
        true => why_collision(first, later),
        false => why_repeated(first, later)?,
    };
    let advice = advice.into();
    Some(Diagnosis { reason, advice })
}

fn is_under_grad(lookup: &EventLookup) -> bool {
    let events = &lookup.lowering.recording.events;
    let enclosing = std::iter::successors(lookup.event().parent, |&place| events[place].parent);
    enclosing
        .take(whymiss_limits::REGION_DEPTH.most as usize)
        .any(|place| events[place].grad.is_some())
}

fn why_collision(lookup: &EventLookup, later: &EventLookup) -> (&'static str, &'static str) {
    let (old, new) = (lookup.event(), later.event());
    if old.grad != new.grad {
        (
            "The key was made without the grad context.",
            "Use Catalyst 0.11 or later, whose key has the grad context.",
        )
    } else if old.in_types != new.in_types {
        (
            "Argument shapes and types are not in the key.",
            "Build a separate QNode or function object for each argument shape.",
        )
    } else if lookup.key().passes != later.key().passes {
        (
            "The names of passes are not in the key.",
            "Apply each pipeline to a QNode object of its own.",
        )
    } else if is_under_grad(lookup) != is_under_grad(later) {
        (
            "The grad context marks only the function that is differentiated, not those that \
                 it calls.",
            "Differentiate the QNode directly, or give the differentiated function a QNode \
                 object of its own.",
        )
    } else {
        (
            "The callable was traced again with another result, as when a Python value that \
                 it captures changes.",
            "Pass the value as an argument, or build a new QNode or function object after it \
                 changes.",
        )
    }
}

fn why_repeated(lookup: &EventLookup, later: &EventLookup) -> Option<(&'static str, &'static str)> {
    let mut parts = lookup.key().parts.iter().zip(&later.key().parts);
    let (part, _) = parts.find(|(old, new)| old.label != new.label)?;
    Some(match part.name {
        CALLABLE => (
            "Equal functions are separate objects.",
            "Build the QNode or function once, and call that object each time.",
        ),
        GRAD => (
            "The grad context did not change the jaxpr.",
            "Use one method, step size and argnums for a function where you can. The result \
                 is right either way.",
        ),
        _ => (
            "Equal passes are separate objects.",
            "Upgrade to Catalyst 0.15, which compares passes by their options. The result is \
                 right either way.",
        ),
    })
}
