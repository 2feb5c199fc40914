//! Finds what a logged digest was made from, by hashing candidates. Only a match is kept.

mod flags;
mod options;
mod strings;
mod target;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_jax_key::entry;
use whymiss_jax_key::files::topology::Backend;
use whymiss_jax_key::inputs::{Inputs, LoggedOptions, Recovered, ShownSettings};
use whymiss_model::interned;
use whymiss_release::Version;

use self::target::Target;
use super::devices::Devices;
use super::lookup::LoggedLookup;
use super::message::Message;

/// Remembers its answers: the lookups of a launch share nearly all of these digests.
#[derive(Default)]
pub struct Recoverer {
    recovered: HashMap<Clues, Rc<Recovered>>,
    versions: HashMap<String, Option<Version>>,
    options: options::Search,
    shown: HashSet<Rc<ShownSettings>>,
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

impl Recoverer {
    pub fn recover(&mut self, lookup: &LoggedLookup, inputs: &mut Inputs) {
        let digest = |name| lookup.entry(name)?.digest.clone();
        let clues = Clues {
            jaxlib_version: digest(entry::JAXLIB_VERSION),
            backend: digest(entry::BACKEND_VERSION).or_else(|| digest(entry::THE_BACKEND)),
            platform: lookup.devices().and_then(Devices::platform),
            flags: digest(entry::FLAGS),
            logged_flags: lookup.flags.clone(),
            compression: digest(entry::COMPRESSION),
            custom_hook: digest(entry::CUSTOM_HOOK),
        };
        let known = self.recovered.entry(clues);
        let recovered = known.or_insert_with_key(|it| Rc::new(it.recover(&mut self.versions)));
        inputs.recovered = Some(recovered.clone());
        inputs.logged_options = LoggedOptions {
            found: self.options.find(lookup, inputs),
            shown: interned(&mut self.shown, Rc::new(options::logged(lookup))),
        };
    }
}

impl Clues {
    fn recover(&self, versions: &mut HashMap<String, Option<Version>>) -> Recovered {
        let flags = Target::new(&self.flags).map(|it| flags::settle(&self.logged_flags, it));
        let platform_alone = self.platform.map(|platform| Backend {
            platform: platform.to_owned(),
            platform_version: None,
            runtime_type: None,
        });
        let jaxlib_version = Target::new(&self.jaxlib_version).and_then(|target| {
            let searches = versions.len();
            let known = versions.entry(target.0.into());
            let version = known.or_insert_with(|| strings::version(target, searches));
            version.clone()
        });
        let backend = Target::new(&self.backend).and_then(strings::backend);
        let among = |digest, all: &[&str]| Target::new(digest)?.among(all).map(|&it| it.to_owned());
        Recovered {
            jaxlib_version,
            backend: backend.or(platform_alone),
            flags_disagree: flags == Some(None) && !self.logged_flags.is_empty(),
            flags: flags.flatten(),
            compression: among(&self.compression, &["zstandard", "zlib"]),
            custom_hook: among(&self.custom_hook, &[""]),
        }
    }
}
