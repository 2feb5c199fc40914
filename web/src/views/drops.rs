//! Drops and pastes anywhere on the page. They go to run A unless they are aimed at B.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{ClipboardEvent, DataTransfer, Element};
use whymiss_report::Side;
use yew::prelude::*;

use super::sender::{Sender, use_sender};
use crate::browser::{document, dropped_files};
use crate::state::Action;

/// Listens while the component is mounted. Returns the run that files are being dragged over.
#[hook]
pub fn use_drops() -> Option<Side> {
    let send = use_sender();
    let target = use_state_eq(|| None);
    let set_target = target.setter();
    use_effect_with((), move |()| {
        let listeners = listen_for_input(send, set_target);
        move || drop(listeners)
    });
    *target
}

fn listen_for_input(send: Sender, target: UseStateSetter<Option<Side>>) -> [EventListener; 5] {
    let listen = |kind, handle: fn(&Event, &Sender) -> Option<Side>| {
        let (send, target) = (send.clone(), target.clone());
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&document(), kind, options, move |event| {
            target.set(handle(event, &send));
        })
    };
    [
        // A click that slips would otherwise become a drag, and its link would be dropped as text.
        listen("dragstart", |event, _| {
            event.prevent_default();
            None
        }),
        listen("dragover", |event, _| {
            event.prevent_default();
            Some(side_of(event))
        }),
        listen("dragleave", |_, _| None),
        listen("drop", |event, send| {
            let transfer = event.unchecked_ref::<DragEvent>().data_transfer()?;
            take(event, transfer, send);
            None
        }),
        listen("paste", |event, send| {
            let transfer = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?;
            // A run's own field adds a paste as a file, unless something is being typed there.
            let is_typing = is_within(event, "input, textarea")
                && !is_within(event, ".paste:placeholder-shown");
            if !is_typing {
                take(event, transfer, send);
            }
            None
        }),
    ]
}

fn take(event: &Event, transfer: DataTransfer, send: &Sender) {
    event.prevent_default();
    // What is behind a dialog is out of reach.
    if let Ok(Some(_)) = document().query_selector("dialog[open]") {
        return;
    }
    let text = transfer.get_data("text/plain").unwrap_or_default();
    let (side, files, send) = (side_of(event), dropped_files(&transfer), send.clone());
    spawn_local(async move {
        send.send(match files.await {
            Ok(files) if !files.is_empty() => Action::Receive(side, files),
            Ok(_) if !text.is_empty() => Action::Paste(side, text),
            Ok(_) => Action::Alert("That had no files and no text in it.".into()),
            Err(cause) => Action::Alert(cause),
        });
    });
}

fn side_of(event: &Event) -> Side {
    if is_within(event, "#run-B") {
        Side::B
    } else {
        Side::A
    }
}

pub fn is_within(event: &Event, selector: &str) -> bool {
    let element = event.target_dyn_into::<Element>();
    element.is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}
