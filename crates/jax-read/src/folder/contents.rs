//! What a cache folder holds, whether its files are in the inputs or only listed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use whymiss_model::Located;

use super::entry::EntryFile;
use super::name::{Name, module_of};

#[derive(Clone, Default)]
pub struct Contents {
    /// By key; an entry that was renamed goes by its path.
    pub entries: BTreeMap<String, Stored>,
    pub access_times: BTreeSet<String>,
    pub unfinished_writes: usize,
    pub has_size_limit: bool,
}

#[derive(Clone, Default)]
pub struct Stored {
    pub size: Option<Size>,
    pub has_suffix: bool,
    pub file: Option<Located<EntryFile>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub bytes: u64,
    /// It was listed with a unit.
    pub is_rounded: bool,
}

/// The entries of one module, with their keys.
pub type ModuleEntries<'a> = Vec<(&'a str, &'a Stored)>;

impl Contents {
    pub fn add(&mut self, name: Name, size: Option<Size>) {
        match name {
            Name::Entry { key, has_suffix } => {
                let stored = self.entries.entry(key.to_owned()).or_default();
                stored.size = size.or(stored.size);
                stored.has_suffix = has_suffix;
            }
            Name::AccessTime(key) => drop(self.access_times.insert(key.to_owned())),
            Name::Temporary => self.unfinished_writes += 1,
            Name::Lock => self.has_size_limit = true,
        }
    }

    pub fn add_file(&mut self, file: &Located<EntryFile>) {
        let (key, has_suffix) = match Name::of(&file.path) {
            Some(Name::Entry { key, has_suffix }) => (key, has_suffix),
            _ => (&*file.path, false),
        };
        let (bytes, is_rounded) = (file.size, false);
        let stored = Stored {
            size: Some(Size { bytes, is_rounded }),
            has_suffix,
            file: Some(file.clone()),
        };
        self.entries.insert(key.to_owned(), stored);
    }

    /// Those with the most entries first.
    pub fn modules(&self) -> Vec<(&str, ModuleEntries<'_>)> {
        let entries = self.entries.iter().map(|(key, stored)| (&**key, stored));
        let modules = entries.into_group_map_by(|&(key, stored)| stored.module(key).unwrap_or(key));
        let order = |(module, entries): &(_, ModuleEntries)| (Reverse(entries.len()), *module);
        modules.into_iter().sorted_by_key(order).collect()
    }
}

impl Stored {
    pub fn module<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        module_of(key).or_else(|| self.file.as_ref()?.module())
    }

    /// Why JAX cannot load it.
    pub fn damage(&self) -> Option<&str> {
        match &self.file {
            Some(file) => file.damage(),
            None => (self.size?.bytes == 0).then_some("the file is empty"),
        }
    }

    pub fn compile_seconds(&self) -> Option<u32> {
        self.file.as_ref()?.compile_seconds()
    }
}

impl Size {
    /// `None` unless every size is known.
    pub fn total(sizes: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        sizes.into_iter().try_fold(Self::default(), |total, size| {
            Some(Self {
                bytes: total.bytes.saturating_add(size?.bytes),
                is_rounded: total.is_rounded || size?.is_rounded,
            })
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.is_rounded { "about " } else { "" };
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
        let Some((power, unit)) = units.into_iter().find(|it| self.bytes >> it.0 > 0) else {
            return write!(f, "{about}{} B", self.bytes);
        };
        let amount = self.bytes as f64 / (1_u64 << power) as f64;
        write!(f, "{about}{amount:.1} {unit}")
    }
}
