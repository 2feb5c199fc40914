//! What JAX itself said of a lookup, and the files in which a capture keeps that.

use std::rc::Rc;

use serde::Deserialize;
use whymiss_ingest::{BinaryFormat, JsonFormat, json};
use whymiss_model::{Artefact, Compile, Program};
use whymiss_report::{CompileResult, Outcome};

use crate::ending::Ending;
use crate::entry::{COMPUTATION, KeyEntry};

pub const LOOKUP: JsonFormat = JsonFormat {
    name: "lookup record",
    known_keys: &["cumulative"],
    matches: |value| value["framework"] == "jax" && value.get("entries").is_some(),
    read: |value| Ok(Rc::new(json::parse::<Recorded>(value)?)),
};

/// It goes by its path, since hashed bytes may look like a module or like anything else.
pub const HASHED_BYTES: BinaryFormat = BinaryFormat {
    name: "hashed bytes",
    matches: |file| file.path.rsplit('/').nth(1) == Some("hashed"),
    read: |bytes, _| Ok(Rc::new(HashedBytes(bytes.clone()))),
};

/// From a capture, a log or a listing. Empty if there is none.
#[derive(Clone, Default, Deserialize)]
pub struct Recorded {
    pub module: Option<String>,
    pub key: Option<String>,
    pub rank: Option<u32>,
    pub host: Option<String>,
    pub process_count: Option<u32>,
    /// The name of its compile's record, in the capture's `compiles`.
    pub compile: Option<String>,
    /// In hashing order. A cut log gives only some.
    pub entries: Vec<KeyEntry>,
    #[serde(skip)]
    pub ending: Ending,
}

pub struct HashedBytes(pub Rc<Vec<u8>>);

impl Recorded {
    pub fn entry(&self, name: &str) -> Option<&KeyEntry> {
        self.entries.iter().find(|entry| &*entry.name == name)
    }

    pub fn names(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| &*entry.name).collect()
    }

    /// Whether its entries lead up to its key, and each has its bytes.
    pub fn is_whole(&self) -> bool {
        let last = self.entries.last().and_then(|it| it.cumulative.as_deref());
        let ends = self.key.as_ref().zip(last);
        ends.is_some_and(|(key, last)| key.ends_with(last))
            && self.entries.iter().all(|it| it.content.is_some())
    }

    /// Adds what it shows to the compile that made it.
    pub fn tell(&self, compile: &mut Compile) {
        let digest = self.entry(COMPUTATION).and_then(|it| it.digest.as_ref());
        compile.program = digest.map(|it| Program::outline_of([it]));
        compile.cache = self.ending.cache_use().unwrap_or(compile.cache);
        if self.ending.outcome == Outcome::Hit {
            compile.result = CompileResult::Served;
        }
    }

    pub fn has_digests(&self) -> bool {
        self.key.is_some() || !self.entries.is_empty()
    }
}

impl Artefact for Recorded {
    fn description(&self) -> String {
        "JAX's own digests".into()
    }

    fn settles_key(&self) -> bool {
        self.key.is_some()
    }
}

impl Artefact for HashedBytes {
    fn description(&self) -> String {
        "hashed bytes".into()
    }
}
