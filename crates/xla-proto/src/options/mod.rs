//! `CompileOptionsProto`, with the build options and debug options inside it.

mod access;
mod devices;
mod fields;
mod overrides;

pub use access::Setting;
pub use devices::DeviceAssignment;
pub use fields::{Field, FieldChange, diff};
pub use overrides::Override;

use std::sync::{LazyLock, OnceLock};

use whymiss_release::Release;

use crate::error::{Cause, Error};
use crate::schema::{Label, Schema, all_fit, all_numbered};
use crate::table;
use crate::wire::{Message, Reader, Value};

/// Compile options that keep every field, known or not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompileOptions {
    /// One for each [`Part`], without the field that holds the next.
    parts: [Message<'static>; 3],
}

/// The three messages that hold options, each inside the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Top,
    Build,
    Debug,
}

/// The field that holds the build options, and in those the debug options.
const INNER: u32 = 3;

impl Part {
    const ALL: [Self; 3] = [Self::Top, Self::Build, Self::Debug];

    fn owner(self) -> &'static str {
        [
            "CompileOptionsProto",
            "ExecutableBuildOptionsProto",
            "DebugOptions",
        ][self as usize]
    }

    fn prefix(self) -> &'static str {
        [
            "",
            "executable_build_options.",
            "executable_build_options.debug_options.",
        ][self as usize]
    }
}

impl CompileOptions {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(Reader::of_file(bytes)?)
    }

    /// Whether these bytes are compile options of any release, or the start of some.
    pub fn looks_like(bytes: &[u8]) -> bool {
        let top = Reader::new(bytes);
        let Some(build) = top.salvage(INNER) else {
            return false;
        };
        // JAX's build options open with a device ordinal of -1, and hold dozens of debug options.
        let ordinal = [
            0x08, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01,
        ];
        let has_ordinal =
            build.rest.len() >= 3 && build.rest.iter().zip(ordinal).all(|(a, b)| *a == b);
        let has_debug = build.salvage(INNER).is_some_and(|debug| {
            let known = debug.flatten().filter(|record| {
                !all_numbered(Part::Debug.owner(), record.number.into()).is_empty()
            });
            all_fit(Part::Debug.owner(), debug.flatten()) && known.take(8).count() == 8
        });
        // What follows the build options may be damaged, which `parse` then reports.
        let before = top.flatten().take_while(|record| record.number != INNER);
        (has_ordinal || has_debug) && all_fit(Part::Top.owner(), before)
    }

    /// What jaxlib's `CompileOptions()` holds on Linux x86-64 when `XLA_FLAGS` is not set.
    pub fn defaults(schema: &Schema) -> Self {
        static BY_RELEASE: LazyLock<Vec<OnceLock<CompileOptions>>> =
            LazyLock::new(|| vec![OnceLock::new(); Schema::releases().len()]);
        let index = Schema::releases().partition_point(|&release| release <= schema.jaxlib());
        let build = || {
            let mut options = Self::default();
            let rows =
                table::table_rows(include_str!("../../tables/defaults.txt"), schema.jaxlib());
            rows.for_each(|row| options.assign(schema, row));
            options
        };
        BY_RELEASE[index.saturating_sub(1)]
            .get_or_init(build)
            .clone()
    }

    /// The published jaxlibs whose defaults these options are nearest to, oldest first.
    ///
    /// A guess, for options that come with no version. The first call takes some milliseconds.
    pub fn likely_releases(&self) -> Vec<Release> {
        let debug = self.part(Part::Debug);
        let distance = |jaxlib| {
            let defaults = Self::defaults(&Schema::of(jaxlib));
            let defaults = defaults.part(Part::Debug);
            let changed = debug
                .fields()
                .filter(|entries| defaults.field(entries[0].0) != *entries);
            let lost = defaults
                .fields()
                .filter(|entries| debug.field(entries[0].0).is_empty());
            (changed.count() + lost.count(), jaxlib)
        };
        let distances: Vec<_> = Schema::releases().iter().copied().map(distance).collect();
        let least = distances.iter().map(|(distance, _)| *distance).min();
        distances
            .into_iter()
            .filter(|(distance, _)| Some(*distance) == least)
            .map(|(_, jaxlib)| jaxlib)
            .collect()
    }

    /// Deterministic serialization: fields by number, and maps by key.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [top, build, debug] = &self.parts;
        [build, top]
            .into_iter()
            .fold(debug.to_bytes(), |inner, outer| {
                let (before, after) = outer
                    .entries()
                    .split_at(outer.entries().partition_point(|entry| entry.0 < INNER));
                let mut out = Vec::with_capacity(inner.len() + 128);
                let inner = (INNER, Value::owned(inner));
                before
                    .iter()
                    .chain([&inner])
                    .chain(after)
                    .for_each(|(number, value)| value.write(*number, &mut out));
                out
            })
    }

    pub(crate) fn read(top: Reader) -> Result<Self, Error> {
        top.check_size()?;
        let top_part = read_part(Part::Top, top)?;
        let build = inner(top, "`executable_build_options`")?;
        let build_part = read_part(Part::Build, build)?;
        let debug_part = read_part(Part::Debug, inner(build, "`debug_options`")?)?;
        Ok(Self {
            parts: [top_part, build_part, debug_part],
        })
    }

    fn part(&self, part: Part) -> &Message<'static> {
        &self.parts[part as usize]
    }

    fn part_mut(&mut self, part: Part) -> &mut Message<'static> {
        &mut self.parts[part as usize]
    }
}

fn inner<'a>(outer: Reader<'a>, name: &'static str) -> Result<Reader<'a>, Error> {
    let mut found = outer.nested(INNER);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Cause::Missing(name).at(outer.end())),
        (_, Some(second)) => {
            Err(Cause::Expected("one set of options, not several").at(second.offset))
        }
    }
}

fn read_part(part: Part, reader: Reader) -> Result<Message<'static>, Error> {
    // Debug options come and go, so a release that the tables lack may give a number a new type.
    let mut message = if part == Part::Debug {
        Message::read(reader)?
    } else {
        let mut outer = Message::read_as(part.owner(), reader)?;
        outer.remove(INNER);
        outer
    };
    let numbers = message
        .fields()
        .filter(|entries| entries.len() > 1)
        .map(|entries| entries[0].0);
    let is_map = |number: &u32| {
        let members = all_numbered(part.owner(), (*number).into());
        !members.is_empty() && members.iter().all(|member| member.label == Label::Map)
    };
    for number in numbers.filter(is_map).collect::<Vec<_>>() {
        message.sort_map(number);
    }
    Ok(message.into_owned())
}
