//! Protobuf's wire format, with no schema.

use std::borrow::Cow;

use prost::encoding::{WireType, decode_varint, encode_key, encode_varint};
use whymiss_limits::{PROTO_FIELDS, PROTO_SIZE};

use crate::error::{Cause, Error, check_limit};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value<'a> {
    Varint(u64),
    Fixed32(u32),
    Fixed64(u64),
    Bytes(Cow<'a, [u8]>),
}

impl Value<'_> {
    pub fn owned(bytes: impl Into<Vec<u8>>) -> Value<'static> {
        Value::Bytes(Cow::Owned(bytes.into()))
    }

    pub fn packed(numbers: impl IntoIterator<Item = i64>) -> Value<'static> {
        let mut bytes = Vec::new();
        numbers
            .into_iter()
            .for_each(|number| encode_varint(number as u64, &mut bytes));
        Value::owned(bytes)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Self::Varint(number) | Self::Fixed64(number) => *number == 0,
            Self::Fixed32(number) => *number == 0,
            Self::Bytes(bytes) => bytes.is_empty(),
        }
    }

    /// The one integer, or the packed ones as far as they can be read.
    pub fn integers(&self) -> impl Iterator<Item = i64> {
        let mut packed = self.bytes().unwrap_or_default();
        let single = match self {
            Self::Varint(number) => Some(*number),
            _ => None,
        };
        let unpacked = std::iter::from_fn(move || read_varint(&mut packed).ok());
        single
            .into_iter()
            .chain(unpacked)
            .map(|number| number as i64)
    }

    pub fn write(&self, number: u32, out: &mut Vec<u8>) {
        match self {
            Self::Varint(value) => {
                encode_key(number, WireType::Varint, out);
                encode_varint(*value, out);
            }
            Self::Fixed32(value) => prost::encoding::fixed32::encode(number, value, out),
            Self::Fixed64(value) => prost::encoding::fixed64::encode(number, value, out),
            Self::Bytes(bytes) => {
                encode_key(number, WireType::LengthDelimited, out);
                encode_varint(bytes.len() as u64, out);
                out.extend_from_slice(bytes);
            }
        }
    }

    fn into_owned(self) -> Value<'static> {
        match self {
            Self::Varint(number) => Value::Varint(number),
            Self::Fixed32(number) => Value::Fixed32(number),
            Self::Fixed64(number) => Value::Fixed64(number),
            Self::Bytes(bytes) => Value::owned(bytes),
        }
    }
}

/// One field as it stands in a file.
pub(crate) struct Record<'a> {
    pub number: u32,
    pub value: Value<'a>,
    /// Where the value starts, after its tag and length.
    pub offset: usize,
}

impl<'a> Record<'a> {
    /// A reader for the value, if it is length-delimited.
    pub fn nested(&self) -> Option<Reader<'a>> {
        match self.value {
            Value::Bytes(Cow::Borrowed(rest)) => Some(Reader {
                rest,
                offset: self.offset,
            }),
            _ => None,
        }
    }
}

/// The fields of one message, in the file's order. Ends after the first error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
    /// The place of `rest` in the whole file.
    pub offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            offset: 0,
        }
    }

    /// For a whole file. An empty one is a valid proto, but never what was meant.
    pub fn of_file(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.is_empty() {
            return Err(Cause::Empty.at(0));
        }
        Ok(Self::new(bytes))
    }

    /// The place in the whole file just after this message.
    pub fn end(self) -> usize {
        self.offset + self.rest.len()
    }

    /// For a message that is about to be copied.
    pub fn check_size(self) -> Result<(), Error> {
        check_limit(&PROTO_SIZE, self.rest.len(), self.offset)
    }

    /// The first length-delimited field with this number, as far as a cut file still has it.
    pub fn salvage(mut self, number: u32) -> Option<Reader<'a>> {
        loop {
            let before = self;
            match self.next()? {
                Ok(record) if record.number == number => return record.nested(),
                Ok(_) => {}
                Err(Error {
                    cause: Cause::CutField { field, has, .. },
                    offset,
                }) => {
                    let rest = &before.rest[before.rest.len() - has..];
                    return (field == number).then_some(Reader {
                        rest,
                        offset: offset - has,
                    });
                }
                Err(_) => return None,
            }
        }
    }

    /// Each length-delimited field with this number.
    pub fn nested(self, number: u32) -> impl Iterator<Item = Reader<'a>> {
        self.flatten()
            .filter(move |record| record.number == number)
            .filter_map(|record| record.nested())
    }

    pub fn varint(&mut self) -> Result<u64, Error> {
        let before = self.rest.len();
        let number = read_varint(&mut self.rest).map_err(|cause| {
            let end = if cause.is_cut() { before } else { 0 };
            cause.at(self.offset + end)
        })?;
        self.offset += before - self.rest.len();
        Ok(number)
    }

    pub fn take(&mut self, field: u32, needs: u64) -> Result<&'a [u8], Error> {
        let has = self.rest.len();
        let split = usize::try_from(needs)
            .ok()
            .and_then(|at| self.rest.split_at_checked(at));
        let cut = || Cause::CutField { field, needs, has }.at(self.end());
        let (taken, rest) = split.ok_or_else(cut)?;
        self.rest = rest;
        self.offset += taken.len();
        Ok(taken)
    }

    fn record(&mut self) -> Result<Record<'a>, Error> {
        let start = self.offset;
        let tag = self.varint()?;
        let bad_tag = || Cause::BadTag(tag).at(start);
        let number = u32::try_from(tag)
            .ok()
            .filter(|tag| tag >> 3 > 0)
            .ok_or_else(bad_tag)?
            >> 3;
        let mut offset = self.offset;
        let value = match WireType::try_from(tag & 7) {
            Ok(WireType::Varint) => Value::Varint(self.varint()?),
            Ok(WireType::ThirtyTwoBit) => {
                Value::Fixed32(little_endian(self.take(number, 4)?) as u32)
            }
            Ok(WireType::SixtyFourBit) => Value::Fixed64(little_endian(self.take(number, 8)?)),
            Ok(WireType::LengthDelimited) => {
                let length = self.varint()?;
                offset = self.offset;
                Value::Bytes(Cow::Borrowed(self.take(number, length)?))
            }
            _ => return Err(bad_tag()),
        };
        Ok(Record {
            number,
            value,
            offset,
        })
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Result<Record<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.record().inspect_err(|_| self.rest = &[]))
    }
}

