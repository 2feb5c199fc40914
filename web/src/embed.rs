//! The page in a frame. The parent sends input, and is told nothing about what is loaded.

use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, ResizeObserver};
use yew::Callback;

use crate::browser::{document, document_element, from_js, listen, property, to_js, window};
use crate::state::{FORMAT, Work, check_format};

/// Talks to the parent for as long as the page lives.
pub fn connect(on_work: Callback<Result<Work, String>>) {
    let on_message = move |event: &MessageEvent| {
        if let Some(work) = read(event) {
            on_work.emit(work);
        }
    };
    listen(&window(), "message", on_message).forget();
    open_links_in_tabs();
    report_height();
    post(json!({ "type": "ready" }));
}

pub fn report_error(message: String) {
    post(json!({ "type": "error", "message": message }));
}

/// `None` for a message that is not the parent's, or not meant for whymiss.
fn read(event: &MessageEvent) -> Option<Result<Work, String>> {
    let is_parents = JsValue::from(event.source()?) == JsValue::from(window().parent().ok()??);
    let data = is_parents.then(|| event.data())?;
    let version = property(&data, "whymiss").as_f64()? as u32;
    let is_load = property(&data, "type") == "load";
    is_load.then(|| check_format(&version.to_string()).and_then(|()| from_js(data)))
}

/// Following a link in the frame would replace the lesson, and add to the parent's history.
fn open_links_in_tabs() -> Option<()> {
    let base = document().create_element("base").ok()?;
    base.set_attribute("target", "_blank").ok()?;
    document_element().append_with_node_1(&base).ok()
}

fn report_height() -> Option<()> {
    let on_resize = Closure::<dyn Fn()>::new(|| {
        let height = document_element().get_bounding_client_rect().height();
        post(json!({ "type": "height", "height": height.ceil() }));
    });
    let observer = ResizeObserver::new(on_resize.into_js_value().unchecked_ref());
    observer.map(|it| it.observe(&document_element())).ok()
}

fn post(mut message: Value) {
    message["whymiss"] = FORMAT.into();
    if let Ok(Some(parent)) = window().parent() {
        parent.post_message(&to_js(&message), "*").ok();
    }
}
