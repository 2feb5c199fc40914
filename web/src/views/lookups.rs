//! The list of lookups, grouped by cause.

use std::rc::Rc;

use whymiss_report::{Group, LookupRow, Outcome, Overview, Subject};
use yew::prelude::*;

use super::badges::{outcome_class, severity_class};
use super::sender::{Sender, use_sender};
use super::virtual_list::use_virtual_list;
use super::widgets::{note, search_box, tab_index};
use crate::state::Route;
use crate::state::selection::rows;

#[derive(Properties, PartialEq)]
pub struct LookupsProps {
    pub overview: Rc<Overview>,
    pub route: Route,
    pub chosen: Subject,
}

/// Indices into the overview.
enum Line {
    Heading { group: usize, matches: usize },
    Row { group: usize, row: usize },
}

#[component]
pub fn Lookups(props: &LookupsProps) -> Html {
    let send = use_sender();
    let filter = use_state(String::new);
    let lines = use_memo(
        (props.overview.clone(), filter.to_lowercase()),
        |(overview, filter)| lines(&overview.groups, filter),
    );
    let list = use_virtual_list(lines.len());
    let groups = &props.overview.groups;
    let has_ranks = rows(&props.overview).any(|row| row.rank > Some(0));
    let is_row = |index: &usize| matches!(lines[*index], Line::Row { .. });
    let is_chosen = |index: &usize| matches!(lines[*index], Line::Row { group, row } if groups[group].rows[row].subject == props.chosen);
    let stop = list.range().find(is_chosen).or(list.range().find(is_row));
    let in_view = list.range().map(|index| match lines[index] {
        Line::Heading { group, matches } => heading(index, &groups[group], matches),
        Line::Row { group, row } => lookup(
            index,
            &groups[group].rows[row],
            stop == Some(index),
            props,
            &send,
        ),
    });
    html! {
        <section class={classes!("lookups", "panel", has_ranks.then_some("ranked"))} aria-label="Lookups">
            {search_box("Filter lookups", "Filter by name, key, outcome, rank", &filter)}
            if lines.is_empty() {
                {note("No lookup matches.")}
            }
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
    let text = [
        row.module.as_deref().unwrap_or_default(),
        row.short_key.as_deref().unwrap_or_default(),
        &row.outcome.to_string(),
        group_title,
    ];
    let text = text.join(" ").to_lowercase();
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

fn rank(row: &LookupRow) -> Option<String> {
    row.rank.map(|rank| format!("r{rank}"))
}

fn heading(key: usize, group: &Group, matches: usize) -> Html {
    let class = group.severity.map_or("plain", severity_class);
    html! {
        <div {key} class={classes!("heading", class)} title={group.title.clone()}>
            <span class="name">{group.title.replace('`', "")}</span><span>{matches}</span>
        </div>
    }
}

fn lookup(key: usize, row: &LookupRow, is_stop: bool, props: &LookupsProps, send: &Sender) -> Html {
    html! {
        <button {key} class="lookup stop" tabindex={tab_index(is_stop)} title={row.module.clone()}
            aria-pressed={(row.subject == props.chosen).to_string()}
            onclick={send.go(props.route.with_subject(row.subject))}>
            <span class="name">{row.module.as_deref().unwrap_or("unnamed")}</span>
            <span class="muted rank">{rank(row)}</span>
            if row.outcome != Outcome::Unknown {
                <span class={classes!("outcome", outcome_class(row.outcome))}>
                    {row.outcome.to_string()}
                </span>
            }
            <span class="muted">{row.short_key.clone()}</span>
        </button>
    }
}
