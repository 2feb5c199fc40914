//! User computations: `HloModuleProto`s that are hashed into a node of the graph.

pub(super) mod explain;
mod placement;

use std::rc::Rc;

use whymiss_report::{Entry, Row, Section, Source, Tone};
use whymiss_xla_proto::{HloModule, Rewrite};

pub(super) use self::placement::{Use, place};
use super::context::Context;
use super::{LONGEST_NAME, mixer, tree};
use crate::model::{Artefact, BinaryFormat, Located};
use crate::words;

pub(super) const ENTRY: &str = "user computation";
pub(super) const PROTO_ENTRY: &str = "HloModuleProto";

pub(super) const FORMAT: BinaryFormat = BinaryFormat {
    name: PROTO_ENTRY,
    matches: |glimpse| {
        HloModule::looks_like(glimpse.head)
            || begins_like_a_module(glimpse.file_name(), glimpse.head)
    },
    read: |bytes, _| match HloModule::parse(bytes) {
        Ok(module) => Ok(Rc::new(Proto(module))),
        Err(error) => Err(format!("damaged {PROTO_ENTRY}: {error}")),
    },
};

pub(super) struct Proto(HloModule);

impl Artefact for Proto {
    fn description(&self) -> String {
        PROTO_ENTRY.into()
    }
}

/// A proto that is cut before its first instruction still begins with the module's name.
fn begins_like_a_module(file_name: &str, head: &[u8]) -> bool {
    let [0x0a, length @ 1..0x80, rest @ ..] = head else {
        return false;
    };
    let (name, rest) = rest.split_at(rest.len().min(usize::from(*length)));
    file_name.ends_with(".pb")
        && name.iter().all(u8::is_ascii_graphic)
        && rest.first().is_none_or(|&tag| tag == 0x12)
}

/// A proto as one release hashes it.
pub(super) struct Computation {
    pub file: String,
    /// The name that it was loaded under, which is not the module's own.
    pub name: Option<String>,
    proto: Rc<Proto>,
    rewrite: Rewrite,
    /// The digest and the size of the serialized module, unless the order of its maps is random.
    serialized: Option<(u128, usize)>,
    /// Of the name and the module, which seeds its node.
    pub digest: Option<u128>,
    source: Source,
}

impl Computation {
    pub fn new(proto: &Located<Proto>, name: Option<&String>, context: &Context) -> Self {
        let rewrite = context.rules.rewrite;
        let is_fixed = rewrite.sort_maps || !proto.0.has_unordered_map();
        let serialized = is_fixed.then(|| proto.0.reserialized(&rewrite));
        let serialized = serialized.map(|bytes| (mixer::data(&bytes), bytes.len()));
        let digest = |(name, (module, _))| mixer::arguments(&[mixer::data(name), module]);
        Self {
            file: proto.file_name().to_owned(),
            name: name.map(|it| words::shorten(it, LONGEST_NAME)),
            proto: proto.artefact.clone(),
            rewrite,
            serialized,
            digest: name.zip(serialized).map(digest),
            source: context
                .version
                .as_ref()
                .map_or(Source::Assumed, |_| Source::Recomputed),
        }
    }

    fn module(&self) -> &HloModule {
        &self.proto.0
    }

    pub fn entry_name(&self) -> String {
        format!("{ENTRY} {}", self.file)
    }

    pub fn hashed_bytes(&self) -> Option<Vec<u8>> {
        self.serialized
            .map(|_| self.module().reserialized(&self.rewrite))
    }

    /// The hash that seeds its node. Without its name, only the proto's part is known.
    pub fn entry(&self) -> Entry {
        let instructions = words::count(self.module().instruction_count(), "instruction");
        let (name, digest, summary) = match &self.name {
            Some(name) => (ENTRY, self.digest, format!("{name}: {instructions}")),
            None => (
                PROTO_ENTRY,
                self.serialized.map(|(digest, _)| digest),
                instructions,
            ),
        };
        let note = if self.serialized.is_none() {
            Some("Up to 2.5, its maps are hashed in an order that varies with each load.")
        } else {
            self.name
                .is_none()
                .then_some("Its name is hashed with it; config.json gives that.")
        };
        Entry {
            note: note.map(str::to_owned),
            hashed_size: self.serialized.map(|(_, size)| size as u64),
            ..tree::node(
                name,
                digest.map(|it| (it, self.source)),
                None,
                Some(summary),
            )
        }
    }

    pub fn listing(&self) -> Section {
        let lines = self.module().listing().into_iter();
        let rows = lines.map(|line| Row::new([line.text].into_iter().chain(line.source)));
        let note = if self.rewrite.sort_maps {
            "Hashed with its maps sorted and its instructions' metadata blanked."
        } else {
            "Hashed with its metadata, as releases up to 2.5 do."
        };
        Section::listing(&self.file, rows.collect()).with_note(note)
    }

    pub fn changes(&self, later: &Self) -> Section {
        let diff = self.module().diff(later.module());
        let rows = diff.changes.into_iter().map(|change| {
            let tone = if change.kind.is_cosmetic() {
                Tone::Muted
            } else {
                Tone::Changed
            };
            let cells = [Some(change.subject), change.a, change.b, change.source];
            Row::new(cells.map(Option::unwrap_or_default)).with_tone(tone)
        });
        let section = Section::table(
            "Changes",
            &["", "First run", "Second run", "at"],
            rows.collect(),
        );
        match diff.omitted {
            0 => section,
            more => section.with_note(format!(
                "{} not listed.",
                words::count(more, "further change")
            )),
        }
    }
}
