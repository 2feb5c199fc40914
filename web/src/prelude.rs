//! What most of the page uses from other crates.

pub use std::rc::Rc;

pub use itertools::Itertools;
pub use serde::{Deserialize, Serialize};
pub use wasm_bindgen::prelude::*;
pub use wasm_bindgen_futures::spawn_local;
pub use web_sys::{Blob, Element, HtmlElement};
pub use whymiss_protocol::Request;
pub use whymiss_report::{
    Comparison, CompilePlace, Control, Edit, Entry, FileId, Layout, LookupId, LookupRow, Outcome,
    Overview, Row, Section, Setting, SharedAnswer, Side, Subject, Topic,
};
