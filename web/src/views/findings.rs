//! Causes, each with its evidence and its fix.

use whymiss_report::{Evidence, Finding, Scope, Severity};

use super::prelude::*;
use crate::state::selection::row_of;

/// Whose findings they are.
#[derive(Clone, PartialEq)]
pub enum Of {
    /// The first of these starts with its evidence and fix in view.
    All(Rc<Overview>),
    Recorded(Rc<Comparison>),
    /// Their fixes cannot be tried.
    Predicted(Rc<Comparison>),
}

#[autoprops]
#[component]
pub fn Findings(of: &Of, route: &Route) -> Html {
    let findings = match of {
        Of::All(overview) => &overview.findings,
        Of::Recorded(comparison) | Of::Predicted(comparison) => &comparison.findings,
    };
    let (shown, more) = use_show_more(5, findings);
    let findings = shown.iter().enumerate().map(|(index, finding)| {
        let (class, severity) = severity_mark(finding.severity);
        html! {
            <details class="finding" open={index == 0 && matches!(of, Of::All(_))} data-cause={finding.id.clone()}>
                <summary>
                    <span class={classes!("severity", class)}>{severity}</span>
                    <span class="text">{prose(&finding.summary)}</span>
                    if let Some(cost) = finding.cost() {
                        <small class="cost">{cost}</small>
                    } else if finding.compiles.len() > 1 {
                        <small>{format::count(finding.compiles.len(), "compile")}</small>
                    }
                </summary>
                {body(finding, of, route)}
            </details>
        }
    });
    html! { if !shown.is_empty() { <div class="findings">{for findings}{more}</div> } }
}

fn body(finding: &Finding, of: &Of, route: &Route) -> Html {
    let names = match (&finding.sides, of) {
        // A change within one run is not one from run A to run B.
        _ if finding.scope == Scope::Recompiles => ["earlier", "later"],
        (Some(names), _) => names.each_ref().map(String::as_str),
        (_, Of::Recorded(it) | Of::Predicted(it)) => it.names.each_ref().map(String::as_str),
        (_, Of::All(_)) => ["A", "B"],
    };
    html! {
        <dl>
            if !finding.advice.is_empty() || finding.command.is_some() {
                <dt>{if finding.severity == Severity::Cause { "Fix" } else { "Advice" }}</dt>
                <dd class="advice">{prose(&finding.advice)}{finding.command.as_deref().map(command)}</dd>
            }
            if !finding.evidence.is_empty() {
                <dt>{"Evidence"}</dt>
                <dd class="facts">{for finding.evidence.iter().map(|it| evidence(it, names))}</dd>
            }
            if !finding.consequences.is_empty() {
                <dt>{"Follows"}</dt>
                <dd class="muted">for text in &finding.consequences { <p>{prose(text)}</p> }</dd>
            }
            <dt class="visually-hidden">{"More"}</dt>
            <dd class="finding-links">
                {finding.entry.as_ref().map(|entry| entry_links(finding, entry, of, route))}
                <a href={format!("#docs=causes&at={}", finding.id)}>{"About "}{&finding.id}</a>
            </dd>
        </dl>
    }
}

/// To the part of the hash tree that a finding is about.
fn entry_links(finding: &Finding, entry: &str, of: &Of, route: &Route) -> Html {
    let mut route = route.with_entry(entry);
    if let (Of::All(overview), Some(&lookup)) = (of, finding.lookups.first())
        && let Some(row) = row_of(overview, lookup)
    {
        route = route.with_subject(row.subject).with_entry(entry);
    }
    let what_if = route.with(|it| (it.tab, it.both) = (Some(Tab::WhatIf), Some("1".into())));
    html! {<>
        if !finding.edits.is_empty() && !matches!(of, Of::Predicted(_)) {
            {link_to(".inspector", "Try this fix", Action::Try(finding.edits.clone(), what_if))}
        }
        {link_to(".detail", &format!("Open {entry}"), Action::Go(route))}
    </>}
}

/// `names` are those of the two values of a change.
fn evidence(evidence: &Evidence, names: [&str; 2]) -> Html {
    let Evidence { value, a, b, .. } = evidence;
    html! {<>
        <div class="label">{prose(&evidence.label)}</div>
        <div>
            if let Some(value) = value {
                <p>if format::is_sentence(value) { {value} } else { <code>{value}</code> }</p>
            }
            if a.is_some() || b.is_some() {
                <div class="sides">
                    for (class, name, value) in [("side removed", names[0], a), ("side added", names[1], b)] {
                        <p {class}>
                            <b>{name}</b>
                            if let Some(value) = value { <code>{value}</code> } else { <i>{"absent"}</i> }
                        </p>
                    }
                </div>
            }
            if let Some(at) = &evidence.at { <p class="muted">{"at "}<code>{at}</code></p> }
        </div>
    </>}
}