fn read_varint(bytes: &mut &[u8]) -> Result<u64, Cause> {
    // prost allocates for each error, and the end of a packed list is no rare event.
    if bytes.len() < 10 && bytes.iter().all(|byte| byte & 0x80 != 0) {
        return Err(Cause::CutNumber);
    }
    decode_varint(bytes).map_err(|_| Cause::LongNumber)
}

/// Up to eight bytes as a number.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// A field's number and one of its values.
pub(crate) type Entry<'a> = (u32, Value<'a>);

/// One message with its fields in order of number, and repeats in the order given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Message<'a>(Vec<Entry<'a>>);

impl<'a> Message<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::read(Reader::new(bytes))
    }

    pub fn read(reader: Reader<'a>) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for record in reader {
            let Record {
                number,
                value,
                offset,
            } = record?;
            check_limit(&PROTO_FIELDS, entries.len() + 1, offset)?;
            entries.push((number, value));
        }
        Ok(entries.into_iter().collect())
    }

    pub fn entries(&self) -> &[Entry<'a>] {
        &self.0
    }

    /// The entries of each field in turn.
    pub fn fields(&self) -> impl Iterator<Item = &[Entry<'a>]> {
        self.0.chunk_by(|a, b| a.0 == b.0)
    }

    pub fn field(&self, number: u32) -> &[Entry<'a>] {
        &self.0[self.range(number)]
    }

    pub fn values(&self, number: u32) -> impl DoubleEndedIterator<Item = &Value<'a>> {
        self.field(number).iter().map(|(_, value)| value)
    }

    pub fn integers(&self, number: u32) -> impl Iterator<Item = i64> {
        self.values(number).flat_map(Value::integers)
    }

    pub fn integer(&self, number: u32) -> i64 {
        self.integers(number).last().unwrap_or(0)
    }

    pub fn bytes(&self, number: u32) -> Option<&[u8]> {
        self.values(number).next_back()?.bytes()
    }

    pub fn text(&self, number: u32) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(number).unwrap_or_default())
    }

    /// Replaces all the values of a field.
    pub fn set(&mut self, number: u32, values: impl IntoIterator<Item = Value<'a>>) {
        self.0.splice(
            self.range(number),
            values.into_iter().map(|value| (number, value)),
        );
    }

    pub fn remove(&mut self, number: u32) -> Vec<Value<'a>> {
        self.0
            .drain(self.range(number))
            .map(|(_, value)| value)
            .collect()
    }

    /// Orders a map's entries by key, as deterministic serialization does. A repeated key keeps
    /// its last value.
    pub fn sort_map(&mut self, number: u32) {
        let mut entries = self.remove(number);
        entries.reverse();
        entries.sort_by_cached_key(map_key);
        entries.dedup_by_key(|entry| map_key(entry));
        self.set(number, entries);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.0
            .iter()
            .for_each(|(number, value)| value.write(*number, &mut out));
        out
    }

    pub fn into_owned(self) -> Message<'static> {
        Message(
            self.0
                .into_iter()
                .map(|(number, value)| (number, value.into_owned()))
                .collect(),
        )
    }

    fn range(&self, number: u32) -> std::ops::Range<usize> {
        let start = self.0.partition_point(|entry| entry.0 < number);
        start..self.0.partition_point(|entry| entry.0 <= number)
    }
}

impl<'a> FromIterator<Entry<'a>> for Message<'a> {
    fn from_iter<I: IntoIterator<Item = Entry<'a>>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.0);
        Self(entries)
    }
}

/// The key of a map's entry, whether a number or a string, in a form that sorts as protobuf does.
fn map_key(entry: &Value) -> (i64, Vec<u8>) {
    let fields = Reader::new(entry.bytes().unwrap_or_default()).flatten();
    match fields
        .filter(|record| record.number == 1)
        .last()
        .map(|record| record.value)
    {
        Some(Value::Varint(number)) => (number as i64, Vec::new()),
        Some(Value::Bytes(text)) => (0, text.into_owned()),
        _ => (0, Vec::new()),
    }
}

/// A map's entry. Protobuf writes the key and the value even when they are empty.
pub(crate) fn map_entry(key: &[u8], value: &[u8]) -> Value<'static> {
    let entry = [
        (1, Value::Bytes(key.into())),
        (2, Value::Bytes(value.into())),
    ];
    Value::owned(Message::from_iter(entry).to_bytes())
}
