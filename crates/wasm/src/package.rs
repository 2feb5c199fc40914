use wasm_bindgen::prelude::*;
use whymiss_core::Workspace;
use whymiss_report::Side;

use crate::to_js;

/// The workspace behind the npm package's `inspect` and `diff`.
#[wasm_bindgen]
#[derive(Default)]
pub struct Inputs(Workspace);

#[wasm_bindgen]
impl Inputs {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, side: JsValue, name: &str, bytes: Vec<u8>) -> Result<(), JsValue> {
        let side: Side = serde_wasm_bindgen::from_value(side)?;
        self.0.add(side, name, bytes);
        Ok(())
    }

    pub fn report(&mut self) -> Result<JsValue, JsValue> {
        to_js(&whymiss_report::Report {
            compiles: self.0.compiles(),
            ..self.0.report()
        })
    }
}
