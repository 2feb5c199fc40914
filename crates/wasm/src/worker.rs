use std::collections::HashMap;

use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;
use whymiss_core::{Masking, Workspace, readable_inputs, shared_answer};
use whymiss_protocol::{NewFile, Notice, Request};
use whymiss_report::{FileId, Subject};

use crate::blob::BlobReader;
use crate::to_js;

/// How often one warm-up request reads a small module. The next request has to wait for it.
const READS_PER_WARM_UP: usize = 4;
/// Enough for a module of 100,000 operations.
const WARM_UP_MEMORY: usize = 16 << 20;

/// The workspace behind the page.
#[wasm_bindgen]
#[derive(Default)]
pub struct PageWorker {
    workspace: Workspace,
    /// The page's id for each of the workspace's files.
    page_ids: HashMap<FileId, FileId>,
    has_touched_memory: bool,
}

#[wasm_bindgen]
impl PageWorker {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Each of the contents is a `Blob`, or the `ArrayBuffer` that a small one was read into.
    pub fn handle(&mut self, request: JsValue, contents: Vec<JsValue>) -> Result<(), JsValue> {
        let workspace = &mut self.workspace;
        let answer = match serde_wasm_bindgen::from_value(request)? {
            Request::Add(files) => return self.add(files, contents),
            Request::Remove(files) => {
                self.remove(files);
                return Ok(());
            }
            Request::Overview => {
                let mut overview = workspace.overview();
                for file in &mut overview.files {
                    file.id = self.page_ids[&file.id];
                }
                let json = serde_json::to_vec(&overview).map_err(JsError::from)?;
                Ok(Uint8Array::from(json.as_slice()).into())
            }
            Request::Comparison(subject) => to_js(&workspace.comparison(subject)),
            Request::Sections(topic) => to_js(&workspace.sections(&topic)),
            Request::Rows(topic, section, range) => to_js(&workspace.rows(&topic, section, range)),
            Request::HashedBytes(lookup, entry, range) => {
                let bytes = workspace.hashed_bytes(lookup, &entry, range);
                Ok(Uint8Array::from(bytes.unwrap_or_default().as_slice()).into())
            }
            Request::Controls(lookup) => to_js(&workspace.controls(lookup)),
            Request::Predict(Subject { a, b }, edits) => match b {
                Some(b) => to_js(&workspace.predict_both([a, b], &edits)),
                None => to_js(&workspace.predict(a, &edits)),
            },
            Request::Compile(place) => to_js(&workspace.compile(place)),
            Request::Reply { masked: true } => to_js(&workspace.reply(Masking::Masked)),
            Request::Reply { masked: false } => to_js(&workspace.reply(Masking::Unmasked)),
            Request::SharedAnswer => {
                to_js(&shared_answer(&workspace.report(), &workspace.timelines()))
            }
            Request::ReadableInputs => to_js(&readable_inputs()),
            Request::WarmUp => {
                self.warm_up();
                Ok(JsValue::NULL)
            }
        };
        post(&Notice::Answer, &answer?)
    }

    fn add(&mut self, files: Vec<NewFile>, contents: Vec<JsValue>) -> Result<(), JsValue> {
        let mut ids = Vec::new();
        for (NewFile { id, side, name }, content) in files.into_iter().zip(contents) {
            let progress = |done| post(&Notice::Reading { file: id, done }, &JsValue::NULL);
            progress(0)?;
            let workspace = &mut self.workspace;
            let added = match content.dyn_into::<ArrayBuffer>() {
                Ok(buffer) => workspace.add(side, &name, Uint8Array::new(&buffer).to_vec()),
                Err(blob) => {
                    let reader = BlobReader::new(blob.unchecked_into(), &progress);
                    workspace.add_reader(side, &name, Some(reader.size), reader)
                }
            };
            self.page_ids.insert(added, id);
            ids.push(added);
        }
        // A browser gives the files of one drop in the order of their names.
        if let [first, .., last] = ids[..] {
            self.workspace.mark_as_unordered(first..=last);
        }
        post(&Notice::Added, &JsValue::NULL)
    }

    fn remove(&mut self, mut files: Vec<FileId>) {
        files.sort_unstable();
        let page_ids = &mut self.page_ids;
        page_ids.retain(|_, page_id| files.binary_search(page_id).is_err());
        self.workspace.retain(|id| page_ids.contains_key(&id));
    }

    fn warm_up(&mut self) {
        if !std::mem::replace(&mut self.has_touched_memory, true) {
            // The first write to each page of memory is slow, and wasm never gives a page back.
            std::hint::black_box(vec![1u8; WARM_UP_MEMORY]);
        }
        (0..READS_PER_WARM_UP).for_each(|_| self.workspace.warm_up());
    }
}

fn post(notice: &Notice, payload: &JsValue) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.post_message(&Array::of2(&to_js(notice)?, payload))
}
