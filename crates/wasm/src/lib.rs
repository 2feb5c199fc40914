//! whymiss's core for JavaScript: the functions of the npm package, and the page's worker.
#![cfg(target_arch = "wasm32")]

mod blob;
mod package;
mod worker;

use wasm_bindgen::prelude::*;

/// Turns a panic into an exception that carries its message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(panic.payload_as_str().unwrap_or("internal error"));
    }));
}

/// The value as `JSON.parse` would give it.
fn to_js(value: &impl serde::Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
