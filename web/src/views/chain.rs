//! The hash tree, with a rail down its entries that forks where two runs part.

use whymiss_report::Entry;
use yew::prelude::*;

use super::digests::{Column, Sides};
use super::pairing::pair_up;
use super::sender::{Sender, use_sender};
use super::shown::{Shown, find_entry};
use super::widgets::{step_with, use_more};
use crate::app::Action;
use crate::browser::{document, window};
use crate::state::{Route, Tab};

const FIRST_CHILDREN: usize = 12;

#[derive(Properties, PartialEq)]
pub struct ChainProps {
    pub shown: Shown,
    pub open: Option<String>,
    pub route: Route,
}

/// One row of the chain.
struct Link<'a> {
    sides: Sides<'a>,
    depth: usize,
    differs: bool,
}

#[component]
pub fn Chain(props: &ChainProps) -> Html {
    let send = use_sender();
    let mut links = visible_links(props);
    let children = links.iter().filter(|link| link.depth > 0).count();
    let (shown, more) = use_more(FIRST_CHILDREN, children);
    let mut room = 0..shown;
    links.retain(|link| link.depth == 0 || room.next().is_some());
    let sides: Vec<_> = links.iter().map(|link| link.sides).collect();
    let columns = [Column::own(&sides), Column::so_far(&sides)];
    let fork = links
        .iter()
        .position(|link| link.differs && link.depth == 0);
    let rows = links.iter().enumerate().map(|(index, link)| {
        let rail = match fork {
            Some(fork) if index == fork => Some("forks"),
            Some(fork) if index > fork => Some("parted"),
            _ => None,
        };
        row(link, rail, &columns, props, &send)
    });
    html! {
        <div class="chain" role="group" aria-label="Entries, in hashing order"
            onkeydown={step_with("ArrowUp", "ArrowDown")}>
            if !links.is_empty() {
                <div class="columns">
                    <span /><span>{"entry"}</span>{for columns.iter().map(Column::heading)}
                </div>
            }
            {for rows}
            {more}
        </div>
    }
}

/// The top-level entries, and the children of those that are open or hold the open one.
fn visible_links(props: &ChainProps) -> Vec<Link<'_>> {
    let comparison = &props.shown.comparison;
    let theirs = comparison.b.as_ref().map_or(&[][..], |b| &b.entries);
    let mut waiting = align(&comparison.a.entries, theirs, 0);
    for link in &mut waiting {
        link.differs = comparison.differing.contains(&link.entry().name);
    }
    waiting.reverse();
    let mut links = Vec::new();
    while let Some(link) = waiting.pop() {
        if props.open.as_ref().is_some_and(|name| link.holds(name)) {
            let [ours, theirs] = link
                .sides
                .map(|side| side.map_or(&[][..], |side| &side.children));
            let mut children = align(ours, theirs, link.depth + 1);
            for child in &mut children {
                child.differs = link.differs && !child.is_same();
            }
            waiting.extend(children.into_iter().rev());
        }
        links.push(link);
    }
    links
}

fn align<'a>(ours: &'a [Entry], theirs: &'a [Entry], depth: usize) -> Vec<Link<'a>> {
    let pairs = pair_up(ours, theirs, |entry| &*entry.name);
    let links = pairs.into_iter().map(|sides| Link {
        sides,
        depth,
        differs: false,
    });
    links.collect()
}

impl Link<'_> {
    fn entry(&self) -> &Entry {
        let [ours, theirs] = self.sides;
        theirs.or(ours).expect("a link has at least one side")
    }

    fn holds(&self, name: &str) -> bool {
        let mut entries = self.sides.into_iter().flatten();
        entries.any(|entry| find_entry(std::slice::from_ref(entry), name).is_some())
    }

    fn is_same(&self) -> bool {
        match self.sides {
            [Some(a), Some(b)] if a.digest.is_some() => a.digest == b.digest,
            [Some(a), Some(b)] => b.digest.is_none() && a.summary == b.summary,
            _ => false,
        }
    }
}

fn row(
    link: &Link,
    rail: Option<&'static str>,
    [own, so_far]: &[Column; 2],
    props: &ChainProps,
    send: &Sender,
) -> Html {
    let entry = link.entry();
    let shows_entries = matches!(props.route.tab, None | Some(Tab::Decoded | Tab::Bytes));
    let is_open = shows_entries && props.open.as_ref() == Some(&entry.name);
    let class = classes!(
        "entry",
        rail,
        link.differs.then_some("differs"),
        is_open.then_some("open"),
        (link.depth > 0).then_some("child"),
    );
    let summaries = link.sides.iter().flatten();
    let mut summaries: Vec<_> = summaries.flat_map(|side| side.summary.as_deref()).collect();
    summaries.dedup();
    let summary = summaries.join(" → ");
    let (send, route) = (send.clone(), props.route.with_entry(&entry.name));
    let onclick = move |event: MouseEvent| {
        send.send(Action::Go(route.clone()));
        let is_pointer = event.detail() > 0;
        is_pointer.then(reveal_detail);
    };
    html! {
        <div {class} style={format!("--depth:{}", link.depth)} data-entry={entry.name.clone()}>
            <span class="rail" />
            <button class="title stop" aria-pressed={is_open.to_string()} {onclick}>
                <span class="name">
                    <span>{&entry.name}</span>
                    if link.differs { <b class="mark">{"differs"}</b> }
                    if !entry.children.is_empty() { <small class="parts">{entry.children.len()}</small> }
                </span>
                <small title={summary.clone()}>{summary}</small>
            </button>
            <div class="own">{own.cell(link.sides, &props.shown)}</div>
            <div class="so-far">{so_far.cell(link.sides, &props.shown)}</div>
        </div>
    }
}

/// Where the detail is below the tree, a tap would otherwise seem to do nothing.
fn reveal_detail() -> Option<()> {
    let detail = document().query_selector(".detail").ok()??;
    let screen = window().inner_height().ok()?.as_f64()?;
    (detail.get_bounding_client_rect().top() > screen).then(|| detail.scroll_into_view())
}
