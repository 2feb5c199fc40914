//! The hash tree, with a line down its entries that forks at the first one that differs.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::Comparison;
use yew::prelude::*;

use super::chain_rows::{self, ChainRow, Line, MAX_UNFOLDED, View};
use super::digests::Column;
use super::sender::{Sender, use_sender};
use super::widgets::{SHOW_MORE_STEP, arrow_keys, note, reveal, search_box, tab_index};
use crate::state::{Action, Route, Tab};

#[derive(Properties, PartialEq)]
pub struct ChainProps {
    pub shown: Rc<Comparison>,
    pub open: Option<String>,
    pub route: Route,
}

#[component]
pub fn Chain(props: &ChainProps) -> Html {
    let send = use_sender();
    let (search, unfolded) = (use_state(String::new), use_state(HashMap::new));
    let entries = &props.shown.a.entries;
    let count: usize = entries.iter().map(|it| 1 + it.children.len()).sum();
    let is_searchable = count > 2 * MAX_UNFOLDED;
    let view = View {
        open: props.open.as_deref(),
        search: &if is_searchable {
            search.trim().to_lowercase()
        } else {
            String::new()
        },
        unfolded: &unfolded,
    };
    let mut lines = chain_rows::lines(&props.shown, &view);
    let lookups = props.shown.lookups();
    lines.retain(|_| {
        lookups
            .iter()
            .any(|(_, it)| it.shows_entries() || it.key.is_none())
    });
    let rows = lines.iter().map(|line| match line {
        Line::Entry(row) => Some(row),
        Line::Folded { .. } => None,
    });
    let sides: Vec<_> = rows.clone().flatten().map(|row| row.sides).collect();
    let columns = [Column::own(&sides), Column::so_far(&sides)];
    let fork = rows
        .clone()
        .position(|row| row.is_some_and(|it| it.differs && it.depth == 0));
    let views = lines.iter().enumerate().map(|(index, line)| {
        let rail = match fork {
            Some(fork) if index == fork => Some("forks"),
            Some(fork) if index > fork => Some("parted"),
            _ => None,
        };
        match *line {
            Line::Entry(ref row) => row_view(row, rail, &columns, props, &send),
            Line::Folded { parent, depth, count, are_same } => {
                let (unfolded, parent) = (unfolded.clone(), parent.to_owned());
                let onclick = move |_| {
                    let mut all = (*unfolded).clone();
                    *all.entry(parent.clone()).or_default() += SHOW_MORE_STEP;
                    unfolded.set(all);
                };
                html! {
                    <div class={classes!("folded", rail)} style={format!("--depth:{depth}")}>
                        <span class="rail" />
                        <button class="link" {onclick}>{count}{" more"}{are_same.then_some(", all the same")}</button>
                    </div>
                }
            }
        }
    });
    html! {<>
        if is_searchable {
            <div class="find">
                {search_box("Find an entry", &format!("Find among {count} entries"), &search)}
                if lines.is_empty() { {note("No entry matches.")} }
            </div>
        }
        <div class="chain" role="group" aria-label="Entries, in hashing order"
            onkeydown={arrow_keys("ArrowUp", "ArrowDown")}>
            if !lines.is_empty() {
                <div class="columns">
                    <span /><span>{"entry"}</span>{for columns.iter().map(Column::heading)}
                </div>
            }
            {for views}
        </div>
    </>}
}

fn row_view(
    row: &ChainRow,
    rail: Option<&'static str>,
    [own, so_far]: &[Column; 2],
    props: &ChainProps,
    send: &Sender,
) -> Html {
    let entry = row.entry();
    let shows_entries = matches!(props.route.tab, None | Some(Tab::Decoded | Tab::Bytes));
    let is_open = shows_entries && props.open.as_ref() == Some(&entry.name);
    let class = classes!(
        "entry",
        rail,
        row.differs.then_some("differs"),
        is_open.then_some("open"),
        (row.depth > 0).then_some("child"),
    );
    let summaries = row.sides.iter().flatten();
    let mut summaries: Vec<_> = summaries.flat_map(|side| side.summary.as_deref()).collect();
    summaries.dedup();
    let summary = summaries.join(" → ");
    let (send, route) = (send.clone(), props.route.with_entry(&entry.name));
    let onclick = move |event: MouseEvent| {
        send.send(Action::Go(route.clone()));
        let is_pointer = event.detail() > 0;
        if is_pointer {
            reveal(".detail");
        }
    };
    let onkeyup = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            reveal(".detail");
        }
    };
    html! {
        <div {class} style={format!("--depth:{}", row.depth)} data-entry={entry.name.clone()}>
            <span class="rail" />
            <button class="title stop" aria-pressed={is_open.to_string()} {onclick} {onkeyup}
                tabindex={tab_index(props.open.as_ref() == Some(&entry.name))}>
                <span class="name">
                    <span title={entry.name.clone()}>{own_name(&entry.name, row.depth)}</span>
                    if row.differs { <b class="mark">{"differs"}</b> }
                    if !entry.children.is_empty() { <small class="parts">{entry.children.len()}</small> }
                </span>
                <small title={summary.clone()}>{summary}</small>
            </button>
            <div class="own">{own.cell(row.sides, &props.shown, is_open)}</div>
            <div class="so-far">{so_far.cell(row.sides, &props.shown, is_open)}</div>
        </div>
    }
}

/// Under `config`, its child `config[debug]` needs only its own name.
fn own_name(name: &str, depth: usize) -> &str {
    let inner = name.strip_suffix(']').and_then(|it| it.split_once('['));
    inner
        .filter(|it| depth > 0 && it.1.contains(char::is_alphabetic))
        .map_or(name, |it| it.1)
}
