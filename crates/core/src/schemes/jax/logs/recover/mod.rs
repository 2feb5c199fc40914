//! Finds what a logged digest was made from, by hashing candidates. Only a match is kept.

mod flags;
mod options;
mod strings;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sha2::{Digest, Sha256};
use whymiss_release::Version;
use whymiss_report::Finding;

use super::super::files::record::Record;
use super::super::files::topology::Backend;
use super::super::inputs::{LoggedOptions, Recovered, ShownSettings};
use super::super::{Inputs, entry};
use super::devices::Devices;
use super::draft::Draft;
use super::message::Message;
use super::shared;
use crate::explain::causes::{FindingExt, logs as cause};

/// A shortened digest with fewer digits than this would match some candidate by chance.
const FEWEST_DIGITS: usize = 8;

/// Remembers its answers: the lookups of a launch share nearly all of these digests.
#[derive(Default)]
pub(super) struct Recoverer {
    recovered: HashMap<Clues, Rc<Recovered>>,
    versions: HashMap<String, Option<Version>>,
    backends: HashMap<String, Option<Backend>>,
    options: options::Search,
    shown: HashSet<ShownSettings>,
}

/// What a log shows of the entries that are strings.
#[derive(PartialEq, Eq, Hash)]
struct Clues {
    jaxlib_version: Option<Rc<str>>,
    backend: Option<Rc<str>>,
    platform: Option<&'static str>,
    flags: Option<Rc<str>>,
    logged_flags: Vec<Rc<Message>>,
    compression: Option<Rc<str>>,
    custom_hook: Option<Rc<str>>,
}

impl Clues {
    fn of(draft: &Draft, record: &Record) -> Self {
        let digest = |name| record.entry(name)?.digest.clone();
        Self {
            jaxlib_version: digest(entry::JAXLIB_VERSION),
            backend: digest(entry::BACKEND_VERSION).or_else(|| digest(entry::THE_BACKEND)),
            platform: draft.devices().and_then(Devices::platform),
            flags: digest(entry::FLAGS),
            logged_flags: draft.flags.clone(),
            compression: digest(entry::COMPRESSION),
            custom_hook: digest(entry::CUSTOM_HOOK),
        }
    }
}

impl Recoverer {
    /// `directory` is the cache directory that the process had open.
    pub fn recover(
        &mut self,
        draft: &Draft,
        directory: Option<&str>,
        inputs: &mut Inputs,
        findings: &mut Vec<Finding>,
    ) {
        let clues = Clues::of(draft, &inputs.record);
        inputs.recovered = self.recovered.get(&clues).cloned().or_else(|| {
            let recovered = Rc::new(self.strings(&clues, findings));
            self.recovered.insert(clues, recovered.clone());
            Some(recovered)
        });
        let target = draft.digest(entry::OPTIONS).and_then(Target::new);
        inputs.logged_options = LoggedOptions {
            found: target.and_then(|target| self.options.find(target, draft, directory, inputs)),
            shown: shared(&mut self.shown, options::logged(draft)),
        };
    }

    fn strings(&mut self, clues: &Clues, findings: &mut Vec<Finding>) -> Recovered {
        fn target(digest: &Option<Rc<str>>) -> Option<Target<'_>> {
            Target::new(digest.as_ref()?)
        }
        let flags = target(&clues.flags).map(|it| flags::settle(&clues.logged_flags, it));
        if flags == Some(None) && !clues.logged_flags.is_empty() {
            let summary = "The flags in the log do not give the digest that JAX logged for them.";
            let finding = cause::LOGGED_FLAGS_DISAGREE.finding(summary);
            findings.push(finding.entry(entry::FLAGS));
        }
        let platform_alone = clues.platform.map(|platform| Backend {
            platform: platform.to_owned(),
            platform_version: None,
            runtime_type: None,
        });
        Recovered {
            jaxlib_version: target(&clues.jaxlib_version).and_then(|it| self.version(it)),
            backend: target(&clues.backend)
                .and_then(|it| self.backend(it))
                .or(platform_alone),
            flags: flags.flatten(),
            compression: target(&clues.compression).and_then(|it| it.among(&["zstandard", "zlib"])),
            custom_hook: target(&clues.custom_hook).and_then(|it| it.among(&[""])),
        }
    }

    fn version(&mut self, target: Target) -> Option<Version> {
        let searches = self.versions.len();
        let search = || strings::version(target, searches);
        self.versions
            .entry(target.0.into())
            .or_insert_with(search)
            .clone()
    }

    fn backend(&mut self, target: Target) -> Option<Backend> {
        let search = || strings::backend(target);
        self.backends
            .entry(target.0.into())
            .or_insert_with(search)
            .clone()
    }
}

/// The digits of a digest, which may have been shortened.
#[derive(Clone, Copy)]
struct Target<'a>(&'a str);

impl<'a> Target<'a> {
    fn new(digest: &'a str) -> Option<Self> {
        let digits = digest.trim_end_matches('…');
        (digits.len() >= FEWEST_DIGITS).then_some(Self(digits))
    }

    fn is_digest_of(self, bytes: impl AsRef<[u8]>) -> bool {
        let nibbles = Sha256::digest(bytes)
            .into_iter()
            .flat_map(|byte| [byte >> 4, byte & 15]);
        let digits = self.0.chars().map(|digit| digit.to_digit(16));
        digits
            .zip(nibbles)
            .all(|(digit, nibble)| digit == Some(nibble.into()))
    }

    fn among(self, candidates: &[&str]) -> Option<String> {
        candidates
            .iter()
            .find(|text| self.is_digest_of(text))
            .map(|&text| text.to_owned())
    }
}
