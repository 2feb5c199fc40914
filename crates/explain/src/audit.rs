//! What the causes `key-collision` and `repeated-work` share. Both look at every lookup.

use whymiss_model::{Cause, Diagnosis, Finding, Inspected};

/// Lookups can serve one another only within one cache: a framework's, or a table of one run.
type Cache = (&'static str, Option<(usize, (usize, u64))>);

/// A lookup whose key is known.
pub struct Keyed<'a> {
    pub cache: Cache,
    pub key: &'a str,
    pub inspected: &'a Inspected,
}

pub fn keyed<'a>(runs: impl Iterator<Item = &'a [Inspected]>) -> Vec<Keyed<'a>> {
    let keyed = |run, inspected: &'a Inspected| {
        let table = inspected.program.table.map(|table| (run, table));
        Some(Keyed {
            cache: (inspected.framework.id, table),
            key: inspected.lookup.firm_key()?,
            inspected,
        })
    };
    let of_run = |(run, all): (_, &'a [_])| all.iter().filter_map(move |it| keyed(run, it));
    runs.enumerate().flat_map(of_run).collect()
}

/// A finding about two lookups, with their framework's reason and advice if it has any.
pub fn diagnosed(cause: &'static Cause, summary: &str, [first, later]: [&Inspected; 2]) -> Finding {
    let finding = match first.detail.diagnose(&*later.detail) {
        Some(Diagnosis { reason, advice }) => {
            cause.finding(format!("{summary} {reason}")).advice(advice)
        }
        None => cause.finding(summary),
    };
    finding.about([first.lookup.id, later.lookup.id])
}
