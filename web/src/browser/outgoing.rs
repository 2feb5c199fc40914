//! The two ways in which data leaves the page, both at the user's click.

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ClipboardEvent, HtmlAnchorElement, HtmlDocument, Url};

use super::{document, listen, wait, window};

/// Says whether the text reached the clipboard.
pub async fn copy(text: String) -> bool {
    let clipboard = window().navigator().clipboard();
    // A page on plain HTTP has no clipboard API, and a frame may be denied it.
    if !clipboard.is_undefined() && wait(clipboard.write_text(&text)).await.is_ok() {
        return true;
    }
    let _on_copy = listen(&document(), "copy", move |event: &ClipboardEvent| {
        if let Some(data) = event.clipboard_data() {
            data.set_data("text/plain", &text).ok();
            event.prevent_default();
        }
    });
    let document: HtmlDocument = document().unchecked_into();
    document.exec_command("copy").unwrap_or(false)
}

pub fn download(name: &str, content: &Blob) {
    const TIME_TO_START_MS: u32 = 60_000;
    let url = Url::create_object_url_with_blob(content).expect_throw("a URL");
    let anchor = document().create_element("a").expect_throw("an anchor");
    let anchor: HtmlAnchorElement = anchor.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(TIME_TO_START_MS, move || drop(Url::revoke_object_url(&url))).forget();
}
