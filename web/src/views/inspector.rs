//! One lookup or pair: its hash tree, beside whatever part of it is open.

use std::rc::Rc;

use whymiss_protocol::Request;
use whymiss_report::{Comparison, Edit, Problem, Side, Subject};
use yew::prelude::*;

use super::chain::Chain;
use super::chain_rows::differing_part;
use super::detail::Detail;
use super::findings::Findings;
use super::key;
use super::sender::use_sender;
use super::what_if::{self, WhatIf};
use super::widgets::{button, failure, note};
use crate::query::{QueryContext, use_query, use_query_context, value};
use crate::state::{Action, Route, Steps};

#[derive(Properties, PartialEq)]
pub struct InspectorProps {
    pub subject: Subject,
    pub route: Route,
    pub edits: Rc<[Edit]>,
    pub steps: Steps,
    pub is_one_of_many: bool,
}

#[component]
pub fn Inspector(props: &InspectorProps) -> Html {
    let InspectorProps {
        subject,
        route,
        edits,
        steps,
        is_one_of_many,
    } = props;
    let (send, query_context) = (use_sender(), use_query_context());
    let recorded = use_query::<Option<Rc<Comparison>>>(Some(Request::Comparison(*subject)));
    let base = subject.b.filter(|_| route.base != Some(Side::A));
    let base = base.unwrap_or(subject.a);
    let is_for_both = subject.b.is_some() && route.both.is_some();
    let alone = Subject { a: base, b: None };
    let edited = if is_for_both { *subject } else { alone };
    let predict = (!edits.is_empty()).then(|| Request::Predict(edited, edits.to_vec()));
    let prediction = use_query::<Result<Rc<Comparison>, Problem>>(predict);
    let Some(Some(recorded)) = value(&recorded) else {
        return html! { <div class="inspector">{failure(&recorded)}</div> };
    };

    let outcome = prediction.as_ref().map(|answer| match &answer.value {
        Ok(Ok(predicted)) => Ok(predicted.clone()),
        Ok(Err(Problem { file, message })) => Err(format!("{file}: {message}")),
        Err(cause) => Err(cause.clone()),
    });
    let predicted = outcome.clone().and_then(Result::ok);
    let is_cache_off = predicted.as_deref().is_some_and(what_if::is_cache_off);
    let shown = predicted.unwrap_or_else(|| recorded.clone());
    let entry = open_entry(&shown, route);
    let query_context = QueryContext {
        prediction: prediction.as_ref().map(|answer| answer.request.clone()),
        ..query_context
    };
    let what_if = html! {
        <WhatIf {base} recorded={recorded.clone()} edits={edits.clone()} steps={steps.clone()}
            outcome={outcome.clone()}
            route={route.clone()} />
    };
    let has_own_findings = *is_one_of_many || route.lesson.is_some();
    html! {
        <div class="inspector">
            <section class="tree panel" aria-label="Hash tree">
                {key::heading(&shown, is_cache_off)}
                <Chain shown={shown.clone()} open={entry.clone()} route={route.clone()} />
                {key::keys(&shown)}
                if let Some(outcome) = &outcome {
                    <div class="bar predicted">
                        {note(match outcome {
                            Ok(_) => "This is a what-if: the key that a rerun with your edits would have.",
                            Err(_) => "Your edits give no key, so this is the lookup as recorded.",
                        })}
                        {button("Reset", send.on(|| Action::ResetEdits))}
                    </div>
                } else if has_own_findings {
                    <Findings findings={Rc::from(&recorded.findings[..])} route={route.clone()} open=0 names={recorded.names.clone()} />
                }
            </section>
            <ContextProvider<QueryContext> context={query_context}>
                <Detail {shown} {entry} route={route.clone()} {what_if} />
            </ContextProvider<QueryContext>>
        </div>
    }
}

/// The entry that the route names, or else the one that explains most.
fn open_entry(shown: &Comparison, route: &Route) -> Option<String> {
    let exists = |name: &&String| shown.entries_named(name).next().is_some();
    let blamed = shown.findings.iter().flat_map(|finding| &finding.entry);
    let all = shown.a.entries.iter().map(|entry| &entry.name);
    let mut candidates = blamed.take(1).chain(&shown.differing).chain(all);
    let worst = candidates.find(exists);
    let part = worst.and_then(|name| Some(&differing_part(shown, name)?.name));
    route.entry.iter().find(exists).or(part).or(worst).cloned()
}
