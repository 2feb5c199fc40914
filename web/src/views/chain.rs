//! The hash tree, with a line down its entries that forks at the first one that differs.

use std::collections::HashMap;

use super::chain_rows::{self, ChainRow, Line, MAX_UNFOLDED, View};
use super::digests::{self, Column};
use super::prelude::*;

#[autoprops]
#[component]
pub fn Chain(shown: &Rc<Comparison>, open: &Option<String>, route: &Route) -> Html {
    let (search, unfolded) = (use_state(String::new), use_state(HashMap::new));
    let count: usize = shown.a.entries.iter().map(|it| 1 + it.children.len()).sum();
    let is_searchable = count > 2 * MAX_UNFOLDED;
    let view = View {
        open: open.as_deref(),
        search: if is_searchable { search.trim() } else { "" }.to_lowercase(),
        unfolded: &unfolded,
    };
    let lines = chain_rows::lines(shown, &view);
    let columns = digests::columns(lines.iter().filter_map(|it| Some(it.row()?.sides)));
    let is_fork = |line: &Line| line.row().is_some_and(|it| it.differs && it.depth == 0);
    let fork = lines.iter().position(is_fork);
    let views = lines.iter().enumerate().map(|(index, line)| {
        let rail = fork.filter(|&fork| index >= fork);
        let rail = rail.map(|fork| if index == fork { "forks" } else { "parted" });
        let folded = match line {
            Line::Entry(row) => return row_view(row, rail, &columns, shown, view.open, route),
            Line::Folded(folded) => folded,
        };
        let mut more = (*unfolded).clone();
        *more.entry(folded.parent.to_owned()).or_default() += SHOW_MORE_STEP;
        html! {
            <div class={classes!("folded", rail)} style={format!("--depth:{}", folded.depth)}>
                <span class="rail" />
                <button class="link" onclick={sets(&unfolded, more)}>
                    {folded.count}{" more"}{folded.are_same.then_some(", all the same")}
                </button>
            </div>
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
                <div class="columns"><span /><span>{"entry"}</span>{for columns.iter().map(Column::heading)}</div>
            }
            {for views}
        </div>
    </>}
}

fn row_view(
    row: &ChainRow,
    rail: Option<&'static str>,
    [own, so_far]: &[Column; 2],
    shown: &Comparison,
    open: Option<&str>,
    route: &Route,
) -> Html {
    let entry = row.entry();
    let is_stop = open == Some(&entry.name);
    let is_open = is_stop && matches!(route.tab, None | Some(Tab::Decoded | Tab::Bytes));
    let class = classes!(
        "entry",
        rail,
        row.differs.then_some("differs"),
        is_open.then_some("open"),
        (row.depth > 0).then_some("child"),
    );
    let summaries = row.sides.iter().flatten().flat_map(|it| &it.summary);
    let summary = summaries.dedup().join(" → ");
    let route = route.with_entry(&entry.name);
    let onclick = move |event: MouseEvent| {
        send(Action::Go(route.clone()));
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
                tabindex={tab_index(is_stop)}>
                <span class="name">
                    <span title={entry.name.clone()}>{own_name(&entry.name, row.depth)}</span>
                    if row.differs { <b class="mark">{"differs"}</b> }
                    if !entry.children.is_empty() { <small class="parts">{entry.children.len()}</small> }
                </span>
                <small title={summary.clone()}>{summary}</small>
            </button>
            <div class="own">{own.cell(row.sides, shown, is_open)}</div>
            <div class="so-far">{so_far.cell(row.sides, shown, is_open)}</div>
        </div>
    }
}

/// Under `config`, its child `config[debug]` needs only its own name.
fn own_name(name: &str, depth: usize) -> &str {
    match name.strip_suffix(']').and_then(|it| it.split_once('[')) {
        Some((_, inner)) if depth > 0 && inner.contains(char::is_alphabetic) => inner,
        _ => name,
    }
}
