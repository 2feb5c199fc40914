//! The pane beside the chain.

use std::rc::Rc;

use whymiss_report::{Comparison, Topic};
use yew::prelude::*;

use super::flags::Flags;
use super::hex::HashedBytes;
use super::sections::Sections;
use super::sender::use_sender;
use super::widgets::{Choice, choices, note, prose};
use crate::state::{Route, Tab};

#[derive(Properties, PartialEq)]
pub struct DetailProps {
    pub shown: Rc<Comparison>,
    pub entry: Option<String>,
    pub route: Route,
    pub what_if: Html,
}

#[component]
pub fn Detail(
    DetailProps {
        shown,
        entry,
        route,
        what_if,
    }: &DetailProps,
) -> Html {
    let send = use_sender();
    let is_hashed = shown.a.is_hashed;
    let open = route.tab.filter(|_| is_hashed).unwrap_or_default();
    let flags = shown
        .lookups()
        .iter()
        .map(|(_, lookup)| lookup.flags.len())
        .max();
    let tab = |tab, label: &str, count: Option<usize>| Choice {
        label: html! {<>{label}{count.map(|count| html! { <small>{count}</small> })}</>},
        is_chosen: tab == open,
        choose: send.go(Route {
            tab: Some(tab),
            ..route.clone()
        }),
    };
    let tabs = vec![
        tab(Tab::Decoded, "Decoded", None),
        tab(Tab::Bytes, "Hashed bytes", None),
        tab(Tab::Flags, "Flags", flags.filter(|&count| count > 0)),
        tab(Tab::WhatIf, "What if", None),
    ];
    let content = match (open, entry) {
        (Tab::WhatIf, _) => what_if.clone(),
        (Tab::Flags, _) => html! { <Flags shown={shown.clone()} /> },
        (_, None) => note("The inputs say nothing about the entries of this key."),
        (Tab::Decoded, Some(name)) => {
            let (subject, name) = (shown.subject(), name.clone());
            html! {<>{introduction(shown, &name)}<Sections topic={Topic::Entry { subject, name }} /></>}
        }
        (Tab::Bytes, Some(name)) => html! {<>
            {introduction(shown, name)}
            <HashedBytes shown={shown.clone()} entry={name.clone()} />
        </>},
    };
    html! {
        <section class="detail panel" aria-label="Detail">
            if is_hashed { {choices("tabs", "Kinds of detail", tabs)} }
            <div class="content">{content}</div>
        </section>
    }
}

fn introduction(shown: &Comparison, name: &str) -> Html {
    let mut notes: Vec<_> = shown
        .entries_named(name)
        .flat_map(|entry| &entry.note)
        .collect();
    notes.dedup();
    html! {<>
        <h2><code>{name}</code></h2>
        {for notes.into_iter().map(|text| html! { <p class="caution">{prose(text)}</p> })}
    </>}
}
