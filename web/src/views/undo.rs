//! Undo and Redo, for files and edits alike.

use super::prelude::*;
use crate::browser::{closest, document, listen};

pub fn work_bar(steps: Steps, can_swap: bool) -> Html {
    html! {
        <div class="work-bar">
            if steps != Steps::default() {
                <span class="caption" role="status">{steps.undo.as_ref().map(|it| format!("Last change: {it}"))}</span>
                {buttons(&steps)}
            }
            if can_swap { {button("Swap runs", sends(Action::Swap))} }
        </div>
    }
}

pub fn buttons(Steps { undo, redo }: &Steps) -> Html {
    html! {<>
        <button disabled={undo.is_none()} title={undo.clone()} onclick={sends(Action::Undo)}>{"Undo"}</button>
        <button disabled={redo.is_none()} title={redo.clone()} onclick={sends(Action::Redo)}>{"Redo"}</button>
    </>}
}

/// In a text box, the keys stay the browser's and undo the text.
pub fn listen_for_keys() {
    let on_key = |event: &Event| {
        if let Some(key) = event.dyn_ref::<KeyboardEvent>()
            && (key.ctrl_key() || key.meta_key())
            && key.key().eq_ignore_ascii_case("z")
            && closest(event, "input:not([type=file]), textarea, dialog, .docs").is_none()
        {
            event.prevent_default();
            send(if key.shift_key() {
                Action::Redo
            } else {
                Action::Undo
            });
        }
    };
    listen(&document(), "keydown", on_key).forget();
}
