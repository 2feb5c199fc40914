//! The page's host, events, and conversions between Rust and JavaScript values.

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::{JSON, Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Element, Event, EventTarget, HtmlElement, Worker};

#[wasm_bindgen]
extern "C" {
    /// Hides whether the app is one file or many. Made by `js/boot.js`.
    #[derive(Clone, Default, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method, catch)]
    async fn text(this: &Host, asset: &str) -> Result<JsValue, JsValue>;

    /// The saved work that `--html` put into the page.
    #[wasm_bindgen(method, getter)]
    pub fn work(this: &Host) -> Option<Blob>;

    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Host) -> Worker;
}

impl Host {
    pub async fn asset(&self, name: &str) -> Result<String, String> {
        from_js(self.text(name).await.map_err(error_message)?)
    }
}

/// Listens until the result is dropped. `handle` may prevent the default.
pub fn listen<E: JsCast>(
    target: &EventTarget,
    kind: &'static str,
    handle: impl Fn(&E) + 'static,
) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(target, kind, options, move |it| handle(it.unchecked_ref()))
}

/// The element that the event came from or is within.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    let element: Element = event.target()?.dyn_into().ok()?;
    element.closest(selector).ok()?
}

pub fn select_all(within: &Element, selector: &str) -> Vec<HtmlElement> {
    let found = within.query_selector_all(selector).into_iter();
    let found = found.flat_map(|all| (0..all.length()).filter_map(move |at| all.get(at)));
    found.map(JsCast::unchecked_into).collect()
}

/// `undefined` if there is none.
pub fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub async fn wait(promise: Promise) -> Result<JsValue, String> {
    promise.await.map_err(error_message)
}

pub fn error_message(error: JsValue) -> String {
    match error.dyn_into::<js_sys::Error>() {
        Ok(error) => error.message().into(),
        Err(other) => other.as_string().unwrap_or("unknown error".into()),
    }
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::json_compatible();
    value.serialize(&serializer).expect_throw("plain data")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| error_message(error.into()))
}

pub fn to_json(value: &impl Serialize) -> String {
    String::from(JSON::stringify(&to_js(value)).expect_throw("plain data"))
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    from_js(JSON::parse(text).map_err(error_message)?)
}
