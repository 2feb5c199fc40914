use std::path::Path;

use whymiss_jax_read::logs::message::Kind;

use crate::prelude::*;

cause! {
    id: "directory-change-ignored",
    severity: Warning,
    title: "A later cache directory is ignored",
    explanation: "JAX opens the cache once, and keeps it when the option changes.",
    fix: "Set the directory once, or call compilation_cache.reset_cache() after changing it.",
    affects: "0.4.21 and later",
}

pub fn detect(Member { process, .. }: &Member) -> Option<Finding> {
    let notices = process.notices.iter();
    let changes = notices.filter(|(_, it)| matches!(it.kind, Kind::Opened | Kind::Reset));
    let (mut changes, mut open) = (changes.peekable(), None);
    // An opening may be logged after all that the log has of its lookup.
    let lookups = process.lookups.iter();
    for lookup in lookups.filter(|it| it.stage() > Kind::Digest && !process.is_mixed) {
        while let Some((_, change)) = changes.next_if(|(place, _)| *place < lookup.places.end) {
            open = change.value.as_deref();
        }
        if let Some((open, named)) = open.zip(lookup.named_directory())
            && are_different(open, named)
        {
            let summary =
                "The cache directory was changed after its first use, and JAX kept to the first.";
            let finding = CAUSE.finding(summary);
            return Some(finding.place("in use", open).place("ignored", named));
        }
    }
    None
}

fn are_different(open: &str, named: &str) -> bool {
    let [a, b] = [open, named].map(|path| Path::new(path).iter().filter(|&it| it != "."));
    // What a logger adds after a path cannot always be told from it.
    !a.eq(b) && !open.contains('\\') && !open.starts_with(&format!("{named} "))
}
