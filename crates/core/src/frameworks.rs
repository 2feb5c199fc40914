//! The frameworks that whymiss knows. No other module knows more than one of them.

use std::sync::LazyLock;

use whymiss_explain::Framework;
use whymiss_ingest::{Readers, manifest};

pub static FRAMEWORKS: &[&dyn Framework] = &[
    &whymiss_jax::Jax,
    &whymiss_torch_compile::TorchCompile,
    &whymiss_torch_xla::TorchXla,
    &whymiss_catalyst::Catalyst,
];

pub static READERS: LazyLock<Readers> = LazyLock::new(|| {
    let inputs = FRAMEWORKS.iter().flat_map(|it| it.about().inputs).copied();
    Readers {
        formats: [&manifest::FORMATS]
            .into_iter()
            .chain(FRAMEWORKS.iter().flat_map(|it| it.formats()))
            .chain([&crate::description::FORMATS])
            .collect(),
        descriptions: ["a capture made by whymiss_capture.py"]
            .into_iter()
            .chain(inputs)
            .chain(["zip, tar, gzip and zstd archives of these"])
            .collect(),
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
    whymiss_explain::reference(&Vec::from_iter(
        [&whymiss_explain::causes::CHAPTER]
            .into_iter()
            .chain(chapters),
    ))
}
