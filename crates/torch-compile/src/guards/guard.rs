//! What one guard requires of one value.

use std::rc::Rc;

use whymiss_model::{Leaf, Plain, Value, words};
use whymiss_report::ChangeKind::{self, *};

use super::{source, traits};
use crate::python;

const MAX_SHOWN: usize = 200;
const MODES: [&str; 7] = [
    "train",
    "training",
    "eval",
    "evaluation",
    "test",
    "valid",
    "validation",
];
const PLAIN_TYPES: [&str; 3] = [
    "torch.Tensor",
    "torch.nn.parameter.Parameter",
    "numpy.ndarray",
];

pub enum Guard<'a> {
    Equals(&'a str),
    Length(&'a str),
    /// With its place among the keys.
    Key(&'a str, &'a str),
    Contains(&'a str, bool),
    /// These two have an address and, from some release on, a class.
    Type(&'a str, Option<&'a str>),
    Identity(&'a str, Option<&'a str>),
}

/// Leaves out the source line, the place and the hint that follow a guard.
pub fn without_comment(text: &str) -> &str {
    let text = python::split_once(text, " #").map_or(text, |it| it.0);
    text.split(" (HINT").next().unwrap_or(text).trim()
}

/// Gives the source that it is about, too.
pub fn parse(text: &str) -> Option<(&str, Guard<'_>)> {
    let (test, is_negated) = text
        .strip_prefix("not ")
        .map_or((text, false), |it| (it, true));
    if let Some((arguments, _)) = python::call(test, "___dict_contains") {
        return Some((
            arguments.get(1)?,
            Guard::Contains(arguments[0], !is_negated),
        ));
    }
    for name in ["___check_type_id", "___check_obj_id"] {
        if let Some((arguments, after)) = python::call(text, name) {
            let (id, class) = (*arguments.get(1)?, after.split('\'').nth(1));
            return Some((
                arguments[0],
                if name.contains("type") {
                    Guard::Type(id, class)
                } else {
                    Guard::Identity(id, class)
                },
            ));
        }
    }
    let Some((subject, rest)) = python::split_once(test, " ") else {
        return is_negated.then_some((test, Guard::Length("0")));
    };
    let value = rest
        .strip_prefix("== ")
        .or(rest.strip_prefix("is ").filter(|it| *it == "None"))?;
    let is_literal =
        !value.contains("L['") && !value.contains(".size()") && !value.contains(".stride()");
    if is_negated || !is_literal || subject.starts_with('(') {
        return None;
    }
    if let Some((arguments, "")) = python::call(subject, "len") {
        return Some((arguments[0], Guard::Length(value)));
    }
    let keys = python::call(subject, "list")
        .and_then(|(it, place)| Some((python::call(it[0], "dict.keys")?.0[0], place)));
    Some(
        keys.map_or((subject, Guard::Equals(value)), |(dict, place)| {
            (dict, Guard::Key(place, value))
        }),
    )
}

impl Guard<'_> {
    pub fn leaf(&self, source: &str) -> Leaf {
        let path = source::path(source);
        let (path, plain) = match *self {
            Self::Equals(value) => (path, literal(value, source::is_global(source))),
            Self::Length(length) => (
                format!("len({path})"),
                plain(Structure, length, &[traits::LENGTH]),
            ),
            Self::Key(place, key) => (
                format!("list({path}){place}"),
                plain(Structure, key, &[traits::KEYS]),
            ),
            Self::Contains(key, is_there) => (
                format!("{path}[{key}]"),
                plain(
                    Structure,
                    if is_there { "present" } else { "missing" },
                    &[traits::KEYS],
                ),
            ),
            Self::Type(id, class) => {
                let is_local = class.is_some_and(|it| it.contains("<locals>"));
                let all = [traits::CLASS, traits::LOCAL];
                (
                    format!("{path}.__class__"),
                    identified(
                        plain(
                            Object,
                            short(class, "one class"),
                            &all[..=usize::from(is_local)],
                        ),
                        id,
                    ),
                )
            }
            Self::Identity(id, class)
                if path.ends_with(".__code__") || class == Some("function") =>
            {
                (
                    path,
                    identified(plain(Object, "a function", &[traits::FUNCTION]), id),
                )
            }
            Self::Identity(id, class) => (
                path,
                identified(plain(Object, short(class, "one object"), &[]), id),
            ),
        };
        Leaf::new(path, Value::Plain(plain))
    }
}

/// The leaf of a value of which only the class is known. A program has few classes, so one that is
/// used in place of another is like a mode.
pub fn of_class(source: &str, class: &str) -> Leaf {
    let is_number = ["int", "float"].contains(&class);
    let value = match class {
        _ if is_number => plain(Static, &format!("any {class}"), &[traits::NUMBER]),
        _ if !class.contains('.') || PLAIN_TYPES.contains(&class) => {
            plain(Structure, short(Some(class), ""), &[])
        }
        _ => plain(Mode, short(Some(class), ""), &[]),
    };
    Leaf {
        dynamic: is_number.into(),
        ..Leaf::new(source::path(source), Value::Plain(value))
    }
}

pub fn plain(kind: ChangeKind, shown: &str, traits: &[&str]) -> Plain {
    // What is cut off may be what differs.
    let digest = (shown.len() > MAX_SHOWN).then(|| crate::key::digest(shown.as_bytes()).into());
    Plain {
        kind,
        shown: words::shorten(shown, MAX_SHOWN).into(),
        digest,
        traits: traits.iter().map(|&it| it.into()).collect(),
    }
}

fn literal(value: &str, is_global: bool) -> Plain {
    match value {
        "None" => plain(Structure, value, &[]),
        "True" | "False" => plain(Mode, value, &[]),
        _ if python::unquoted(value).is_some_and(|it| MODES.contains(&it)) => {
            plain(Mode, value, &[])
        }
        _ if python::is_number(value) => plain(
            Static,
            value,
            &[traits::NUMBER, traits::GLOBAL][..=usize::from(is_global)],
        ),
        _ => plain(Static, value, &[]),
    }
}

fn identified(plain: Plain, id: &str) -> Plain {
    Plain {
        digest: Some(Rc::from(id)),
        ..plain
    }
}

fn short<'a>(class: Option<&'a str>, otherwise: &'a str) -> &'a str {
    class
        .and_then(|it| it.rsplit('.').next())
        .unwrap_or(otherwise)
}
