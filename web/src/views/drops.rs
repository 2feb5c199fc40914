//! Drops and pastes anywhere on the page. They go to run A unless they are aimed at B.

use web_sys::{ClipboardEvent, DataTransfer};

use super::{incoming::dropped_files, prelude::*};
use crate::browser::{closest, document, listen};

/// Listens while the component is mounted. Returns the run that files are being dragged over.
#[hook]
pub fn use_drops() -> Option<Side> {
    let target = use_state_eq(|| None);
    let setter = target.setter();
    use_effect_with((), move |()| {
        let listeners = ["dragstart", "dragover", "dragleave", "drop", "paste"].map(|kind| {
            let setter = setter.clone();
            listen(&document(), kind, move |event| setter.set(handle(event)))
        });
        move || drop(listeners)
    });
    *target
}

fn handle(event: &Event) -> Option<Side> {
    let side = closest(event, "#run-B").map_or(Side::A, |_| Side::B);
    // A run's own field adds a paste as a file, unless something is being typed there.
    let is_typing = closest(event, "input, textarea:not(.paste:placeholder-shown)").is_some();
    match &*event.type_() {
        // A click that slips would otherwise become a drag, and its link would be dropped as text.
        "dragstart" | "dragover" => {}
        "drop" => take(event.unchecked_ref::<DragEvent>().data_transfer()?, side),
        "paste" if !is_typing => take(
            event.unchecked_ref::<ClipboardEvent>().clipboard_data()?,
            side,
        ),
        _ => return None,
    }
    event.prevent_default();
    (event.type_() == "dragover").then_some(side)
}

fn take(transfer: DataTransfer, side: Side) {
    // What is behind a dialog is out of reach.
    if let Ok(Some(_)) = document().query_selector("dialog[open]") {
        return;
    }
    let text = transfer.get_data("text/plain").unwrap_or_default();
    let files = dropped_files(transfer, side);
    spawn_local(async move {
        send(match files.await {
            Ok(files) if !files.is_empty() => Action::Receive(files),
            Ok(_) if !text.is_empty() => Action::Paste(side, text),
            Ok(_) => Action::Alert("That had no files and no text in it.".into()),
            Err(cause) => Action::Alert(cause),
        });
    });
}
