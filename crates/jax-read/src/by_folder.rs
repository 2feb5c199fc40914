//! The files of one type by folder and by name, so that finding a lookup's files takes no search.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use derive_more::Deref;
use itertools::Itertools;
use whymiss_model::{Artefact, Artefacts, Located, paths, words};

/// Parts of a file name that say what the file is, rather than which lookup it is for.
const GENERIC_WORDS: &[&str] = &[
    "module", "compile", "options", "config", "topology", "mlirbc", "mlir", "bc", "pb", "bin",
    "json", "gz", "zst",
];

#[derive(Deref)]
pub struct FilesByFolder<T>(HashMap<String, Folder<T>>);

pub struct Folder<T> {
    all: Candidates<T>,
    by_words: HashMap<String, Candidates<T>>,
}

/// Files that could all belong to one lookup.
pub struct Candidates<T> {
    /// At least one, in the order of their paths.
    pub files: Vec<Located<T>>,
    /// Their names, if they differ.
    pub rivals: Option<String>,
    pub were_offered: Cell<bool>,
}

impl<T: Artefact> FilesByFolder<T> {
    pub fn of(artefacts: &Artefacts) -> Self {
        let files = artefacts.of::<T>().map(|it| (it.folder().to_owned(), it));
        let folders = files.into_group_map().into_iter();
        Self(folders.map(|(path, it)| (path, Folder::of(it))).collect())
    }

    pub fn within(&self, path: &str) -> &[Located<T>] {
        self.get(path).map_or(&[], |folder| &folder.all.files)
    }

    /// That folder, or the nearest one above it that has any.
    pub fn above(&self, path: &str) -> Option<&Folder<T>> {
        paths::upwards(path).find_map(|path| self.get(path))
    }
}

impl<T> Folder<T> {
    fn of(files: Vec<Located<T>>) -> Self {
        let named = |it: &Located<T>| Some((own_words(it.file_name())?, it.clone()));
        let alike = files.iter().filter_map(named).into_group_map().into_iter();
        Self {
            by_words: alike.map(|it| (it.0, Candidates::of(it.1))).collect(),
            all: Candidates::of(files),
        }
    }

    /// Those that are named like that file, or else all.
    pub fn candidates_for(&self, file_name: &str) -> &Candidates<T> {
        let named_alike = own_words(file_name).and_then(|it| self.by_words.get(&it));
        named_alike.unwrap_or(&self.all)
    }
}

impl<T> Candidates<T> {
    fn of(files: Vec<Located<T>>) -> Self {
        let differ = !files.iter().map(|it| Rc::as_ptr(&it.artefact)).all_equal();
        Self {
            rivals: differ.then(|| words::list(files.iter().map(|it| it.file_name()), 4)),
            were_offered: Cell::new(false),
            files,
        }
    }
}

fn own_words(file_name: &str) -> Option<String> {
    let words = file_name.split(|c: char| !c.is_alphanumeric());
    let is_own = |word: &String| !word.is_empty() && !GENERIC_WORDS.contains(&word.as_str());
    Some(words.map(str::to_lowercase).filter(is_own).join(" ")).filter(|it| !it.is_empty())
}
