use std::rc::Rc;

use whymiss_report::{LookupRow, Overview};
use yew::prelude::*;

use super::badges::verdict_badge;
use super::findings::Findings;
use super::reply::Reply;
use super::sender::use_sender;
use super::widgets::{badge, button, note};
use crate::format;
use crate::state::selection::rows;
use crate::state::{Action, Route};

#[derive(Properties, PartialEq)]
pub struct AnswerProps {
    pub overview: Rc<Overview>,
    pub route: Route,
    pub edit_count: usize,
}

#[component]
pub fn Answer(
    AnswerProps {
        overview,
        route,
        edit_count,
    }: &AnswerProps,
) -> Html {
    let send = use_sender();
    let says_nothing =
        overview.findings.is_empty() && overview.verdict.is_none() && overview.headline.is_none();
    html! {
        <section class="answer panel" aria-label="Verdict">
            <div class="bar">
                <h2>{overview.verdict.map(verdict_badge)}<span class="subject">{headline(overview)}</span></h2>
                if says_nothing { {note("No findings. To see why a key changed, add the other run.")} }
                <Reply />
            </div>
            if *edit_count > 0 {
                <div class="bar predicted">
                    {badge("accent", "What-if")}
                    {note(&format!("The hash tree shows a rerun with {}. This answer is as recorded.", format::count(*edit_count, "edit")))}
                    {button("Take the edits back", send.on(|| Action::ResetEdits))}
                </div>
            }
            <Findings findings={Rc::from(&overview.findings[..])} route={route.clone()}
                overview={overview.clone()} />
        </section>
    }
}

/// Compiles and seconds or, where the evidence has only keys, whose they are.
fn headline(overview: &Overview) -> Html {
    match (&overview.headline, &rows(overview).collect::<Vec<_>>()[..]) {
        (Some(headline), _) => headline.into(),
        (None, [] | [LookupRow { module: None, .. }]) => "Findings".into(),
        (None, [row]) => html! { <code>{row.module.as_deref()}</code> },
        (None, many) => format::count(many.len(), "program").into(),
    }
}
