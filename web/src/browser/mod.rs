//! Thin wrappers around the browser's APIs.

mod blob;
mod js;
mod outgoing;

pub use blob::{blob_of, bytes_of, compress, decompress, join_blobs, slice};
pub use gloo_utils::{document, document_element, history, window};
pub use js::*;
pub use outgoing::{copy, download};
