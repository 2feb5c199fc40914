//! What XLA's protos look like in each jaxlib.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use whymiss_release::{Coverage, Release};

use crate::error::{Cause, Error};
use crate::table::{self, Span};
use crate::wire::{Message, Reader, Record, Value};

/// The names, types and defaults of one jaxlib's protos.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schema {
    jaxlib: Release,
}

impl Schema {
    /// A release that the tables lack gets the one before it, or else the oldest.
    pub fn of(jaxlib: Release) -> Self {
        Self { jaxlib }
    }

    pub fn newest() -> Self {
        Self::of(*TABLE.releases.last().expect("the table lists releases"))
    }

    /// The jaxlibs that the tables were made from, oldest first.
    pub fn releases() -> &'static [Release] {
        &TABLE.releases
    }

    pub fn jaxlib(&self) -> Release {
        self.jaxlib
    }

    /// Whether the tables were made from this very release.
    pub fn coverage(&self) -> Coverage {
        self.jaxlib
            .served_by(&TABLE.releases)
            .map_or(Coverage::Newer, |(_, coverage)| coverage)
    }

    pub(crate) fn members(&self, owner: &str) -> impl Iterator<Item = &'static Member> + use<> {
        let jaxlib = self.jaxlib;
        all_members(owner)
            .iter()
            .filter(move |member| member.span.contains(jaxlib))
    }

    pub(crate) fn numbered(&self, owner: &str, number: i64) -> Option<&'static Member> {
        all_numbered(owner, number)
            .iter()
            .find(|member| member.span.contains(self.jaxlib))
    }

    pub(crate) fn named(&self, owner: &str, name: &str) -> Option<&'static Member> {
        let mut members = Section::of(owner)?.by_name().get(name)?.iter().copied();
        members.find(|member| member.span.contains(self.jaxlib))
    }
}

/// A field of a message, or a value of an enum.
#[derive(Debug)]
pub(crate) struct Member {
    pub number: i64,
    pub name: &'static str,
    pub label: Label,
    pub kind: Kind,
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    /// Zero is not written.
    Implicit,
    /// Zero is written, and differs from absent.
    Explicit,
    List,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Double,
    Text,
    Bytes,
    Enum(&'static str),
    Message(&'static str),
}

impl Member {
    pub fn tag(&self) -> u32 {
        self.number as u32
    }

    pub fn is_repeated(&self) -> bool {
        matches!(self.label, Label::List | Label::Map)
    }

    pub fn zero(&self) -> Value<'static> {
        match self.kind {
            Kind::Bool | Kind::Signed | Kind::Unsigned | Kind::Enum(_) => Value::Varint(0),
            Kind::Float => Value::Fixed32(0),
            Kind::Double => Value::Fixed64(0),
            Kind::Text | Kind::Bytes | Kind::Message(_) => Value::owned([]),
        }
    }

    /// Whether this field can have such a value on the wire.
    fn admits(&self, value: &Value) -> bool {
        let packed = self.is_repeated() && value.bytes().is_some();
        packed || std::mem::discriminant(value) == std::mem::discriminant(&self.zero())
    }

    fn parse(row: &'static str, span: Span) -> Option<Self> {
        let mut words = row.split(' ');
        let (number, name) = (words.next()?.parse().ok()?, words.next()?);
        let marked = words.next().unwrap_or("int32");
        let label = match marked.as_bytes().first() {
            Some(b'?') => Label::Explicit,
            Some(b'*') => Label::List,
            Some(b'%') => Label::Map,
            _ => Label::Implicit,
        };
        let kind = match marked.trim_start_matches(['?', '*', '%']) {
            "bool" => Kind::Bool,
            "int32" | "int64" => Kind::Signed,
            "uint32" | "uint64" => Kind::Unsigned,
            "float" => Kind::Float,
            "double" => Kind::Double,
            "string" => Kind::Text,
            "bytes" => Kind::Bytes,
            other => other
                .strip_prefix("enum:")
                .map_or(Kind::Message(other), Kind::Enum),
        };
        Some(Self {
            number,
            name,
            label,
            kind,
            span,
        })
    }
}

/// What this number has meant in any release, for data whose release is not known.
pub(crate) fn all_numbered(owner: &str, number: i64) -> &'static [Member] {
    with_number(all_members(owner), number)
}

fn with_number(members: &[Member], number: i64) -> &[Member] {
    let start = members.partition_point(|member| member.number < number);
    let rest = &members[start..];
    &rest[..rest.iter().take_while(|it| it.number == number).count()]
}

/// Whether no record has a wire type that its field of `owner` has never had.
pub(crate) fn all_fit<'a>(owner: &str, mut records: impl Iterator<Item = Record<'a>>) -> bool {
    let members = all_members(owner);
    records.all(|record| misfit(members, &record).is_none())
}

/// The field's name, if it is known and has never had this wire type.
fn misfit(members: &[Member], record: &Record) -> Option<&'static str> {
    let members = with_number(members, record.number.into());
    members
        .last()
        .filter(|_| !members.iter().any(|member| member.admits(&record.value)))
        .map(|member| member.name)
}

impl<'a> Message<'a> {
    /// Like [`Message::read`], but refuses a field of `owner` that has the wrong wire type.
    pub(crate) fn read_as(owner: &str, reader: Reader<'a>) -> Result<Self, Error> {
        let message = Self::read(reader)?;
        let members = all_members(owner);
        let wrong =
            |record: Record| Some(Cause::WrongType(misfit(members, &record)?).at(record.offset));
        reader.flatten().find_map(wrong).map_or(Ok(message), Err)
    }
}

fn all_members(owner: &str) -> &'static [Member] {
    Section::of(owner).map_or(&[], Section::members)
}

struct Table {
    releases: Vec<Release>,
    sections: Vec<Section>,
}

/// A message or an enum. Its rows are parsed when first needed.
struct Section {
    owner: &'static str,
    rows: &'static str,
    members: OnceLock<Vec<Member>>,
    by_name: OnceLock<HashMap<&'static str, Vec<&'static Member>>>,
}

impl Section {
    fn of(owner: &str) -> Option<&'static Self> {
        let index = TABLE.sections.binary_search_by_key(&owner, |it| it.owner);
        Some(&TABLE.sections[index.ok()?])
    }

    /// In order of number.
    fn members(&self) -> &[Member] {
        self.members.get_or_init(|| {
            table::rows(self.rows)
                .filter_map(|(row, span)| Member::parse(row, span))
                .collect()
        })
    }

    /// Each lookup sets some twenty debug options by name, and there are hundreds.
    fn by_name(&'static self) -> &'static HashMap<&'static str, Vec<&'static Member>> {
        self.by_name.get_or_init(|| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::with_capacity(self.members().len());
            for member in self.members() {
                by_name.entry(member.name).or_default().push(member);
            }
            by_name
        })
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let text = include_str!("../tables/schemas.txt");
    let (header, sections) = text.split_once("\n[").unwrap_or_default();
    let releases = header.lines().last().unwrap_or_default().split(' ');
    let sections = sections
        .split('[')
        .filter_map(|section| section.split_once("]\n"));
    Table {
        releases: releases.filter_map(|word| word.parse().ok()).collect(),
        sections: sections
            .map(|(owner, rows)| Section {
                owner,
                rows,
                members: OnceLock::new(),
                by_name: OnceLock::new(),
            })
            .collect(),
    }
});
