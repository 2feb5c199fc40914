//! All that was found: the answer first, then the evidence.

use std::rc::Rc;

use whymiss_report::{Edit, Overview, Problem, Topic};
use yew::prelude::*;

use super::inspector::Inspector;
use super::lookups::Lookups;
use super::sections::Sections;
use super::sender::{Sender, use_sender};
use super::timeline::Timelines;
use super::verdict::Answer;
use super::widgets::{Choice, choices, note, prose, use_show_more};
use crate::format;
use crate::state::selection::{Selection, rows};
use crate::state::{Route, Steps};

#[derive(Properties, PartialEq)]
pub struct ResultsProps {
    pub overview: Rc<Overview>,
    pub route: Route,
    pub edits: Rc<[Edit]>,
    pub steps: Steps,
    /// Whether a lesson's step is shown that has no use for the timeline.
    #[prop_or_default]
    pub is_about_a_key: bool,
}

#[component]
pub fn Results(props: &ResultsProps) -> Html {
    let ResultsProps {
        overview,
        route,
        edits,
        steps,
        is_about_a_key,
    } = props;
    let send = use_sender();
    let (shown, more) = use_show_more(4, overview.problems.len());
    let Selection { compile, subject } = Selection::of(overview, route);
    let is_one_of_many = rows(overview).nth(1).is_some();
    let exhibits = &overview.exhibits;
    let exhibit = exhibits
        .iter()
        .find(|&title| Some(title) == route.exhibit.as_ref());
    let exhibit = exhibit.or(exhibits.first().filter(|_| rows(overview).next().is_none()));
    let evidence = match (exhibit, subject) {
        (Some(title), _) => html! {
            <div class="panel exhibit">
                <Sections topic={Topic::Exhibit { title: title.clone() }} />
            </div>
        },
        (None, Some(subject)) => html! {
            <div class={classes!("evidence", is_one_of_many.then_some("with-list"))}>
                if is_one_of_many {
                    <Lookups overview={overview.clone()} route={route.clone()} chosen={subject} />
                }
                <Inspector {subject} route={route.clone()} edits={edits.clone()} steps={steps.clone()}
                    {is_one_of_many} />
            </div>
        },
        (None, None) if overview.groups.is_empty() => Html::default(),
        (None, None) => note("The open compile made no lookup, so it has no hash tree."),
    };
    html! {<>
        if !overview.problems.is_empty() {
            <section class="problems" aria-label="Problems">
                <ul>{for overview.problems[..shown].iter().map(problem)}</ul>
                {more}
            </section>
        }
        // In a lesson, the step is the answer, and findings would push the tree out of sight.
        if route.lesson.is_none() && (!overview.groups.is_empty() || !overview.findings.is_empty() || overview.headline.is_some()) {
            <Answer overview={overview.clone()} route={route.clone()} edit_count={edits.len()} />
        }
        if !overview.timelines.is_empty() && !is_about_a_key {
            <Timelines overview={overview.clone()} route={route.clone()} chosen={compile} />
        }
        if !exhibits.is_empty() && route.lesson.is_none() {
            {tabs(overview, route, exhibit, &send)}
        }
        {evidence}
    </>}
}

fn problem(Problem { file, message }: &Problem) -> Html {
    html! { <li><b>{file}</b>{": "}{prose(message)}</li> }
}

fn tabs(overview: &Overview, route: &Route, open: Option<&String>, send: &Sender) -> Html {
    let tab = |label: &str, exhibit: Option<&String>| Choice {
        label: label.into(),
        is_chosen: exhibit == open,
        choose: send.go(Route {
            exhibit: exhibit.cloned(),
            ..route.clone()
        }),
    };
    let lookups = match rows(overview).count() {
        0 => None,
        1 => Some(tab("Hash tree", None)),
        count => Some(tab(&format::count(count, "hash tree"), None)),
    };
    let exhibits = overview
        .exhibits
        .iter()
        .map(|title| tab(title, Some(title)));
    choices(
        "tabs views",
        "Views",
        lookups.into_iter().chain(exhibits).collect(),
    )
}
