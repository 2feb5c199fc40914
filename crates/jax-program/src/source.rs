//! Finds the user's own line among the frames of a location.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use whymiss_mlir_bytecode::{Attribute, AttributeId, Location, Module};

/// Tracebacks are short. This only ends the search in a damaged file.
const MAX_STEPS: usize = 1000;
pub(crate) const LONGEST_PATH: usize = 1024;

/// Whose code a file is, from the best to point at to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    User,
    Library,
    Jax,
}

impl Owner {
    pub fn of(path: &str) -> Self {
        let path = path.replace('\\', "/");
        let has = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
        if has(&[
            "jax/_src/",
            "jax/experimental/",
            "-packages/jax/",
            "-packages/jaxlib/",
            "<frozen ",
        ]) {
            Self::Jax
        } else if has(&["/site-packages/", "/dist-packages/", "/lib/python3"]) {
            Self::Library
        } else {
            Self::User
        }
    }
}

/// Whether a path is neither JAX's nor another installed package's.
pub fn is_users(path: &str) -> bool {
    Owner::of(path) == Owner::User
}

/// Turns locations into `file:line`, and remembers what it has worked out.
#[derive(Default)]
pub(crate) struct Sources {
    owners: FxHashMap<AttributeId, Owner>,
    found: FxHashMap<AttributeId, Option<String>>,
}

impl Sources {
    /// The innermost frame of the user's; failing that a library's; failing that JAX's own.
    pub fn at(&mut self, location: Attribute<'_>) -> Option<String> {
        if let Some(known) = self.found.get(&location.id()) {
            return known.clone();
        }
        let mut best: Option<(Owner, &str, u64)> = None;
        for (name, line) in frames(location) {
            let Some(path) = path(name) else { continue };
            let owner = *self
                .owners
                .entry(name.id())
                .or_insert_with(|| Owner::of(path));
            if best.is_none_or(|(other, ..)| owner < other) {
                best = Some((owner, path, line));
            }
            if owner == Owner::User {
                break;
            }
        }
        let at = best.map(|(_, path, line)| format!("{path}:{line}"));
        self.found.insert(location.id(), at.clone());
        at
    }
}

/// The file of the innermost frame outside JAX, if it is not the user's.
pub(crate) fn innermost_library<'m>(location: Attribute<'m>) -> Option<&'m str> {
    let mut paths = frames(location).filter_map(|(name, _)| path(name));
    paths
        .find(|it| Owner::of(it) != Owner::Jax)
        .filter(|it| !is_users(it))
}

/// Each as `file:line`, the innermost first.
pub(crate) fn users_frames(location: Attribute<'_>) -> Vec<String> {
    frames(location)
        .filter_map(|(name, line)| {
            Some(format!("{}:{line}", path(name).filter(|it| is_users(it))?))
        })
        .collect()
}

/// The innermost frame in which two tracebacks differ: its depth, and each side's `file:line`.
pub(crate) fn first_moved_frame(
    locations: [Attribute<'_>; 2],
) -> Option<(usize, [Option<String>; 2])> {
    let [a, b] = locations.map(|location| {
        let frames = frames(location).map(|(name, line)| Some((path(name)?, line)));
        frames.flatten().collect::<Vec<_>>()
    });
    let depth = (0..a.len().max(b.len())).find(|&depth| a.get(depth) != b.get(depth))?;
    let place = |frames: Vec<(&str, u64)>| {
        let (path, line) = frames.get(depth)?;
        Some(format!("{path}:{line}"))
    };
    Some((depth, [a, b].map(place)))
}

/// Each frame's file name and line, the innermost first.
fn frames<'m>(location: Attribute<'m>) -> impl Iterator<Item = (Attribute<'m>, u64)> {
    let mut pending = vec![location];
    let steps = std::iter::from_fn(move || {
        match pending.pop()?.as_location() {
            Some(Location::File { name, line }) => return Some(Some((name, line))),
            Some(Location::Named { child, .. } | Location::Fused(Some(child))) => {
                pending.push(child)
            }
            Some(Location::Call { callee, caller }) => pending.extend([caller, callee]),
            Some(Location::Unknown | Location::Fused(None)) | None => {}
        }
        Some(None)
    });
    steps.take(MAX_STEPS).flatten()
}

/// The files that the module's locations name, sorted.
pub(crate) fn files(module: &Module<'_>) -> Vec<String> {
    let paths: BTreeSet<&str> = module.file_names().filter_map(path).collect();
    paths.into_iter().map(str::to_owned).collect()
}

fn path(name: Attribute<'_>) -> Option<&str> {
    name.as_bytes()
        .filter(|bytes| bytes.len() <= LONGEST_PATH)
        .and_then(|bytes| std::str::from_utf8(bytes).ok())
}
