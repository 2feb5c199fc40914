//! What one guard requires of one value.

use whymiss_report::ChangeKind::*;

use crate::prelude::*;

const MAX_SHOWN: usize = 200;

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
    let negated = text.strip_prefix("not ");
    let test = negated.unwrap_or(text);
    if let Some((it, _)) = python::call(test, "___dict_contains") {
        return Some((it.get(1)?, Guard::Contains(it[0], negated.is_none())));
    }
    if let Some((it, after)) = python::call(text, "___check_type_id") {
        return Some((it[0], Guard::Type(it.get(1)?, after.split('\'').nth(1))));
    }
    if let Some((it, after)) = python::call(text, "___check_obj_id") {
        return Some((it[0], Guard::Identity(it.get(1)?, after.split('\'').nth(1))));
    }
    let Some((subject, rest)) = python::split_once(test, " ") else {
        return Some((negated?, Guard::Length("0")));
    };
    let none = (rest == "is None").then_some("None");
    let value = rest.strip_prefix("== ").or(none)?;
    let is_literal = !value.contains("L['") && !source::has_sizes(value);
    if negated.is_some() || !is_literal || subject.starts_with('(') {
        None
    } else if let Some((arguments, "")) = python::call(subject, "len") {
        Some((arguments[0], Guard::Length(value)))
    } else if let Some((keys, place)) = python::call(subject, "list")
        && let Some((dict, _)) = python::call(keys[0], "dict.keys")
    {
        Some((dict[0], Guard::Key(place, value)))
    } else {
        Some((subject, Guard::Equals(value)))
    }
}

impl Guard<'_> {
    /// The user's name for what it tests.
    pub fn path(&self, source: &str) -> String {
        let path = source::path(source);
        match self {
            Self::Equals(_) | Self::Identity(..) => path,
            Self::Length(_) => format!("len({path})"),
            Self::Key(place, _) => format!("list({path}){place}"),
            Self::Contains(key, _) => format!("{path}[{key}]"),
            Self::Type(..) => format!("{path}.__class__"),
        }
    }

    pub fn value(&self, source: &str) -> Plain {
        let mut value = match *self {
            Self::Equals("None") => plain(Structure, "None", &[]),
            Self::Equals(it) if is_mode(it) => plain(Mode, it, &[]),
            Self::Equals(it) if python::is_number(it) => {
                let number = plain(Static, it, &[traits::NUMBER]);
                marked(number, traits::GLOBAL, source.starts_with("G["))
            }
            Self::Equals(it) => plain(Static, it, &[]),
            Self::Length(length) => plain(Structure, length, &[traits::LENGTH]),
            Self::Key(_, key) => plain(Structure, key, &[traits::KEYS]),
            Self::Contains(_, true) => plain(Structure, "present", &[traits::KEYS]),
            Self::Contains(_, false) => plain(Structure, "missing", &[traits::KEYS]),
            Self::Type(_, class) => {
                let is_local = class.is_some_and(|it| it.contains("<locals>"));
                let class = plain(Object, class.map_or("one class", short), &[traits::CLASS]);
                marked(class, traits::LOCAL, is_local)
            }
            Self::Identity(_, it) if source.ends_with(".__code__") || it == Some("function") => {
                plain(Object, "a function", &[traits::FUNCTION])
            }
            Self::Identity(_, class) => plain(Object, class.map_or("one object", short), &[]),
        };
        if let Self::Type(address, _) | Self::Identity(address, _) = *self {
            value.digest = Some(address.into());
        }
        value
    }
}

/// A value of which only the class is known. A program has few classes, so one that is used in
/// place of another is like a mode.
pub fn of_class(class: &str) -> Plain {
    match class {
        "int" | "float" => plain(Static, &format!("any {class}"), &[traits::NUMBER]),
        "torch.Tensor" | "torch.nn.parameter.Parameter" | "numpy.ndarray" => {
            plain(Structure, short(class), &[])
        }
        _ if !class.contains('.') => plain(Structure, class, &[]),
        _ => plain(Mode, short(class), &[]),
    }
}

pub fn leaf(path: &str, value: Plain) -> Leaf {
    Leaf::new(path, Value::Plain(value))
}

pub fn plain(kind: ChangeKind, shown: &str, traits: &[&str]) -> Plain {
    Plain {
        kind,
        shown: words::shorten(shown, MAX_SHOWN).into(),
        // What is cut off may be what differs.
        digest: (shown.len() > MAX_SHOWN).then(|| crate::key::digest(shown.as_bytes()).into()),
        traits: traits.iter().map(|&it| it.into()).collect(),
    }
}

/// With one more trait, if that holds.
pub fn marked(mut value: Plain, name: &str, holds: bool) -> Plain {
    if holds {
        value.traits = value.traits.iter().cloned().chain([name.into()]).collect();
    }
    value
}

fn is_mode(value: &str) -> bool {
    match python::unquoted(value).unwrap_or_default() {
        "train" | "training" | "eval" | "evaluation" | "test" | "valid" | "validation" => true,
        _ => ["True", "False"].contains(&value),
    }
}

fn short(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}
