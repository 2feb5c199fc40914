//! The frameworks that whymiss knows. No other module knows more than one of them.

use std::sync::LazyLock;

use itertools::chain;
use whymiss_explain::{Framework, causes, reference};
use whymiss_ingest::{Readers, manifest};

use crate::description;

pub static FRAMEWORKS: &[&dyn Framework] = &[
    &whymiss_jax::Jax,
    &whymiss_torch_compile::TorchCompile,
    &whymiss_torch_xla::TorchXla,
    &whymiss_catalyst::Catalyst,
];

pub static READERS: LazyLock<Readers> = LazyLock::new(|| {
    let inputs = FRAMEWORKS.iter().flat_map(|it| it.about().inputs).copied();
    let formats = FRAMEWORKS.iter().flat_map(|it| it.formats());
    let capture = "a capture made by whymiss_capture.py";
    let archives = "zip, tar, gzip and zstd archives of these";
    Readers {
        formats: chain!([&manifest::FORMATS], formats, [&description::FORMATS]).collect(),
        descriptions: chain!([capture], inputs, [archives]).collect(),
    }
});

/// What whymiss reads, for telling a user whose input held none of it.
pub fn readable_inputs() -> &'static [&'static str] {
    &READERS.descriptions
}

/// The Python packages of which a job imports one.
pub fn packages() -> impl Iterator<Item = &'static str> {
    FRAMEWORKS.iter().map(|it| it.about().package)
}

/// Every cause, as a Markdown page.
pub fn causes_reference() -> String {
    let chapters = FRAMEWORKS.iter().flat_map(|it| it.chapters()).copied();
    reference(chain([&causes::CHAPTER], chapters))
}
