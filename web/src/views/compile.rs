//! The open compile: why it happened, where it was called, and its signature.

use std::rc::Rc;

use whymiss_report::{CompilePlace, CompileResult, OpenCompile, ProgramChange};
use yew::prelude::*;

use super::sender::Sender;
use super::signature::{self, Branches, Leaf};
use super::widgets::{badge, note, prose, reveal};
use crate::state::{Action, Route};

pub fn view(open: &OpenCompile, place: CompilePlace, route: &Route, send: &Sender) -> Html {
    let compile = &open.compile;
    let steps = open.neighbours.iter().zip(["Previous", "Next"]);
    let steps = steps.map(|(index, label)| {
        let onclick = index.map(|it| send.go(route.with_compile(CompilePlace(place.0, it))));
        html! { <button disabled={index.is_none()} {onclick}>{label}</button> }
    });
    let tone = if compile.repeats.is_some() { "bad" } else { "" };
    let route = route.with_compile(place);
    html! {
        <div class="compile" role="region" aria-label="The open compile">
            <div class="bar">
                <h3><code>{&*compile.function}</code><span class="position">{&open.position}</span></h3>
                {open.reason.as_ref().map(|reason| badge(tone, reason))}
                if compile.result == CompileResult::Served { {badge("good", "Cache hit")} }
                <div class="actions">{for steps}</div>
            </div>
            <p class="phases">
                if let Some(place) = &compile.called_at { {"Called at "}<code>{&**place}</code>{" · "} }
                {&open.phases}
            </p>
            <div class="signature" role="group" aria-label="Signature">
                <Branches key={compile.id.0} parent={Rc::new(open.signature.clone())} />
                {open.program.as_ref().map(|it| program(it, &route, send))}
            </div>
            if open.signature.leaves == 0 { {note("The evidence does not show its arguments.")} }
            if open.program.is_none() && !compile.lookups.is_empty() {
                <p>{tree_link(route, send)}</p>
            }
        </div>
    }
}

fn program(change: &ProgramChange, route: &Route, send: &Sender) -> Html {
    let route = Route {
        compile: route.compile.clone(),
        ..route.with_subject(change.subject)
    };
    let leaf = Leaf {
        name: "program",
        depth: 0,
        differs: change.differs == Some(true),
        toggle: None,
    };
    let state = match change.differs {
        Some(true) => html! { <b class="mark">{"differs"}</b> },
        Some(false) => html! { <small>{"the same"}</small> },
        None => html! { <small>{"not known"}</small> },
    };
    let summary = change
        .summary
        .as_deref()
        .map(|it| html! { <>{prose(it)}{" "}</> });
    signature::row(
        leaf,
        html! { <>{summary}{tree_link(route, send)}</> },
        state,
    )
}

fn tree_link(route: Route, send: &Sender) -> Html {
    let onclick = send.on(move || {
        reveal(".evidence");
        Action::Go(route.clone())
    });
    html! { <button class="link" {onclick}>{"Open its hash tree"}</button> }
}
