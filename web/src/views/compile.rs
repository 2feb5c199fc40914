//! The compile that a bar opens: why it happened, where it was called, and its arguments.

use whymiss_protocol::Request;
use whymiss_report::{CompileResult, Layout, OpenCompile};
use yew::prelude::*;

use super::rows;
use super::timeline::Open;
use super::widgets::{badge, failure, note};
use crate::query::{use_query, value};

#[derive(Properties, PartialEq)]
pub struct OpenedCompileProps {
    pub timeline: usize,
    pub index: usize,
    pub open: Open,
}

#[component]
pub fn OpenedCompile(
    &OpenedCompileProps {
        timeline,
        index,
        ref open,
    }: &OpenedCompileProps,
) -> Html {
    let answer = use_query::<Option<OpenCompile>>(Some(Request::Compile { timeline, index }));
    let Some(Some(OpenCompile {
        compile,
        phases,
        reason,
        signature,
        neighbours,
    })) = value(&answer)
    else {
        return html! { <div>{failure(&answer)}</div> };
    };
    let steps = neighbours
        .iter()
        .zip(["Previous", "Next"])
        .map(|(&neighbour, label)| {
            let open = open.clone();
            let onclick = move |_| {
                neighbour
                    .into_iter()
                    .for_each(|(index, lookup)| open.emit((timeline, index, lookup)))
            };
            html! { <button disabled={neighbour.is_none()} {onclick}>{label}</button> }
        });
    html! {
        <div class="compile" role="region" aria-label="The open compile">
            <div class="bar">
                <h3><code>{&*compile.function}</code></h3>
                if let Some(reason) = reason { {badge(if compile.repeats.is_some() { "bad" } else { "" }, reason)} }
                if compile.result == CompileResult::Served { {badge("good", "Cache hit")} }
                <span class="phases">{phases}</span>
                <div class="actions">{for steps}</div>
            </div>
            if let Some(place) = &compile.called_at { <p class="note">{"Called at "}<code>{&**place}</code></p> }
            if let Layout::Table { columns } = &signature.layout {
                if !signature.rows.is_empty() { <div>{rows::table(signature, columns)}</div> }
                {signature.note.as_deref().map(note)}
            }
        </div>
    }
}
