//! Keeps one copy of equal files: a capture repeats its config and options for every lookup.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use sha2::{Digest, Sha256};
use whymiss_model::Artefact;

/// A larger file is told apart by its ends, then compared, so that it is not read twice.
const SAMPLE_SIZE: usize = 128 << 10;
/// Of a larger file that its artefact did not keep, such as a cache entry, only a digest is kept.
pub const MAX_KEPT_FOR_COMPARING: usize = 16 << 10;

#[derive(Default)]
pub struct Store(HashMap<u64, Vec<Stored>>);

type Stored = (Identity, Rc<dyn Artefact>);

enum Identity {
    Bytes(Rc<Vec<u8>>),
    Digest([u8; 32]),
}

impl Identity {
    fn of(bytes: Rc<Vec<u8>>) -> Self {
        if Rc::strong_count(&bytes) == 1 && bytes.len() > MAX_KEPT_FOR_COMPARING {
            Self::Digest(Sha256::digest(&*bytes).into())
        } else {
            Self::Bytes(bytes)
        }
    }

    fn matches(&self, other: &[u8]) -> bool {
        match self {
            Self::Bytes(bytes) => **bytes == other,
            Self::Digest(digest) => Sha256::digest(other)[..] == digest[..],
        }
    }
}

impl Store {
    /// Calls `read` unless these bytes were already read as this format.
    pub fn recognise<E>(
        &mut self,
        format: &str,
        bytes: Vec<u8>,
        read: impl FnOnce(&Rc<Vec<u8>>) -> Result<Rc<dyn Artefact>, E>,
    ) -> Result<Rc<dyn Artefact>, E> {
        let sample = sample_hash(format, &bytes);
        let mut alike = self.0.get(&sample).into_iter().flatten();
        if let Some((_, artefact)) = alike.find(|(identity, _)| identity.matches(&bytes)) {
            return Ok(artefact.clone());
        }
        let bytes = Rc::new(bytes);
        let artefact = read(&bytes)?;
        let stored = (Identity::of(bytes), artefact.clone());
        self.0.entry(sample).or_default().push(stored);
        Ok(artefact)
    }

    /// Whether only the store and the caller hold it.
    pub fn is_new(artefact: &Rc<dyn Artefact>) -> bool {
        Rc::strong_count(artefact) <= 2
    }

    /// Forgets what no loaded file holds any longer.
    pub fn sweep(&mut self) {
        self.0.retain(|_, alike| {
            alike.retain(|(_, artefact)| Rc::strong_count(artefact) > 1);
            !alike.is_empty()
        });
    }
}

fn sample_hash(format: &str, bytes: &[u8]) -> u64 {
    let (start, rest) = bytes.split_at(bytes.len().min(SAMPLE_SIZE));
    let end = &rest[rest.len().saturating_sub(SAMPLE_SIZE)..];
    let mut hasher = DefaultHasher::new();
    (format, bytes.len(), start, end).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct KeepsNothing;

    impl Artefact for KeepsNothing {
        fn description(&self) -> String {
            String::new()
        }
    }

    #[test]
    fn a_large_file_is_known_again_though_its_bytes_were_let_go() {
        let mut store = Store::default();
        let mut readings = Vec::new();
        for middle in [0, 1, 0] {
            let mut bytes = vec![0; 3 * SAMPLE_SIZE];
            bytes[SAMPLE_SIZE] = middle;
            let recognition = store.recognise::<()>("any", bytes, |bytes| {
                readings.push(Rc::downgrade(bytes));
                Ok(Rc::new(KeepsNothing))
            });
            assert!(recognition.is_ok());
        }
        assert_eq!(readings.len(), 2);
        assert!(readings.iter().all(|bytes| bytes.upgrade().is_none()));
    }
}
