//! Cache folders: their files, or a listing of them.

pub mod contents;
pub mod entry;
pub mod listing;
pub mod name;
pub mod release;

use std::collections::BTreeMap;

use whymiss_model::Artefacts;

use self::contents::Contents;
use self::entry::{Companion, EntryFile};
use self::listing::Listing;
use self::name::Name;

/// By the path of the folder or of the listing.
pub fn folders(artefacts: &Artefacts) -> BTreeMap<String, Contents> {
    let listings = artefacts.of::<Listing>();
    let mut folders = BTreeMap::from_iter(listings.map(|it| (it.path.to_string(), it.0.clone())));
    for file in artefacts.of::<EntryFile>() {
        let contents = folders.entry(file.folder().to_owned()).or_default();
        contents.add_file(&file);
    }
    for file in artefacts.of::<Companion>() {
        if let Some(name) = Name::of(&file.path) {
            let contents = folders.entry(file.folder().to_owned()).or_default();
            contents.add(name, None);
        }
    }
    folders
}
