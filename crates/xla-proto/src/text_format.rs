//! Protobuf's text format, in which XLA dumps its options and the tables hold values.

use whymiss_limits::{MESSAGE_DEPTH, PROTO_FIELDS};

use crate::error::{Cause, Error, check_limit};
use crate::schema::{Kind, Label, Member, Schema};
use crate::wire::{Message, Value};

pub(crate) struct TextField<'a> {
    pub name: &'a str,
    /// Several for `name: [a, b]`.
    pub values: Vec<TextValue<'a>>,
}

pub(crate) enum TextValue<'a> {
    Word(&'a str),
    Quoted(Vec<u8>),
    Message(Vec<TextField<'a>>),
}

pub(crate) fn parse(text: &str) -> Result<Vec<TextField<'_>>, Error> {
    let mut parser = Parser {
        text,
        rest: text,
        values: 0,
    };
    let fields = parser.fields(0)?;
    if parser.rest.is_empty() {
        Ok(fields)
    } else {
        Err(parser.expected("a field's name"))
    }
}

/// A field's values as protobuf would write them, or `None` if the text does not fit its type.
pub(crate) fn encode(
    schema: &Schema,
    member: &Member,
    texts: &[TextValue],
) -> Option<Vec<Value<'static>>> {
    let values = texts
        .iter()
        .map(|text| encode_one(schema, member.kind, text));
    let values: Vec<_> = values.collect::<Option<_>>()?;
    Some(match (member.label, values.first()) {
        (Label::List, Some(Value::Varint(_))) => {
            vec![Value::packed(values.iter().flat_map(Value::integers))]
        }
        _ => values,
    })
}

fn encode_one(schema: &Schema, kind: Kind, text: &TextValue) -> Option<Value<'static>> {
    let integer = |number: i64| Value::Varint(number as u64);
    Some(match (kind, text) {
        (Kind::Bool, TextValue::Word(word)) => integer(word.parse::<bool>().ok()?.into()),
        (Kind::Signed, TextValue::Word(word)) => integer(word.parse().ok()?),
        (Kind::Unsigned, TextValue::Word(word)) => Value::Varint(word.parse().ok()?),
        (Kind::Float, TextValue::Word(word)) => Value::Fixed32(word.parse::<f32>().ok()?.to_bits()),
        (Kind::Double, TextValue::Word(word)) => {
            Value::Fixed64(word.parse::<f64>().ok()?.to_bits())
        }
        (Kind::Enum(owner), TextValue::Word(word)) => integer(
            schema
                .named(owner, word)
                .map(|value| value.number)
                .or(word.parse().ok())?,
        ),
        (Kind::Text | Kind::Bytes, TextValue::Quoted(bytes)) => Value::owned(bytes.clone()),
        (Kind::Message(owner), TextValue::Message(fields)) => {
            let mut entries = Vec::new();
            for field in fields {
                let member = schema.named(owner, field.name)?;
                let values = encode(schema, member, &field.values)?;
                entries.extend(values.into_iter().map(|value| (member.tag(), value)));
            }
            Value::owned(Message::from_iter(entries).to_bytes())
        }
        _ => return None,
    })
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    values: usize,
}

impl<'a> Parser<'a> {
    fn fields(&mut self, depth: u64) -> Result<Vec<TextField<'a>>, Error> {
        check_limit(&MESSAGE_DEPTH, depth, self.offset())?;
        let mut fields = Vec::new();
        while let Some(name) = self.word() {
            if !self.eat(':') && !self.rest.starts_with('{') {
                return Err(self.expected("`:` or `{` after a field's name"));
            }
            let values = if self.eat('[') {
                self.list(depth)?
            } else {
                vec![self.value(depth)?]
            };
            self.count()?;
            fields.push(TextField { name, values });
            let _ = self.eat(',') || self.eat(';');
        }
        Ok(fields)
    }

    fn list(&mut self, depth: u64) -> Result<Vec<TextValue<'a>>, Error> {
        let mut values = Vec::new();
        while !self.eat(']') {
            self.count()?;
            values.push(self.value(depth)?);
            self.eat(',');
        }
        Ok(values)
    }

    fn value(&mut self, depth: u64) -> Result<TextValue<'a>, Error> {
        if self.eat('{') {
            let fields = self.fields(depth + 1)?;
            return if self.eat('}') {
                Ok(TextValue::Message(fields))
            } else {
                Err(self.expected("`}`"))
            };
        }
        match [b'"', b'\'']
            .into_iter()
            .find(|&quote| self.eat(quote.into()))
        {
            Some(quote) => self.quoted(quote).map(TextValue::Quoted),
            None => self
                .word()
                .map(TextValue::Word)
                .ok_or_else(|| self.expected("a value")),
        }
    }

    fn quoted(&mut self, quote: u8) -> Result<Vec<u8>, Error> {
        let (bytes, mut at, mut out) = (self.rest.as_bytes(), 0, Vec::new());
        loop {
            let (byte, width) = match bytes[at..] {
                [] | [b'\n', ..] => return Err(self.expected("a closing quote on this line")),
                [byte, ..] if byte == quote => break,
                [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                    ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte, ..] => (byte, 2),
                [byte, ..] => (byte, 1),
            };
            out.push(byte);
            at += width;
        }
        self.rest = &self.rest[at + 1..];
        Ok(out)
    }

    fn word(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let rest = self
            .rest
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        let word = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.skip_blanks();
        self.rest
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start();
        // Newer protobuf starts its debug strings with a link, so that nobody parses them.
        while self.rest.starts_with('#') || self.rest.starts_with("goo.gle/") {
            self.rest = self
                .rest
                .split_once('\n')
                .unwrap_or_default()
                .1
                .trim_start();
        }
    }

    fn count(&mut self) -> Result<(), Error> {
        self.values += 1;
        check_limit(&PROTO_FIELDS, self.values, self.offset())
    }

    fn expected(&self, what: &'static str) -> Error {
        Cause::Expected(what).at(self.offset())
    }

    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }
}
