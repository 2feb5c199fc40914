//! whymiss's page. It shows what the worker reports, and computes nothing about keys itself.

mod app;
mod browser;
mod embed;
mod engine;
mod format;
mod prelude;
mod query;
mod state;
mod views;

use wasm_bindgen::prelude::*;

use crate::app::{App, AppProps};

/// Called by `js/boot.js`.
#[wasm_bindgen]
pub async fn start(host: browser::Host, root: web_sys::Element) -> Result<(), String> {
    let catalogue = browser::from_json(&host.asset("catalogue.json").await?)?;
    root.set_text_content(None);
    yew::Renderer::<App>::with_root_and_props(root, AppProps { host, catalogue }).render();
    Ok(())
}
