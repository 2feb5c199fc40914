//! The names of the files in a cache folder.

use whymiss_jax_key::options::CACHE_PATHS;
use whymiss_model::paths;

pub const DIGEST_LENGTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// `<key>-cache`, or the bare key up to 0.4.30.
    Entry { key: &'a str, has_suffix: bool },
    /// When the entry with this key was last read.
    AccessTime(&'a str),
    /// Left by a write that never finished.
    Temporary,
    /// It shows that the cache has a size limit.
    Lock,
}

impl<'a> Name<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let name = path.rsplit(['/', '\\']).next()?;
        if name == ".lockfile" {
            Some(Self::Lock)
        } else if let Some(key) = name.strip_prefix("_temp_") {
            module_of(key).map(|_| Self::Temporary)
        } else if let Some(key) = name.strip_suffix("-atime") {
            module_of(key).map(|_| Self::AccessTime(key))
        } else {
            let key = name.strip_suffix("-cache").unwrap_or(name);
            let (module, has_suffix) = (module_of(key)?, key != name);
            // Other tools name files by a digest too.
            let is_ours = has_suffix || module.contains("jit") || module.contains("pmap");
            is_ours.then_some(Self::Entry { key, has_suffix })
        }
    }
}

/// The module's name, if the text is a key.
pub fn module_of(key: &str) -> Option<&str> {
    let (module, digest) = key.rsplit_once('-')?;
    let is_digest =
        digest.len() == DIGEST_LENGTH && digest.bytes().all(|it| it.is_ascii_hexdigit());
    (is_digest && !module.is_empty()).then_some(module)
}

/// XLA keeps caches of its own in JAX's folder.
pub fn is_xlas_own(path: &str) -> bool {
    path.split('/').any(|part| CACHE_PATHS.contains(&part))
}

/// The key with only the first digits of its digest.
pub fn abridged(key: &str) -> String {
    match module_of(key) {
        Some(module) => format!("{}…", &key[..module.len() + 9]),
        None => paths::file_name(key).to_owned(),
    }
}
