//! Fields for a lookup's settings. Each keystroke predicts the key of a rerun.

use std::rc::Rc;

use whymiss_protocol::Request;
use whymiss_report::{Comparison, Control, Edit, LookupId, Outcome, Side, Verdict};
use yew::prelude::*;

use super::fields::field;
use super::findings::Findings;
use super::sender::{Sender, use_sender};
use super::setting_search::{self, Found, Offer};
use super::undo;
use super::widgets::{Choice, badge, button, choices, failure, note, prose, search_box};
use crate::query::{use_query, value};
use crate::state::{Action, Route, Steps};

const MAX_MATCHES: usize = 12;

#[derive(Properties, PartialEq)]
pub struct WhatIfProps {
    pub base: LookupId,
    pub recorded: Rc<Comparison>,
    pub edits: Rc<[Edit]>,
    pub steps: Steps,
    /// `None` while nothing is edited.
    pub outcome: Option<Result<Rc<Comparison>, String>>,
    pub route: Route,
}

#[component]
pub fn WhatIf(props: &WhatIfProps) -> Html {
    let send = use_sender();
    let search = use_state(String::new);
    // A field that has been typed in stays, even when its edit is taken back.
    let touched = use_mut_ref(Vec::new);
    let controls = use_query::<Vec<Control>>(Some(Request::Controls(props.base)));
    let Some(controls) = value(&controls) else {
        return failure(&controls).unwrap_or_default();
    };
    if controls.is_empty() {
        return html! {
            <div class="bar">{note("A what-if needs more of this lookup's inputs. A capture has them all.")}{undo::buttons(&props.steps, &send)}</div>
        };
    }
    let edits = &props.edits;
    let mut touched = touched.borrow_mut();
    for edit in edits.iter() {
        if !touched.contains(&edit.setting) {
            touched.push(edit.setting.clone());
        }
    }
    let is_searching = !search.trim().is_empty();
    let Found {
        mut fields,
        mut offers,
    } = match is_searching {
        true => setting_search::search(controls, edits, search.trim()),
        false => setting_search::usual(controls, &touched),
    };
    let matches = fields.len() + offers.len();
    if is_searching {
        fields.truncate(MAX_MATCHES);
        offers.truncate(MAX_MATCHES);
    }
    let remark = match matches - fields.len() - offers.len() {
        0 if matches > 0 || !is_searching => None,
        0 => Some(
            "No option, variable or flag matches. Write a new variable's name in capitals.".into(),
        ),
        more => Some(format!("{more} more match. Type more of the name.")),
    };
    let fields = Html::from_iter(fields.into_iter().map(|control| {
        let edit = edits.iter().find(|it| it.setting == control.setting);
        field(control, edit, props.is_for_both(), &send)
    }));
    let flags = offers
        .into_iter()
        .map(|it| offer(it, search.setter(), &send));
    html! {
        <div class="what-if">
            <div class="bar">
                {base_switch(props, &send)}
                {search_box("Find a setting", "Find an option, a flag or a VARIABLE", &search)}
                {undo::buttons(&props.steps, &send)}
            </div>
            <div class="result" role="status">{result(props)}</div>
            <div class="fields">{fields}</div>
            <ul class="found-flags">{for flags}</ul>
            if let Some(remark) = &remark { {note(remark)} }
            if let Some(Ok(predicted)) = &props.outcome {
                <Findings findings={Rc::from(&predicted.findings[..])} route={props.route.clone()} open=0
                    can_try=false names={predicted.names.clone()} />
            }
        </div>
    }
}

fn offer(
    Offer { text, label, edit }: Offer,
    search: UseStateSetter<String>,
    send: &Sender,
) -> Html {
    let make = send.on(move || {
        search.set(String::new());
        Action::Edit(edit.setting.clone(), Some(edit.clone()))
    });
    html! { <li class="bar"><code>{text}</code>{button(&label, make)}</li> }
}

/// A rerun has no outcome, unless the edits turn its cache off.
pub fn is_cache_off(predicted: &Comparison) -> bool {
    predicted
        .b
        .as_ref()
        .is_some_and(|it| it.outcome == Outcome::NotWritten)
}

impl WhatIfProps {
    fn is_for_both(&self) -> bool {
        self.route.both.is_some() && self.recorded.b.is_some()
    }
}

fn base_switch(props: &WhatIfProps, send: &Sender) -> Option<Html> {
    let b = props.recorded.b.as_ref()?.id;
    let sides = [(Side::A, props.recorded.a.id), (Side::B, b)].map(|(side, id)| Choice {
        label: format!("Edit {}", props.recorded.names[side as usize]).into(),
        is_chosen: id == props.base && !props.is_for_both(),
        choose: send.go(Route {
            base: Some(side),
            both: None,
            ..props.route.clone()
        }),
    });
    let both = Choice {
        label: "Edit both".into(),
        is_chosen: props.is_for_both(),
        choose: send.go(Route {
            both: Some("1".into()),
            ..props.route.clone()
        }),
    };
    Some(choices(
        "switch",
        "The run to edit",
        sides.into_iter().chain([both]).collect(),
    ))
}

fn result(props: &WhatIfProps) -> Html {
    let predicted = match &props.outcome {
        None => return note("Change a value, and the tree follows as you type."),
        Some(Err(cause)) => return html! { <p class="caution">{prose(cause)}</p> },
        Some(Ok(predicted)) => predicted,
    };
    if is_cache_off(predicted) {
        return html! {<>{badge("warn", "Cache off")}{"A rerun would compile, whatever its key."}</>};
    }
    let Some(key) = predicted.b.as_ref().and_then(|lookup| lookup.key.as_ref()) else {
        return html! {<>{badge("warn", "Cannot tell")}{"The key of this rerun cannot be known."}</>};
    };
    if props.is_for_both() {
        return match predicted.verdict {
            Some(Verdict::Same) => {
                html! {<>{badge("good", "Match")}{"With these edits, both runs would have one key."}</>}
            }
            Some(Verdict::Different) => {
                html! {<>{badge("bad", "Keys differ")}{"They would still differ in "}{predicted.differing.join(", ")}{"."}</>}
            }
            _ => {
                html! {<>{badge("warn", "Cannot tell")}{"The key of one rerun cannot be known."}</>}
            }
        };
    }
    let runs = [
        (Side::A, Some(&props.recorded.a)),
        (Side::B, props.recorded.b.as_ref()),
    ];
    let matching_run = runs.into_iter().find(|(_, lookup)| {
        lookup.is_some_and(|lookup| lookup.id != props.base && lookup.key.as_ref() == Some(key))
    });
    match (matching_run, predicted.a.key.as_ref()) {
        (Some((side, _)), _) => html! {<>
            {badge("good", "Match")}{match &*props.recorded.names[side as usize] {
                letter if letter.len() == 1 => format!("A rerun would have the key of run {letter}."),
                word => format!("A rerun would have the {word} key."),
            }}
        </>},
        (None, Some(old)) if old == key => html! {<>
            {badge("good", "Same key")}{"These edits do not reach the key."}
        </>},
        _ => html! {<>
            {badge("bad", "New key")}{"Changes "}{predicted.differing.join(", ")}{"."}
        </>},
    }
}
