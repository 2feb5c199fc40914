//! Causes, each with its evidence and its fix.

use std::rc::Rc;

use whymiss_report::{Evidence, Finding, Overview, Severity};
use yew::prelude::*;

use super::badges::severity_class;
use super::sender::{Sender, use_sender};
use super::widgets::reveal;
use super::widgets::{command, prose, use_show_more};
use crate::format;
use crate::state::selection::row_of;
use crate::state::{Action, Route, Tab};

#[derive(Properties, PartialEq)]
pub struct FindingsProps {
    pub findings: Rc<[Finding]>,
    pub route: Route,
    /// Given when the findings are about all lookups, rather than the open one.
    #[prop_or_default]
    pub overview: Option<Rc<Overview>>,
    /// False for the findings of a what-if.
    #[prop_or(true)]
    pub can_try: bool,
    /// How many start with their evidence and fix in view.
    #[prop_or(1)]
    pub open: usize,
    /// Of the two sides that they compare.
    #[prop_or(["A", "B"].map(Into::into))]
    pub names: [String; 2],
}

#[component]
pub fn Findings(props: &FindingsProps) -> Html {
    let send = use_sender();
    let (shown, more) = use_show_more(5, props.findings.len());
    let findings = props.findings[..shown].iter().enumerate();
    let findings = findings.map(|(index, finding)| {
        html! {
            <details class="finding" open={index < props.open} data-cause={finding.id.clone()}>
                <summary>
                    {severity_mark(finding.severity)}
                    <span class="text">{prose(&finding.summary)}</span>
                    if let Some(cost) = finding.cost() {
                        <small class="cost">{cost}</small>
                    } else if finding.compiles.len() > 1 {
                        <small>{format::count(finding.compiles.len(), "compile")}</small>
                    }
                </summary>
                {body(finding, props, &send)}
            </details>
        }
    });
    html! { if shown > 0 { <div class="findings">{for findings}{more}</div> } }
}

fn severity_mark(severity: Severity) -> Html {
    let label = match severity {
        Severity::Cause => "Cause",
        Severity::Warning => "Warning",
        Severity::Note => "Note",
    };
    html! { <span class={classes!("severity", severity_class(severity))}>{label}</span> }
}

/// The route to the part of the hash tree that a finding is about.
fn entry_route(finding: &Finding, props: &FindingsProps) -> Option<Route> {
    let entry = finding.entry.as_ref()?;
    let subject = props
        .overview
        .as_ref()
        .and_then(|overview| row_of(overview, *finding.lookups.first()?));
    let route = subject.map(|row| props.route.with_subject(row.subject));
    Some(route.as_ref().unwrap_or(&props.route).with_entry(entry))
}

fn body(finding: &Finding, props: &FindingsProps, send: &Sender) -> Html {
    let entry_route = entry_route(finding, props);
    let edits = finding.edits.clone();
    let try_fix = entry_route
        .clone()
        .filter(|_| props.can_try && !edits.is_empty())
        .map(|route| {
            let route = Route {
                tab: Some(Tab::WhatIf),
                both: Some("1".into()),
                ..route
            };
            let onclick = send.on(move || {
                reveal(".inspector");
                Action::Try(edits.clone(), route.clone())
            });
            html! { <button class="link" {onclick}>{"Try this fix"}</button> }
        });
    let show = entry_route.map(|route| {
        let onclick = send.on(move || {
            reveal(".detail");
            Action::Go(route.clone())
        });
        html! { <button class="link" {onclick}>{"Open "}{finding.entry.clone()}</button> }
    });
    // A change within one run is not one from run A to run B.
    let names = match (finding.scope, &finding.sides) {
        (whymiss_report::Scope::Recompiles, _) => ["earlier", "later"],
        (_, sides) => sides
            .as_ref()
            .unwrap_or(&props.names)
            .each_ref()
            .map(String::as_str),
    };
    let advice = if finding.severity == Severity::Cause {
        "Fix"
    } else {
        "Advice"
    };
    html! {
        <dl>
            if !finding.advice.is_empty() || finding.command.is_some() {
                <dt>{advice}</dt>
                <dd class="advice">
                    {prose(&finding.advice)}{finding.command.as_deref().map(command)}
                </dd>
            }
            if !finding.evidence.is_empty() {
                <dt>{"Evidence"}</dt>
                <dd class="facts">{for finding.evidence.iter().map(|it| evidence(it, names))}</dd>
            }
            if !finding.consequences.is_empty() {
                <dt>{"Follows"}</dt>
                <dd class="muted">
                    {for finding.consequences.iter().map(|text| html! { <p>{prose(text)}</p> })}
                </dd>
            }
            <dt class="visually-hidden">{"More"}</dt>
            <dd class="finding-links">
                {try_fix}
                {show}
                <a href={format!("#docs=causes&at={}", finding.id)}>{"About "}{&finding.id}</a>
            </dd>
        </dl>
    }
}

/// `names` are those of the two values of a change.
fn evidence(
    Evidence {
        label,
        value,
        a,
        b,
        at,
        ..
    }: &Evidence,
    names: [&str; 2],
) -> Html {
    let side = |class: &'static str, letter: &str, value: &Option<String>| {
        html! {
            <p class={classes!("side", class)}>
                <b>{letter}</b>
                if let Some(value) = value { <code>{value}</code> } else { <i>{"absent"}</i> }
            </p>
        }
    };
    html! {<>
        <div class="label">{prose(label)}</div>
        <div>
            if let Some(value) = value {
                <p>if format::is_sentence(value) { {value} } else { <code>{value}</code> }</p>
            }
            if a.is_some() || b.is_some() { <div class="sides">{side("removed", names[0], a)}{side("added", names[1], b)}</div> }
            if let Some(at) = at { <p class="muted">{"at "}<code>{at}</code></p> }
        </div>
    </>}
}
