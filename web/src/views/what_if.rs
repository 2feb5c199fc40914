//! Fields for a lookup's settings. Each keystroke predicts the key of a rerun.

use whymiss_report::Verdict;

use super::findings::{Findings, Of};
use super::setting_search::{self, Offer};
use super::{fields::field, prelude::*, undo};

const MAX_MATCHES: usize = 12;

/// `outcome` is `None` while nothing is edited.
#[autoprops]
#[component]
pub fn WhatIf(
    base: &LookupId,
    recorded: &Rc<Comparison>,
    edits: &Rc<[Edit]>,
    steps: &Steps,
    outcome: &Option<Result<Rc<Comparison>, String>>,
    route: &Route,
) -> Html {
    let search = use_state(String::new);
    // A field that has been typed in stays, even when its edit is taken back.
    let touched = use_mut_ref(Vec::new);
    let controls = use_query::<Vec<Control>>(Some(Request::Controls(*base)));
    let Some(controls) = controls.value() else {
        return failure(&controls).unwrap_or_default();
    };
    if controls.is_empty() {
        let remark = note("A what-if needs more of this lookup's inputs. A capture has them all.");
        return html! { <div class="bar">{remark}{undo::buttons(steps)}</div> };
    }
    let mut touched = touched.borrow_mut();
    for edit in edits.iter() {
        if !touched.contains(&edit.setting) {
            touched.push(edit.setting.clone());
        }
    }
    let is_searching = !search.trim().is_empty();
    let (mut fields, mut offers) = match is_searching {
        true => setting_search::search(controls, edits, search.trim()),
        false => (setting_search::usual(controls, &touched), Vec::new()),
    };
    let matches = fields.len() + offers.len();
    if is_searching {
        fields.truncate(MAX_MATCHES);
        offers.truncate(MAX_MATCHES);
    }
    let more = matches - fields.len() - offers.len();
    // `None` where both runs are edited.
    let base = Some(*base).filter(|_| route.both.is_none() || recorded.b.is_none());
    let is_for_both = base.is_none();
    let fields = fields.into_iter().map(|it| field(it, edits, is_for_both));
    html! {
        <div class="what-if">
            <div class="bar">
                {base_switch(recorded, base, route)}
                {search_box("Find a setting", "Find an option, a flag or a VARIABLE", &search)}
                {undo::buttons(steps)}
            </div>
            <div class="result" role="status">{match outcome {
                None => note("Change a value, and the tree follows as you type."),
                Some(Err(cause)) => caution(cause),
                Some(Ok(predicted)) => result(predicted, recorded, base),
            }}</div>
            <div class="fields">{Html::from_iter(fields)}</div>
            <ul class="found-flags">{for offers.into_iter().map(|it| offer(it, search.setter()))}</ul>
            if is_searching && matches == 0 {
                {note("No option, variable or flag matches. Write a new variable's name in capitals.")}
            } else if more > 0 {
                {note(format!("{more} more match. Type more of the name."))}
            }
            if let Some(Ok(predicted)) = outcome { <Findings of={Of::Predicted(predicted.clone())} {route} /> }
        </div>
    }
}

fn offer(Offer { text, label, edit }: Offer, search: UseStateSetter<String>) -> Html {
    let make = Callback::from(move |_| {
        search.set(String::new());
        send(Action::Edit(edit.setting.clone(), Some(edit.clone())));
    });
    html! { <li class="bar"><code>{text}</code>{button(&label, make)}</li> }
}

/// A rerun has no outcome, unless the edits turn its cache off.
pub fn is_cache_off(predicted: &Comparison) -> bool {
    matches!(&predicted.b, Some(rerun) if rerun.outcome == Outcome::NotWritten)
}

fn base_switch(recorded: &Comparison, base: Option<LookupId>, route: &Route) -> Option<Html> {
    let choice =
        |name: &str, id, route| (format!("Edit {name}").into(), id == base, goes_to(route));
    let from = |side| route.with(|it| (it.base, it.both) = (Some(side), None));
    let [a, b] = &recorded.names;
    let sides = [
        choice(a, Some(recorded.a.id), from(Side::A)),
        choice(b, Some(recorded.b.as_ref()?.id), from(Side::B)),
        choice("both", None, route.with(|it| it.both = Some("1".into()))),
    ];
    Some(choices("switch", "The run to edit", sides))
}

fn result(predicted: &Comparison, recorded: &Comparison, base: Option<LookupId>) -> Html {
    let say = |kind, label, text: &str| html! {<>{badge(kind, label)}{text}</>};
    let unknown = |text| say("warn", "Cannot tell", text);
    if is_cache_off(predicted) {
        let text = "A rerun would compile, whatever its key.";
        return say("warn", "Cache off", text);
    }
    let Some(key @ Some(_)) = predicted.b.as_ref().map(|lookup| &lookup.key) else {
        return unknown("The key of this rerun cannot be known.");
    };
    let differing = predicted.differing.join(", ");
    let Some(base) = base else {
        let one_key = "With these edits, both runs would have one key.";
        let two_keys = format!("They would still differ in {differing}.");
        return match predicted.verdict {
            Some(Verdict::Same) => say("good", "Match", one_key),
            Some(Verdict::Different) => say("bad", "Keys differ", &two_keys),
            _ => unknown("The key of one rerun cannot be known."),
        };
    };
    let mut runs = recorded.lookups().into_iter().zip(&recorded.names);
    let matched = |whose| say("good", "Match", &format!("A rerun would have the {whose}."));
    match runs.find(|((_, it), _)| it.id != base && it.key == *key) {
        Some((_, letter)) if letter.len() == 1 => matched(format!("key of run {letter}")),
        Some((_, word)) => matched(format!("{word} key")),
        None if predicted.a.key == *key => {
            say("good", "Same key", "These edits do not reach the key.")
        }
        None => say("bad", "New key", &format!("Changes {differing}.")),
    }
}
