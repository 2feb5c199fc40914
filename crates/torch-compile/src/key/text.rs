//! Prints a pickled value much as Python would.

use std::fmt::{self, Write};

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
        let mut printer = Printer {
            pickle: self,
            text: String::new(),
            depth: 0,
        };
        if printer.value(id).is_err() {
            printer.text.push('…');
        }
        printer.text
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
struct Printer<'a> {
    pickle: &'a Pickle,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn value(&mut self, id: NodeId) -> fmt::Result {
        if self.text.len() > MAX_LENGTH || self.depth > MAX_DEPTH {
            return Err(fmt::Error);
        }
        self.depth += 1;
        let (node, content) = (&self.pickle[id], self.pickle.content(id));
        let content = &content[..content.len().min(MAX_LENGTH)];
        match node.kind {
            Kind::None => self.text += "None",
            Kind::Bool(it) => self.text += if it { "True" } else { "False" },
            Kind::Int(it) => write!(self.text, "{it}")?,
            Kind::Float(it) => write!(self.text, "{it:?}")?,
            Kind::LongInt(..=16) => {
                let sign = -i128::from(content.last().is_some_and(|&it| it >= 0x80));
                write!(
                    self.text,
                    "{}",
                    content
                        .iter()
                        .rev()
                        .fold(sign, |all, &it| all << 8 | i128::from(it))
                )?;
            }
            Kind::LongInt(_) | Kind::Bytes(_) => self.text += &hex::encode(content),
            Kind::Str(_) => write!(self.text, "'{}'", String::from_utf8_lossy(content))?,
            Kind::OldGlobal(_) => {
                self.text += &String::from_utf8_lossy(content).trim().replace('\n', ".")
            }
            Kind::Global => {
                let parts = node
                    .items
                    .iter()
                    .map(|&it| self.pickle.content(it))
                    .filter(|it| it.len() < MAX_LENGTH);
                self.text += &Vec::from_iter(parts.take(2).map(String::from_utf8_lossy)).join(".");
            }
            Kind::Tuple if node.items.len() == 1 => self.items("(", &node.items, ",)")?,
            Kind::Tuple => self.items("(", &node.items, ")")?,
            Kind::List => self.items("[", &node.items, "]")?,
            Kind::Set => self.items("{", &node.items, "}")?,
            Kind::Dict => self.pairs(id, ["{", ": ", "}"])?,
            Kind::Object => self.object(id)?,
            Kind::Again(it) => self.value(it)?,
        }
        self.depth -= 1;
        Ok(())
    }

    fn object(&mut self, id: NodeId) -> fmt::Result {
        let (pickle, items) = (self.pickle, &self.pickle[id].items);
        let (name, arguments) = (pickle.name(id), &pickle[items[1]].items);
        // torch wraps what stands in for a tensor or a size in this function.
        if let (b"_ident", &[only]) = (pickle.content(name), &arguments[..]) {
            return self.value(only);
        }
        match pickle[name].kind {
            Kind::Str(_) => self.text += &pickle.text(name),
            _ => self.value(name)?,
        }
        match pickle.state(id).filter(|_| arguments.is_empty()) {
            Some(state) => self.pairs(state, ["(", "=", ")"]),
            None => self.items("(", arguments.iter().chain(&items[2..]), ")"),
        }
    }

    fn items<'a>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = &'a NodeId>,
        close: &str,
    ) -> fmt::Result {
        self.text += open;
        for (at, &item) in items.into_iter().enumerate() {
            self.text += if at > 0 { ", " } else { "" };
            self.value(item)?;
        }
        self.text.write_str(close)
    }

    fn pairs(&mut self, dict: NodeId, [open, between, close]: [&str; 3]) -> fmt::Result {
        self.text += open;
        for (at, (key, value)) in self.pickle.pairs(dict).enumerate() {
            self.text += if at > 0 { ", " } else { "" };
            match between {
                "=" => self.text += &String::from_utf8_lossy(self.pickle.content(key)),
                _ => self.value(key)?,
            }
            self.text += between;
            self.value(value)?;
        }
        self.text.write_str(close)
    }
}
