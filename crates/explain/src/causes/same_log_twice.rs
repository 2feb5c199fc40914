use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_ingest::manifest::Manifest;
use whymiss_ingest::text::names::rank_within;
use whymiss_model::prelude::*;
use whymiss_model::{Artefacts, Found, paths};
use whymiss_report::FileId;

use crate::File;

cause! {
    id: "same-log-twice",
    severity: Note,
    title: "The same log or capture twice",
    explanation: "Two files record the same process, so they are one launch, not two. Of two copies of a \
        capture, the longer is read.",
    fix: "To compare two launches, load the log of the other one.",
}

/// The folders of the captures that are left out.
pub struct Copies(HashSet<(FileId, String)>);

impl Copies {
    pub fn hold(&self, file: &File, path: &str) -> bool {
        let is_copy = |folder: &str| self.0.contains(&(file.loaded.id, folder.into()));
        !self.0.is_empty() && paths::upwards(path).any(is_copy)
    }
}

/// The artefacts of one side without the copies.
pub fn without_copies(files: &[&File], findings: &mut Vec<Finding>) -> (Vec<Found>, Copies) {
    let copies = copied_captures(files, findings);
    let (mut found, mut firsts) = (Vec::new(), HashMap::new());
    for file in files {
        let all = file.contents.found.iter();
        found.extend(all.filter(|it| !copies.hold(file, &it.path)).cloned());
    }
    found.retain(|it| {
        let Some(text) = it.fingerprint else {
            return true;
        };
        let folder = (!text.has_times).then(|| paths::folder(&it.path).to_owned());
        let identity = (text, folder, rank_within(&it.path));
        let first = firsts.entry(identity).or_insert(it.path.clone());
        // The artefacts of one file share their path, and those of a file given twice do not.
        let is_copy = !Rc::ptr_eq(first, &it.path);
        findings.extend(is_copy.then(|| finding([first, &it.path])));
        !is_copy
    });
    (found, copies)
}

/// An older capture does not name its writer. It is known by its manifest and its first key.
fn copied_captures(files: &[&File], findings: &mut Vec<Finding>) -> Copies {
    let mut captures = Vec::new();
    for (id, found) in files.iter().map(|it| (it.loaded.id, &it.contents.found)) {
        for manifest in Artefacts::new(found.iter().cloned()).of::<Manifest>() {
            let is_own = |it: &&Found| paths::upwards(&it.path).contains(&manifest.folder());
            let own = found.iter().filter(is_own).collect_vec();
            let first_key = own.iter().find(|it| it.artefact.settles_key());
            let first_key = first_key.map(|it| Rc::as_ptr(&it.artefact).addr());
            captures.push((id, manifest.clone(), own.len(), first_key));
        }
    }
    captures.retain(|it| !it.1.folder().is_empty());
    captures.sort_by_key(|it| std::cmp::Reverse(it.2));
    let (mut firsts, mut copies) = (HashMap::new(), HashSet::new());
    for (place, (id, manifest, _, first_key)) in captures.iter().enumerate() {
        let rank = rank_within(manifest.folder());
        let likeness = (Rc::as_ptr(&manifest.artefact), first_key, rank);
        let identity = manifest.writer.as_ref().ok_or(likeness);
        let first = *firsts.entry(identity).or_insert(place);
        if first != place {
            findings.push(finding([captures[first].1.folder(), manifest.folder()]));
            copies.insert((*id, manifest.folder().to_owned()));
        }
    }
    Copies(copies)
}

/// For two sides that each are one text, and the same one.
pub fn of_sides([a, b]: &[Vec<Found>; 2]) -> Option<Finding> {
    let text = a.first()?.fingerprint.filter(|it| it.has_times)?;
    let is_copy = a.iter().chain(b).all(|it| it.fingerprint == Some(text));
    Some(finding([&a[0].path, &b.first()?.path])).filter(|_| is_copy)
}

fn finding([first, copy]: [&str; 2]) -> Finding {
    CAUSE.finding(format!(
        "{copy} is a copy of {first}, so they show one launch."
    ))
}
