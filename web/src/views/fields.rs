//! The field for one setting of a what-if.

use super::prelude::*;

/// `is_for_both` keeps an edit that gives this run's own value, since the other run may lack it.
pub fn field(control: Control, edits: &[Edit], is_for_both: bool) -> Html {
    let (setting, original) = (control.setting, control.value);
    let edit = edits.iter().find(|it| it.setting == setting);
    let current = edit.map_or(original.clone(), |edit| edit.value.clone());
    let name = setting.name().to_owned();
    let id = format!("setting-{name}");
    let is_document = matches!(setting, Setting::Document(_));
    let can_unset = matches!(setting, Setting::Variable(_)) && current.is_some();
    let restore = sends(Action::Edit(setting.clone(), None));
    let set = Callback::from(move |value: Option<String>| {
        let (setting, is_edit) = (setting.clone(), value != original || is_for_both);
        let edit = Edit { setting, value };
        send(Action::Edit(edit.setting.clone(), is_edit.then_some(edit)));
    });
    let oninput = set.reform(|event| Some(input_value(event)).filter(|text| !text.is_empty()));
    let current = current.unwrap_or_default();
    let other = Some(&current).filter(|it| !control.choices.contains(it));
    html! {
        <div key={id.clone()} class={classes!("field", edit.map(|_| "edited"))}>
            <label for={id.clone()}>{&name}</label>
            <span class="actions">
                if can_unset {
                    <button class="link" aria-label={format!("Unset {name}")} onclick={set.reform(|_| None)}>{"Unset"}</button>
                }
                if edit.is_some() {
                    <button class="link" aria-label={format!("Restore {name}")} onclick={restore}>{"Restore"}</button>
                }
            </span>
            if control.choices.is_empty() {
                <textarea {id} rows={if is_document { "10" } else { "1" }} spellcheck="false"
                    placeholder="not set" value={current.clone()} {oninput} />
            } else {
                <select {id} {oninput}>
                    for choice in other.into_iter().chain(&control.choices) {
                        // A new key makes a new element, since `selected` means nothing to one that was chosen by hand.
                        <option key={format!("{choice} {current}")} value={choice.clone()} selected={*choice == current}>
                            {if choice.is_empty() { "not set" } else { choice }}
                        </option>
                    }
                </select>
            }
        </div>
    }
}
