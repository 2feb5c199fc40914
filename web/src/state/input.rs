use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use web_sys::Blob;
use whymiss_report::{FileId, Side};

/// A file that the user gave. The page holds its handle; only the worker reads it.
#[derive(Clone)]
pub struct Input {
    pub id: FileId,
    pub side: Side,
    pub name: Rc<str>,
    pub size: u64,
    pub blob: Blob,
}

impl Input {
    pub fn new(side: Side, name: &str, blob: Blob) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        Self {
            id: FileId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            side,
            name: name.into(),
            size: blob.size() as u64,
            blob,
        }
    }

    /// The same content in another run.
    pub fn on(&self, side: Side) -> Self {
        Self::new(side, &self.name, self.blob.clone())
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
