//! The whole page.

use whymiss_report::Side;
use yew::prelude::*;

use super::sender::Sender;
use super::{docs, header, lesson, results, runs, undo, warm_up, welcome, widgets};
use crate::browser::Host;
use crate::engine::Engine;
use crate::format;
use crate::query::QueryContext;
use crate::state::selection::Selection;
use crate::state::{Action, Draft, Progress, State, Tab};

pub fn page(state: &State, host: &Host, engine: &Engine, on_action: Callback<Action>) -> Html {
    let send = Sender(on_action);
    let query_context = QueryContext {
        engine: engine.clone(),
        revision: state.revision,
        prediction: None,
    };
    let catalogue = &state.catalogue;
    let shows_runs = state.docs.is_none()
        && state.route.lesson.is_none()
        && (!state.embedded || state.inputs().is_empty())
        && state.draft().answer.is_none();
    // That tab has Undo beside its fields.
    let shows_what_if = state.route.tab == Some(Tab::WhatIf)
        && state.route.exhibit.is_none()
        && Selection::of(&state.overview, &state.route)
            .subject
            .is_some();
    let content = match &state.docs {
        Some(route) => html! {
            <docs::Docs host={host.clone()} route={route.clone()}
                back={state.route.clone()}
                scroll={state.scroll} />
        },
        None => inspector_page(state, &send),
    };
    html! {
        <ContextProvider<Sender> context={send.clone()}>
        <ContextProvider<QueryContext> context={query_context}>
            <div class={classes!("page", state.embedded.then_some("embedded"))}>
                if !state.embedded {
                    <header::Header catalogue={catalogue.clone()} work={state.work()} />
                }
                <main aria-busy={state.is_loading().to_string()}>
                    {alerts(state, &send)}
                    if let Some(notice) = &state.replaced_by {
                        <div class="bar notice" role="status">
                            {widgets::note(&format!("Your unsaved work was replaced by {notice}."))}
                            {widgets::button("Bring it back", send.on(|| Action::Undo))}
                        </div>
                    }
                    if shows_runs {
                        {welcome::example_banner(catalogue, &state.route, way_back(state))}
                    }
                    <runs::Runs overview={state.overview.clone()} inputs={state.draft().inputs.clone()}
                        is_visible={shows_runs} />
                    <undo::WorkBar steps={state.steps()} can_swap={shows_runs && state.inputs().iter().any(|it| it.side == Side::B)}
                        shows_steps={state.docs.is_none() && !shows_what_if} />
                    {content}
                </main>
                if state.awaits_files {
                    <warm_up::WarmUp catalogue={catalogue.clone()} />
                }
            </div>
        </ContextProvider<QueryContext>>
        </ContextProvider<Sender>>
    }
}

fn inspector_page(state: &State, send: &Sender) -> Html {
    let catalogue = &state.catalogue;
    let is_empty = state.inputs().is_empty();
    html! {<>
        {lesson::lesson(catalogue, &state.route, (!state.embedded).then(|| way_back(state)), send)}
        if state.is_loading() {
            {progress(state.progress.as_ref(), send)}
        }
        if let Some(answer) = &state.draft().answer {
            <div>{Html::from_html_unchecked(answer.article().into())}</div>
        } else if is_empty && !state.embedded {
            <welcome::Welcome catalogue={catalogue.clone()} />
        } else if !is_empty && !state.overview.files.is_empty() {
            <results::Results overview={state.overview.clone()} route={state.route.clone()}
                edits={state.draft().edits.clone()} steps={state.steps()}
                is_about_a_key={catalogue.step(&state.route).is_some_and(|it| it.is_about_a_key())} />
        }
    </>}
}

fn way_back(state: &State) -> Html {
    let has_work = state.drafts.own.current != Draft::default();
    html! { <a href="#">{if has_work { "Back to your files" } else { "Close" }}</a> }
}

fn alerts(
    State {
        alerts, has_failed, ..
    }: &State,
    send: &Sender,
) -> Html {
    html! {
        if !alerts.is_empty() {
            <div class="alert" role="alert">
                <div>{for alerts.iter().map(|alert| html! { <p>{alert}</p> })}</div>
                if *has_failed { {widgets::button("Try again", send.on(|| Action::Retry))} }
                {widgets::button("Dismiss", send.on(|| Action::Dismiss))}
            </div>
        }
    }
}

fn progress(progress: Option<&Progress>, send: &Sender) -> Html {
    let label = progress.map_or("Working…".into(), |Progress { file, done, total }| {
        let (done, total) = (format::size(*done), format::size(*total));
        format!("Reading {file}: {done} of {total}")
    });
    html! {
        <div class="progress">
            <progress aria-label="Reading files"
                value={progress.map(|progress| progress.done.to_string())}
                max={progress.map(|progress| progress.total.to_string())} />
            <span>{label}</span>
            {widgets::button("Cancel", send.on(|| Action::Cancel))}
        </div>
    }
}
