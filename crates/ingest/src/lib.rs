//! From bytes to artefacts, with the formats that it is handed. A file's name is only a hint.

mod archive;
pub mod compile_record;
pub mod compression;
mod contents;
pub mod failure;
mod format;
mod input;
pub mod json;
pub mod manifest;
mod meter;
mod read;
mod store;
pub mod text;

pub use archive::is_clutter;
pub use contents::{Contents, Harm};
pub use format::{
    BinaryFormat, FileStart, Formats, JsonFormat, Readers, Recognition, StreamFormat,
};
pub use input::Input;
pub use meter::{Meter, Usage, is_refusal};
pub use read::read;
pub use store::Store;
