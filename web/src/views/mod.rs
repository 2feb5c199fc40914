//! The components. They take values, and send [`Action`]s up through a context.

mod badges;
mod chain;
mod detail;
mod digests;
mod docs;
mod drops;
mod findings;
mod flags;
pub mod format;
mod header;
mod hex;
mod inspector;
mod key;
mod lesson;
mod lookups;
mod pairing;
mod rehearsal;
mod reply;
mod results;
mod rows;
mod runs;
mod sections;
mod sender;
mod share;
mod shown;
pub mod theme;
mod verdict;
mod welcome;
mod what_if;
mod widgets;
mod windowed;

use yew::prelude::*;

use crate::app::{Action, App};
use crate::engine::Progress;
use crate::query::Source;
use sender::Sender;

pub fn page(app: &App, context: &Context<App>) -> Html {
    let send = Sender::new(context.link().clone());
    let source = Source {
        engine: app.engine.clone(),
        revision: app.revision,
        prediction: None,
    };
    let catalogue = &context.props().catalogue;
    let shows_runs = app.docs.is_none()
        && app.route.lesson.is_none()
        && (!app.embedded || app.inputs().is_empty());
    let content = match &app.docs {
        Some(route) => html! {
            <docs::Docs host={context.props().host.clone()} route={route.clone()}
                back={app.route.clone()} />
        },
        None => workbench(app, context, &send),
    };
    html! {
        <ContextProvider<Sender> context={send.clone()}>
        <ContextProvider<Source> context={source}>
            <div class={classes!("page", app.embedded.then_some("embedded"))}>
                if !app.embedded {
                    <header::Header catalogue={catalogue.clone()} scene={app.scene()} />
                }
                <main aria-busy={app.is_loading().to_string()}>
                    {alerts(&app.alerts, &send)}
                    if shows_runs {
                        {welcome::example_banner(catalogue, &app.route, !app.own.is_empty())}
                    }
                    <runs::Runs overview={app.overview.clone()} is_visible={shows_runs} />
                    {content}
                </main>
                if app.awaits_files {
                    <rehearsal::Rehearsal catalogue={catalogue.clone()} />
                }
            </div>
        </ContextProvider<Source>>
        </ContextProvider<Sender>>
    }
}

fn workbench(app: &App, context: &Context<App>, send: &Sender) -> Html {
    let catalogue = &context.props().catalogue;
    let is_empty = app.inputs().is_empty();
    html! {<>
        {lesson::lesson(catalogue, &app.route, app.embedded, send)}
        if app.is_loading() {
            {progress(app.progress.as_ref(), send)}
        }
        if is_empty && !app.embedded {
            <welcome::Welcome catalogue={catalogue.clone()} />
        } else if !is_empty && !app.overview.files.is_empty() {
            <results::Results overview={app.overview.clone()} route={app.route.clone()}
                edits={app.edits.clone()} />
        }
    </>}
}

fn alerts(alerts: &[String], send: &Sender) -> Html {
    html! {
        if !alerts.is_empty() {
            <div class="alert" role="alert">
                <div>{for alerts.iter().map(|alert| html! { <p>{alert}</p> })}</div>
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
