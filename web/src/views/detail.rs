//! The pane beside the chain.

use super::{flags::Flags, hex::HashedBytes, prelude::*, sections::Sections};

pub fn view(shown: &Rc<Comparison>, entry: Option<String>, route: &Route, what_if: Html) -> Html {
    let open = route.tab.filter(|_| shown.a.is_hashed).unwrap_or_default();
    let flags = shown.lookups().iter().map(|(_, it)| it.flags.len()).max();
    let tab = |tab, label: &str, count: Option<usize>| {
        let label = html! {<>{label}{count.map(|count| html! { <small>{count}</small> })}</>};
        let route = route.with(|it| it.tab = Some(tab));
        (label, tab == open, goes_to(route))
    };
    let tabs = [
        tab(Tab::Decoded, "Decoded", None),
        tab(Tab::Bytes, "Hashed bytes", None),
        tab(Tab::Flags, "Flags", flags.filter(|&count| count > 0)),
        tab(Tab::WhatIf, "What if", None),
    ];
    let content = match (open, entry) {
        (Tab::WhatIf, _) => what_if,
        (Tab::Flags, _) => html! { <Flags {shown} /> },
        (_, None) => note("The inputs say nothing about the entries of this key."),
        (Tab::Decoded, Some(name)) => html! {<>
            {introduction(shown, &name)}<Sections topic={Topic::Entry { subject: shown.subject(), name }} />
        </>},
        (Tab::Bytes, Some(entry)) => html! {<>
            {introduction(shown, &entry)}<HashedBytes {shown} {entry} />
        </>},
    };
    html! {
        <section class="detail panel" aria-label="Detail">
            if shown.a.is_hashed { {choices("tabs", "Kinds of detail", tabs)} }
            <div class="content">{content}</div>
        </section>
    }
}

fn introduction(shown: &Comparison, name: &str) -> Html {
    let notes = shown.entries_named(name).flat_map(|entry| &entry.note);
    html! {<><h2><code>{name}</code></h2>{for notes.dedup().map(caution)}</>}
}
