use std::any::Any;
use std::rc::Rc;

use derive_more::Deref;
use whymiss_report::Problem;

use crate::paths;

/// One recognised input.
pub trait Artefact: Any {
    /// What the user is told that it was recognised as, such as "MLIR bytecode".
    fn description(&self) -> String;

    /// About how many bytes it holds, if that is not about the size of its file.
    fn kept_size(&self) -> Option<usize> {
        None
    }

    /// Whether it gives the key of the lookup in its folder, whatever the other files there hold.
    fn settles_key(&self) -> bool {
        false
    }

    /// Whether it tells of one launch, so that a copy of its file adds nothing.
    fn is_log(&self) -> bool {
        false
    }

    /// Repeats its slowest work and keeps nothing, so that a browser optimises that code.
    fn warm_up(&self) {}
}

/// An artefact and the path at which it was found. One text file may hold several.
#[derive(Clone)]
pub struct Found {
    pub path: Rc<str>,
    /// For a log.
    pub fingerprint: Option<Fingerprint>,
    pub artefact: Rc<dyn Artefact>,
}

/// Equal for two copies of a text, however each was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    pub hash: u64,
    /// Without times, two launches may well print the same text.
    pub has_times: bool,
}

/// All the artefacts of one side, in the order of their paths.
pub struct Artefacts(Vec<Found>);

impl Artefacts {
    /// Sorts, so that no answer depends on the order in which files arrived.
    pub fn new(found: impl IntoIterator<Item = Found>) -> Self {
        let mut found: Vec<Found> = found.into_iter().collect();
        found.sort_by(|a, b| paths::compare(&a.path, &b.path));
        Self(found)
    }

    pub fn of<T: Artefact>(&self) -> impl Iterator<Item = Located<T>> {
        let found = self.0.iter();
        found.filter_map(|found| Located::downcast(&found.path, found.artefact.clone()))
    }
}

/// A [`Found`] of a known type.
#[derive(Deref)]
pub struct Located<T> {
    /// With `/` between folders. An archive counts as a folder.
    pub path: Rc<str>,
    #[deref(forward)]
    pub artefact: Rc<T>,
}

impl<T> Located<T> {
    /// Empty for a file that was given alone.
    pub fn folder(&self) -> &str {
        paths::folder(&self.path)
    }

    pub fn file_name(&self) -> &str {
        paths::file_name(&self.path)
    }

    pub fn problem(&self, message: impl ToString) -> Problem {
        Problem::new(&self.path, message)
    }
}

impl<T: Artefact> Located<T> {
    /// Itself, if it is a `U`.
    pub fn as_kind<U: Artefact>(&self) -> Option<Located<U>> {
        Located::downcast(&self.path, self.artefact.clone())
    }

    fn downcast(path: &Rc<str>, any: Rc<dyn Any>) -> Option<Self> {
        let artefact = any.downcast().ok()?;
        let path = path.clone();
        Some(Self { path, artefact })
    }
}

impl<T> Clone for Located<T> {
    fn clone(&self) -> Self {
        let (path, artefact) = (self.path.clone(), self.artefact.clone());
        Self { path, artefact }
    }
}

/// A text that speaks of compiling, such as a script or a question.
pub struct Description;

impl Artefact for Description {
    fn description(&self) -> String {
        "script or description".into()
    }
}
