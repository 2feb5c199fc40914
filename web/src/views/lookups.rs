//! The list of lookups, grouped by cause.

use whymiss_report::Group;

use super::{prelude::*, virtual_list::use_virtual_list};
use crate::state::selection::rows;

/// Indices into the overview.
enum Line {
    Heading { group: usize, matches: usize },
    Row { group: usize, row: usize },
}

#[autoprops]
#[component]
pub fn Lookups(overview: &Rc<Overview>, route: &Route, chosen: &Subject) -> Html {
    let (filter, groups) = (use_state(String::new), &overview.groups);
    let inputs = (overview.clone(), filter.to_lowercase());
    let lines = use_memo(inputs, |(_, filter)| lines(groups, filter));
    let list = use_virtual_list(lines.len());
    let has_ranks = rows(overview).any(|row| row.rank > Some(0));
    let subject = |index: &usize| match lines[*index] {
        Line::Heading { .. } => None,
        Line::Row { group, row } => Some(groups[group].rows[row].subject),
    };
    let stop = list.range().find(|it| subject(it) == Some(*chosen));
    let stop = stop.or(list.range().find(|it| subject(it).is_some()));
    let in_view = list.range().map(|key| match lines[key] {
        Line::Heading { group, matches } => heading(key, &groups[group], matches),
        Line::Row { group, row } => lookup(
            key,
            &groups[group].rows[row],
            stop == Some(key),
            *chosen,
            route,
        ),
    });
    html! {
        <section class={classes!("lookups", "panel", has_ranks.then_some("ranked"))} aria-label="Lookups">
            {search_box("Filter lookups", "Filter by name, key, outcome, rank", &filter)}
            if lines.is_empty() { {note("No lookup matches.")} }
            {list.view("lookup-list", "Lookups by cause".into(), in_view.collect())}
        </section>
    }
}

fn lines(groups: &[Group], filter: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for (group, Group { title, rows, .. }) in groups.iter().enumerate() {
        let matching = (0..rows.len()).filter(|&row| matches(&rows[row], title, filter));
        let matching: Vec<_> = matching.map(|row| Line::Row { group, row }).collect();
        if let matches @ 1.. = matching.len() {
            lines.push(Line::Heading { group, matches });
            lines.extend(matching);
        }
    }
    lines
}

fn matches(row: &LookupRow, group_title: &str, filter: &str) -> bool {
    if filter.is_empty() {
        return true;
    }
    let [module, key] = [&row.module, &row.short_key].map(|it| it.as_deref().unwrap_or_default());
    let text = format!("{module} {key} {} {group_title}", row.outcome).to_lowercase();
    let mut words = filter.split_whitespace().peekable();
    while let Some(word) = words.next() {
        // "rank 3", "rank3" and "r3" mean that rank, and not a 3 in a key.
        let number = match word {
            "rank" => words.next_if(|it| it.parse::<u32>().is_ok()),
            _ => word.strip_prefix("rank").or(word.strip_prefix('r')),
        };
        let is_match = match number.and_then(|it| it.parse().ok()) {
            Some(rank) => row.rank == Some(rank),
            None => word == "rank" || text.contains(word),
        };
        if !is_match {
            return false;
        }
    }
    true
}

fn heading(key: usize, group: &Group, matches: usize) -> Html {
    let class = group.severity.map_or("plain", |it| severity_mark(it).0);
    html! {
        <div {key} class={classes!("heading", class)} title={group.title.clone()}>
            <span class="name">{group.title.replace('`', "")}</span><span>{matches}</span>
        </div>
    }
}

fn lookup(key: usize, row: &LookupRow, is_stop: bool, chosen: Subject, route: &Route) -> Html {
    html! {
        <button {key} class="lookup stop" tabindex={tab_index(is_stop)} title={row.module.clone()}
            aria-pressed={(row.subject == chosen).to_string()} onclick={goes_to(route.with_subject(row.subject))}>
            <span class="name">{row.module.as_deref().unwrap_or("unnamed")}</span>
            <span class="muted rank">{row.rank.map(|rank| format!("r{rank}"))}</span>
            if row.outcome != Outcome::Unknown {
                <span class={classes!("outcome", outcome_class(row.outcome))}>{row.outcome.to_string()}</span>
            }
            <span class="muted">{row.short_key.clone()}</span>
        </button>
    }
}
