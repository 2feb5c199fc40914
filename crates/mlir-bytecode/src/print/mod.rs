//! Prints attributes, types and operations as MLIR text of bounded length.
//!
//! The text is for people. It is MLIR's generic form, except that floats are as short as they can
//! be and whatever is long ends in `...`.

mod builtin;
mod hlo;
mod listing;
mod operation;
mod sdy;

use std::fmt::{self, Display, Write};

pub use listing::{Excerpt, Line};
pub use operation::Printer;
use whymiss_limits::ATTRIBUTE_DEPTH;

use crate::encoding::{Family, Sort};
use crate::view::{Attribute, Encoded, Type};

/// The room that `Display` gives an attribute or a type.
const DISPLAY_ROOM: usize = 600;

/// Text, and whether it tells the whole story.
pub struct Printed {
    pub text: String,
    pub is_complete: bool,
}

impl Attribute<'_> {
    /// Prints about `room` bytes at most.
    pub fn print(self, room: usize) -> Printed {
        Text::print(room, |text| text.attribute(self))
    }
}

impl Type<'_> {
    /// Prints about `room` bytes at most.
    pub fn print(self, room: usize) -> Printed {
        Text::print(room, |text| text.value_type(self))
    }
}

impl Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print(DISPLAY_ROOM).text)
    }
}

impl Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print(DISPLAY_ROOM).text)
    }
}

/// `None` when printing cannot go on: the room has run out, or a body is not as expected.
type Step = Option<()>;

/// Text being printed. Every entry takes up room, so sharing and cycles cannot make it run long.
struct Text {
    text: String,
    room: usize,
    depth: usize,
    is_complete: bool,
}

impl Text {
    fn print(room: usize, print: impl FnOnce(&mut Self) -> Step) -> Printed {
        let mut text = Self {
            text: String::with_capacity(room.min(64)),
            room,
            depth: 0,
            is_complete: true,
        };
        if print(&mut text).is_none() {
            text.text.push_str("...");
            text.is_complete = false;
        }
        Printed {
            text: text.text,
            is_complete: text.is_complete,
        }
    }

    fn attribute(&mut self, attribute: Attribute<'_>) -> Step {
        self.entry(attribute.encoded(), Sort::Attribute, |text| {
            let encoded = attribute.encoded();
            let (code, fields) = encoded.decode()?;
            match encoded.family() {
                Family::Builtin => text.builtin_attribute(attribute, code, fields),
                Family::Sdy => text.sdy_attribute(code, fields),
                family => text.hlo_attribute(family, family.stablehlo_code(code)?, fields),
            }
        })
    }

    fn value_type(&mut self, value_type: Type<'_>) -> Step {
        self.entry(value_type.encoded(), Sort::Type, |text| {
            let encoded = value_type.encoded();
            let (code, fields) = encoded.decode()?;
            match encoded.family() {
                Family::Builtin => text.builtin_type(code, fields),
                family => text.hlo_type(family, code, fields),
            }
        })
    }

    /// Prints an entry with `decoded`, or else as its code and bytes.
    fn entry(
        &mut self,
        encoded: Encoded<'_>,
        sort: Sort,
        decoded: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        if let Some(text) = encoded.text() {
            self.room = self.room.checked_sub(1)?;
            return self.lossy(text);
        }
        let is_lazy = sort == Sort::Attribute
            && encoded
                .builtin()
                .is_some_and(|(code, _)| builtin::is_decoded_lazily(code));
        if encoded.is_long() && !is_lazy {
            return None;
        }
        let start = self.text.len();
        let printed = self.nested(decoded);
        if printed.is_some() || self.room == 0 {
            return printed;
        }
        self.text.truncate(start);
        self.is_complete = false;
        let module = encoded.module;
        let (code, fields) = encoded.decode()?;
        self.put(if sort == Sort::Attribute { "#" } else { "!" })?;
        self.lossy(&module.strings[module.dialects[encoded.entry.dialect.index()].name.index()])?;
        self.show(format_args!("<code {code}"))?;
        fields
            .cursor
            .rest()
            .iter()
            .try_for_each(|byte| self.show(format_args!(" {byte:02x}")))?;
        self.put(">")
    }

    fn nested(&mut self, print: impl FnOnce(&mut Self) -> Step) -> Step {
        if ATTRIBUTE_DEPTH.check(self.depth + 1).is_err() {
            self.room = 0;
        }
        self.room = self.room.checked_sub(1)?;
        self.depth += 1;
        let printed = print(self);
        self.depth -= 1;
        printed
    }

    fn put(&mut self, piece: &str) -> Step {
        let fitting = &piece[..piece.floor_char_boundary(self.room)];
        self.text.push_str(fitting);
        let fits = fitting.len() == piece.len();
        self.room = if fits { self.room - piece.len() } else { 0 };
        fits.then_some(())
    }

    fn show(&mut self, value: impl Display) -> Step {
        write!(self, "{value}").ok()
    }

    fn lossy(&mut self, bytes: &[u8]) -> Step {
        self.put(&String::from_utf8_lossy(
            &bytes[..bytes.len().min(self.room + 1)],
        ))
    }

    /// A string in quotes, escaped as MLIR does.
    fn quoted(&mut self, bytes: &[u8]) -> Step {
        self.put("\"")?;
        for &byte in bytes {
            match byte {
                b'\\' => self.put("\\\\"),
                b' '..=b'~' if byte != b'"' => self.put(char::from(byte).encode_utf8(&mut [0])),
                _ => self.show(format_args!("\\{byte:02X}")),
            }?;
        }
        self.put("\"")
    }

    /// A key or a symbol, in quotes unless it is a plain word.
    fn word(&mut self, bytes: &[u8]) -> Step {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
        if !bytes.is_empty() && bytes.iter().take(self.room).all(is_plain) {
            self.lossy(bytes)
        } else {
            self.quoted(bytes)
        }
    }

    /// Items with commas between them.
    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> Step,
    ) -> Step {
        self.put(open)?;
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ")?;
            }
            print(self, item)?;
        }
        self.put(close)
    }

    fn numbers(&mut self, numbers: &[i64]) -> Step {
        self.list(["[", "]"], numbers, Self::show)
    }
}

impl Write for Text {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.put(piece).ok_or(fmt::Error)
    }
}
