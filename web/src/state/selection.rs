//! Which compile and which lookup or pair the page opens. They are always of one compile.

use whymiss_report::{CompilePlace, LookupId, LookupRow, Overview, Subject};

use super::route::Route;

#[derive(Clone, Copy, PartialEq)]
pub struct Selection {
    pub compile: Option<CompilePlace>,
    pub subject: Option<Subject>,
}

/// Every lookup or pair, worst first.
pub fn rows(overview: &Overview) -> impl Iterator<Item = &LookupRow> {
    overview.groups.iter().flat_map(|group| &group.rows)
}

pub fn row_of(overview: &Overview, id: LookupId) -> Option<&LookupRow> {
    rows(overview).find(|it| it.subject.a == id || it.subject.b == Some(id))
}

impl Selection {
    /// What the route names, or else the worst.
    pub fn of(overview: &Overview, route: &Route) -> Self {
        let is_known = |id| row_of(overview, id).is_some();
        let named = route
            .subject()
            .filter(|it| is_known(it.a) && it.b.is_none_or(is_known));
        if let Some(place) = route.compile().filter(|it| it.0 < overview.timelines.len()) {
            let own = || rows(overview).find(|it| it.compiles.contains(&Some(place)));
            return Self {
                compile: Some(place),
                subject: named.or_else(|| Some(own()?.subject)),
            };
        }
        let row = match named {
            Some(Subject { a, b }) => row_of(overview, b.unwrap_or(a)),
            None => rows(overview).next(),
        };
        Self {
            compile: row.map_or(overview.leading_compile, |it| {
                it.compiles[1].or(it.compiles[0])
            }),
            subject: named.or(row.map(|it| it.subject)),
        }
    }
}
