//! The files of a cache folder.

use std::cell::OnceCell;
use std::io::Read;
use std::rc::Rc;

use whymiss_ingest::compression::Compression;
use whymiss_ingest::{BinaryFormat, FileStart, Meter, Recognition, is_refusal};
use whymiss_limits as limits;
use whymiss_model::Artefact;
use whymiss_xla_proto::{CacheEntry, FieldChange, HloChange, HloModule};

use super::name::{Name, is_xlas_own};
use super::release::StoredOptions;

pub const ENTRY: BinaryFormat = BinaryFormat {
    name: "cache entry",
    matches: |file| {
        matches!(Name::of(file.path), Some(Name::Entry { .. })) || is_renamed_entry(file)
    },
    read,
};

/// Files that belong in a cache folder, and whose contents say nothing.
pub const COMPANION: BinaryFormat = BinaryFormat {
    name: "cache folder's file",
    matches: |file| match Name::of(file.path) {
        Some(name) => !matches!(name, Name::Entry { .. }),
        None => is_xlas_own(file.path),
    },
    read: |_, _| Ok(Rc::new(Companion)),
};

/// An entry without its machine code.
pub struct EntryFile {
    pub size: u64,
    pub compression: Option<Compression>,
    /// The error is damage, for which JAX cannot load it either.
    contents: Result<Box<CacheEntry>, String>,
    options: OnceCell<StoredOptions>,
}

pub struct Companion;

impl EntryFile {
    pub fn contents(&self) -> Option<&CacheEntry> {
        self.contents.as_deref().ok()
    }

    pub fn options(&self) -> Option<&StoredOptions> {
        let stored = self.contents()?.options.as_ref()?;
        Some(self.options.get_or_init(|| StoredOptions::of(stored)))
    }

    pub fn program(&self) -> Option<&HloModule> {
        self.contents()?.module.as_ref()
    }

    pub fn option_changes(&self, later: &Self) -> Vec<FieldChange> {
        let both = self.options().zip(later.options());
        both.map_or_else(Vec::new, |(a, b)| a.changes(b))
    }

    pub fn program_changes(&self, later: &Self) -> Vec<HloChange> {
        let both = self.program().zip(later.program());
        let mut changes = both.map_or_else(Vec::new, |(a, b)| a.diff(b).changes);
        // On GPU, XLA notes the program's own digest in it, which says nothing new.
        let is_digest = |value: &Option<String>| {
            let text = value.as_deref().unwrap_or_default();
            text.starts_with("{map: {\"fingerprint_before_lhs\"") && !text.contains(',')
        };
        changes.retain(|it| !(it.kind.is_cosmetic() || is_digest(&it.a) && is_digest(&it.b)));
        changes
    }

    pub fn damage(&self) -> Option<&str> {
        self.contents.as_ref().err().map(String::as_str)
    }

    pub fn module(&self) -> Option<&str> {
        self.contents()?.module_name.as_deref()
    }

    pub fn compile_seconds(&self) -> Option<u32> {
        Some(self.contents()?.compile_seconds)
    }
}

/// It unpacks to a compile time of under 18 hours, and then to a proto or to IFRT's header.
fn is_renamed_entry(file: &FileStart) -> bool {
    let Some(compression) = jaxs_compression(file.head) else {
        return false;
    };
    let mut start = [0; 32];
    // zstd gives nothing until it has a whole window, which the head may not hold.
    let Ok(()) = compression.decoder(file.head).read_exact(&mut start) else {
        return file.file_name().ends_with("-cache");
    };
    let has_header = start.windows(9).any(|window| window == b"pjrt_ifrt");
    start.starts_with(&[0, 0]) && (start[4] == 0x0a || has_header)
}

fn jaxs_compression(bytes: &[u8]) -> Option<Compression> {
    Compression::of(bytes).filter(|it| *it != Compression::Gzip)
}

fn read(bytes: &Rc<Vec<u8>>, meter: &Meter) -> Recognition {
    let compression = jaxs_compression(bytes);
    let contents = match compression.map(|it| meter.unpack(it, bytes)) {
        Some(Ok(unpacked)) => parse(&unpacked, meter),
        Some(Err(error)) if is_refusal(&error) => {
            return Err(format!("the cache entry is {error}"));
        }
        Some(Err(error)) => Err(error.to_string()),
        None if bytes.is_empty() => Err("the file is empty".into()),
        None => Err("it is neither zstd nor zlib, from byte 0".into()),
    };
    Ok(Rc::new(EntryFile {
        size: bytes.len() as u64,
        compression,
        contents,
        options: OnceCell::new(),
    }))
}

fn parse(unpacked: &[u8], meter: &Meter) -> Result<Box<CacheEntry>, String> {
    let mut count = |size| {
        let counted = meter.count_unpacked(size);
        counted.map_err(|_| limits::Exceeded(&limits::COMPRESSION_RATIO))
    };
    let contents = CacheEntry::read_metered(unpacked, &mut count);
    let mut contents = contents.map_err(|error| format!("once unpacked, {error}"))?;
    let program_size = contents.module.as_ref().map_or(0, |it| it.bytes().len());
    if let Err(exceeded) = limits::STORED_PROGRAM_SIZE.check(program_size) {
        contents.module = None;
        contents.gap = Some(format!("the program is {exceeded}"));
    }
    Ok(Box::new(contents))
}

impl Artefact for EntryFile {
    fn description(&self) -> String {
        match self.contents {
            Ok(_) => "JAX cache entry".into(),
            Err(_) => "damaged JAX cache entry".into(),
        }
    }

    fn kept_size(&self) -> Option<usize> {
        let program = self.program().map_or(0, |it| it.bytes().len());
        let options = self.contents().and_then(|it| it.options.as_ref());
        Some(program + options.map_or(0, |it| it.to_bytes().len()))
    }
}

impl Artefact for Companion {
    fn description(&self) -> String {
        "cache folder's bookkeeping".into()
    }

    fn kept_size(&self) -> Option<usize> {
        Some(0)
    }
}
