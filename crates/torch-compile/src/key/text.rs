//! Prints a pickled value much as Python would.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::pickle::{Kind, NodeId, Pickle};

const MAX_LENGTH: usize = 4096;
const MAX_DEPTH: usize = 32;

impl Pickle {
    /// As `str()` does, so a string has no quotes.
    pub fn text(&self, id: NodeId) -> String {
        match self[id].kind {
            Kind::Str(_) => String::from_utf8_lossy(self.content(id)).into_owned(),
            _ => self.repr(id),
        }
    }

    pub fn repr(&self, id: NodeId) -> String {
        let (pickle, mut text) = (self, String::new());
        if (Printer { pickle, depth: 0 }).value(id, &mut text).is_err() {
            text.push('…');
        }
        text
    }

    /// The last part of the name of a class or a function, or of what makes an object.
    fn name(&self, id: NodeId) -> NodeId {
        match (self[id].kind, &self[id].items[..]) {
            (Kind::Global, &[_, name]) => name,
            (Kind::Object, &[maker, ..]) => self.name(maker),
            _ => id,
        }
    }
}

/// It fails once it has printed enough.
#[derive(Clone, Copy)]
struct Printer<'a> {
    pickle: &'a Pickle,
    depth: usize,
}

impl Printer<'_> {
    fn value(mut self, id: NodeId, out: &mut String) -> fmt::Result {
        if out.len() > MAX_LENGTH || self.depth > MAX_DEPTH {
            return Err(fmt::Error);
        }
        self.depth += 1;
        let (items, content) = (&self.pickle[id].items, self.pickle.content(id));
        let content = &content[..content.len().min(MAX_LENGTH)];
        let lossy = String::from_utf8_lossy;
        match self.pickle[id].kind {
            Kind::None => out.write_str("None"),
            Kind::Bool(it) => out.write_str(if it { "True" } else { "False" }),
            Kind::Int(it) => write!(out, "{it}"),
            Kind::Float(it) => write!(out, "{it:?}"),
            Kind::LongInt(..=16) => {
                let sign = -i128::from(content.last() >= Some(&0x80));
                let shifted = |all, &it| all << 8 | i128::from(it);
                write!(out, "{}", content.iter().rfold(sign, shifted))
            }
            Kind::LongInt(_) | Kind::Bytes(_) => out.write_str(&hex::encode(content)),
            Kind::Str(_) => write!(out, "'{}'", lossy(content)),
            Kind::OldGlobal(_) => out.write_str(&lossy(content).trim().replace('\n', ".")),
            Kind::Global => {
                let parts = items.iter().map(|&it| self.pickle.content(it));
                let parts = parts.filter(|it| it.len() < MAX_LENGTH);
                out.write_str(&parts.take(2).map(lossy).join("."))
            }
            Kind::Tuple if items.len() == 1 => self.items(items, ["(", ", ", ",)"], out),
            Kind::Tuple => self.items(items, ["(", ", ", ")"], out),
            Kind::List => self.items(items, ["[", ", ", "]"], out),
            Kind::Set => self.items(items, ["{", ", ", "}"], out),
            Kind::Dict => self.items(items, ["{", ": ", "}"], out),
            Kind::Object => self.object(id, out),
            Kind::Again(it) => self.value(it, out),
        }
    }

    fn object(self, id: NodeId, out: &mut String) -> fmt::Result {
        let (pickle, items) = (self.pickle, &self.pickle[id].items);
        let (name, arguments) = (pickle.name(id), &pickle[items[1]].items[..]);
        match (pickle[name].kind, arguments) {
            // torch wraps what stands in for a tensor or a size in this function.
            (_, &[only]) if pickle.content(name) == b"_ident" => return self.value(only, out),
            (Kind::Str(_), _) => *out += &pickle.text(name),
            _ => self.value(name, out)?,
        }
        match pickle.state(id).filter(|_| arguments.is_empty()) {
            Some(state) => self.items(&pickle[state].items, ["(", "=", ")"], out),
            None => self.items(arguments.iter().chain(&items[2..]), ["(", ", ", ")"], out),
        }
    }

    /// `between` stands between the first item and the second, the third and the fourth, and so on.
    fn items<'a>(
        self,
        items: impl IntoIterator<Item = &'a NodeId>,
        [open, between, close]: [&str; 3],
        out: &mut String,
    ) -> fmt::Result {
        *out += open;
        for (at, &item) in items.into_iter().enumerate() {
            *out += if at > 0 { [", ", between][at % 2] } else { "" };
            match (between, at % 2) {
                ("=", 0) => *out += &String::from_utf8_lossy(self.pickle.content(item)),
                _ => self.value(item, out)?,
            }
        }
        out.write_str(close)
    }
}
