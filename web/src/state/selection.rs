//! Which compile and which lookup or pair the page opens. They are always of one compile.

use whymiss_report::{CompilePlace, LookupId, LookupRow, Overview, Subject};

use super::route::Route;

/// Every lookup or pair, worst first.
pub fn rows(overview: &Overview) -> impl Iterator<Item = &LookupRow> {
    overview.groups.iter().flat_map(|group| &group.rows)
}

pub fn row_of(overview: &Overview, id: LookupId) -> Option<&LookupRow> {
    rows(overview).find(|it| it.subject.a == id || it.subject.b == Some(id))
}

/// What the route names, or else the worst.
pub fn selection(overview: &Overview, route: &Route) -> (Option<CompilePlace>, Option<Subject>) {
    let is_known = |id| row_of(overview, id).is_some();
    let are_known = |it: &Subject| is_known(it.a) && it.b.is_none_or(is_known);
    let named = route.subject().filter(are_known);
    if let Some(place) = route.compile().filter(|it| it.0 < overview.timelines.len()) {
        let own = || rows(overview).find(|it| it.compiles.contains(&Some(place)));
        return (Some(place), named.or_else(|| Some(own()?.subject)));
    }
    let row = match named {
        Some(Subject { a, b }) => row_of(overview, b.unwrap_or(a)),
        None => rows(overview).next(),
    };
    let Some(row) = row else {
        return (overview.leading_compile, None);
    };
    let [of_a, of_b] = row.compiles;
    (of_b.or(of_a), named.or(Some(row.subject)))
}
