//! One worker, and the messages that wait to go to it.

use std::collections::VecDeque;

use gloo_events::EventListener;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};
use whymiss_protocol::{NewFile, Notice, Request};

use crate::browser::{Host, from_js, listen, to_js};
use crate::state::Input;

/// Posting a file's handle takes time on the main thread, so many files go a batch at a time.
const FILES_PER_MESSAGE: usize = 250;

/// Dropping it ends the worker.
pub struct Connection {
    worker: Worker,
    /// Each request with its blobs.
    outbox: VecDeque<(Request, Array)>,
    is_adding: bool,
    _listeners: [EventListener; 2],
}

impl Connection {
    /// `receive` gets `None` if the worker cannot start, which is no file's fault.
    pub fn open(host: &Host, receive: impl Fn(Option<Notice>, JsValue) + Clone + 'static) -> Self {
        let (worker, fail) = (host.start_worker(), receive.clone());
        let on_message = listen(&worker, "message", move |event: &MessageEvent| {
            let parts: Array = event.data().into();
            let notice = from_js(parts.get(0)).unwrap_or(Notice::Died);
            receive(Some(notice), parts.get(1));
        });
        let on_error = listen(&worker, "error", move |_: &Event| fail(None, JsValue::NULL));
        Self {
            worker,
            outbox: VecDeque::new(),
            is_adding: false,
            _listeners: [on_message, on_error],
        }
    }

    pub fn send(&mut self, request: Request, inputs: &[Input]) {
        let blobs = inputs.iter().map(|input| &input.blob).collect();
        self.outbox.push_back((request, blobs));
        self.flush();
    }

    pub fn add(&mut self, inputs: &[Input]) {
        for batch in inputs.chunks(FILES_PER_MESSAGE) {
            let files = batch.iter().map(|input| NewFile {
                id: input.id,
                side: input.side,
                name: input.name.to_string(),
            });
            self.send(Request::Add(files.collect()), batch);
        }
    }

    /// To be called when the worker has read a batch.
    pub fn resume(&mut self) {
        self.is_adding = false;
        self.flush();
    }

    fn flush(&mut self) {
        let (worker, outbox) = (&self.worker, &mut self.outbox);
        while let Some((request, blobs)) =
            outbox.pop_front_if(|(_, blobs)| blobs.length() == 0 || !self.is_adding)
        {
            let message = Array::of2(&to_js(&request), &blobs);
            worker.post_message(&message).expect_throw("plain data");
            self.is_adding |= blobs.length() > 0;
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
