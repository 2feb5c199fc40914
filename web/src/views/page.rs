//! The whole page.

use super::{docs, header, lesson, prelude::*, results, runs, undo, warm_up, welcome};
use crate::state::{Draft, Progress, State, selection::selection};
use crate::{browser::Host, engine::Engine, query::QueryContext};

pub fn page(state: &State, host: &Host, engine: &Engine) -> Html {
    let context = QueryContext {
        engine: engine.clone(),
        revision: state.revision,
        prediction: None,
    };
    let (catalogue, route, overview) = (&state.catalogue, &state.route, &state.overview);
    let shows_runs = state.docs.is_none()
        && route.lesson.is_none()
        && (!state.embedded || state.inputs().is_empty())
        && state.draft().answer.is_none();
    // That tab has Undo beside its fields.
    let shows_what_if = route.tab == Some(Tab::WhatIf)
        && route.exhibit.is_none()
        && selection(overview, route).1.is_some();
    let steps = (state.docs.is_none() && !shows_what_if).then(|| state.drafts.shown().steps());
    let can_swap = shows_runs && state.inputs().iter().any(|it| it.side == Side::B);
    let content = match &state.docs {
        Some(docs) => {
            html! { <docs::Docs host={host.clone()} route={docs} back={route} scroll={state.scroll} /> }
        }
        None => inspector_page(state),
    };
    html! {
        <ContextProvider<QueryContext> {context}>
            <div class={classes!("page", state.embedded.then_some("embedded"))}>
                if !state.embedded { <header::Header {catalogue} work={state.work()} /> }
                <main aria-busy={state.is_loading().to_string()}>
                    if !state.alerts.is_empty() {
                        <div class="alert" role="alert">
                            <div>for alert in &state.alerts { <p>{alert}</p> }</div>
                            if state.has_failed { {button("Try again", sends(Action::Retry))} }
                            {button("Dismiss", sends(Action::Dismiss))}
                        </div>
                    }
                    if let Some(notice) = &state.replaced_by {
                        <div class="bar notice" role="status">
                            {note(format!("Your unsaved work was replaced by {notice}."))}
                            {button("Bring it back", sends(Action::Undo))}
                        </div>
                    }
                    if let Some(example) = catalogue.example(route.example.as_deref()).filter(|_| shows_runs) {
                        <p class="banner">
                            <b>{"Example: "}{&example.title}</b>
                            <span>{example.about.clone()}</span>
                            {way_back(state)}
                        </p>
                    }
                    <runs::Runs {overview} inputs={state.inputs()} is_visible={shows_runs} />
                    {undo::work_bar(steps.unwrap_or_default(), can_swap)}
                    {content}
                </main>
                if state.awaits_files { <warm_up::WarmUp {catalogue} /> }
            </div>
        </ContextProvider<QueryContext>>
    }
}

fn inspector_page(state: &State) -> Html {
    let (catalogue, route, overview) = (&state.catalogue, &state.route, &state.overview);
    let is_empty = state.inputs().is_empty();
    html! {<>
        {lesson::lesson(catalogue, route, (!state.embedded).then(|| way_back(state)))}
        if state.is_loading() { {progress(state.progress.as_ref())} }
        if let Some(answer) = &state.draft().answer {
            <div>{Html::from_html_unchecked(answer.article().into())}</div>
        } else if is_empty && !state.embedded {
            <welcome::Welcome {catalogue} />
        } else if !is_empty && !overview.files.is_empty() {
            <results::Results {overview} {route} edits={&state.draft().edits} steps={state.drafts.shown().steps()}
                is_about_a_key={catalogue.step(route).is_some_and(|it| it.is_about_a_key())} />
        }
    </>}
}

fn way_back(state: &State) -> Html {
    let has_work = state.drafts.own.current != Draft::default();
    html! { <a href="#">{if has_work { "Back to your files" } else { "Close" }}</a> }
}

fn progress(progress: Option<&Progress>) -> Html {
    let label = progress.map_or("Working…".into(), |Progress { file, done, total }| {
        let (done, total) = (format::size(*done), format::size(*total));
        format!("Reading {file}: {done} of {total}")
    });
    html! {
        <div class="progress">
            <progress aria-label="Reading files"
                value={progress.map(|it| it.done.to_string())} max={progress.map(|it| it.total.to_string())} />
            <span>{label}</span>
            {button("Cancel", sends(Action::Cancel))}
        </div>
    }
}
