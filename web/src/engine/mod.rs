//! The page's end of the worker: keeps it loaded with the right files, and replaces it if it dies.

mod connection;

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::rc::Weak;

use futures_channel::oneshot;
use js_sys::{Date, Uint8Array};
use whymiss_protocol::Notice;
use yew::Callback;

use crate::browser::{Host, error_message};
use crate::prelude::*;
use crate::state::{Input, Progress, total_size};
use connection::Connection;

const PROGRESS_INTERVAL_MS: f64 = 100.0;
const CANNOT_START: &str =
    "a part of whymiss could not be downloaded or started. Your files are not at fault";

#[derive(Clone)]
pub struct Engine(Rc<RefCell<Inner>>);

pub enum Event {
    Progress(Progress),
    /// These files are no longer loaded. Without a cause, the user cancelled them.
    Dropped(Vec<Input>, Option<String>),
}

#[derive(Default)]
struct Inner {
    this: Weak<RefCell<Inner>>,
    host: Host,
    on_event: Callback<Event>,
    connection: Option<Connection>,
    /// In the order in which the worker reads them.
    inputs: Vec<Input>,
    /// The index in `inputs` of the first of the files added last.
    last_added: usize,
    reading: Option<FileId>,
    progress_due: f64,
    pending: VecDeque<(Request, oneshot::Sender<Result<JsValue, String>>)>,
    /// Later requests refer to its result, so a new worker must repeat it.
    prediction: Option<Request>,
}

impl Engine {
    pub fn new(host: Host, on_event: Callback<Event>) -> Self {
        Self(Rc::new_cyclic(|this| {
            RefCell::new(Inner {
                this: this.clone(),
                host,
                on_event,
                ..Inner::default()
            })
        }))
    }

    /// Makes these the worker's files, reading only those that it lacks.
    pub fn load(&self, wanted: &[Input]) {
        let inner = &mut *self.0.borrow_mut();
        let ids = |inputs: &[Input]| inputs.iter().map(|input| input.id).collect::<HashSet<_>>();
        let (had, kept) = (ids(&inner.inputs), ids(wanted));
        if had == kept {
            return;
        }
        inner.prediction = None;
        inner.inputs.retain(|input| kept.contains(&input.id));
        inner.last_added = inner.inputs.len();
        if inner.inputs.is_empty() && inner.reading.is_some() {
            inner.restart();
        }
        let added = Vec::from_iter(wanted.iter().filter(|it| !had.contains(&it.id)).cloned());
        let connection = inner.connect();
        connection.send(Request::Remove(Vec::from_iter(&had - &kept)), &[]);
        connection.add(&added);
        inner.inputs.extend(added);
        inner.progress_due = Date::now() + PROGRESS_INTERVAL_MS;
    }

    /// Whether these are the worker's files.
    pub fn holds(&self, inputs: &[Input]) -> bool {
        self.0.borrow().inputs == inputs
    }

    pub fn overview(&self) -> impl Future<Output = Result<Overview, String>> + use<> {
        let json = self.ask(Request::Overview);
        async {
            serde_json::from_slice(&Uint8Array::from(json.await?).to_vec())
                .map_err(|error| error.to_string())
        }
    }

    /// Sends the request at once, whether or not the answer is awaited.
    pub fn ask(&self, request: Request) -> impl Future<Output = Result<JsValue, String>> + use<> {
        let (answer, answered) = oneshot::channel();
        let mut inner = self.0.borrow_mut();
        if matches!(request, Request::Predict(..)) {
            inner.prediction = Some(request.clone());
        }
        inner.connect().send(request.clone(), &[]);
        inner.pending.push_back((request, answer));
        async { answered.await.unwrap_or(Err("no answer came".into())) }
    }

    /// Unloads the files that have not been read to the end, or else those added last.
    pub fn cancel(&self) {
        let mut inner = self.0.borrow_mut();
        let first = inner.reading_index().unwrap_or(inner.last_added);
        let files = inner.inputs.split_off(first);
        inner.restart();
        inner.emit(Event::Dropped(files, None));
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Inner {
    /// The running worker, or a new one that is sent the files and the pending requests again.
    fn connect(&mut self) -> &mut Connection {
        self.connection.get_or_insert_with(|| {
            let this = self.this.clone();
            let mut connection = Connection::open(&self.host, move |notice, payload| {
                if let Some(this) = this.upgrade() {
                    this.borrow_mut().receive(notice, payload);
                }
            });
            connection.add(&self.inputs);
            if let Some(request) = self.prediction.clone() {
                self.pending.push_front((request, oneshot::channel().0));
            }
            for (request, _) in &self.pending {
                connection.send(request.clone(), &[]);
            }
            connection
        })
    }

    fn restart(&mut self) {
        self.connection = None;
        self.reading = None;
        self.last_added = self.inputs.len();
        if !self.pending.is_empty() {
            self.connect();
        }
    }

    fn receive(&mut self, notice: Option<Notice>, payload: JsValue) {
        match notice {
            Some(Notice::Answer) => self.answer(Ok(payload)),
            Some(Notice::Reading { file, done }) => {
                self.reading = Some(file);
                self.report_progress(done);
            }
            Some(Notice::Added) => {
                self.reading = None;
                self.connect().resume();
            }
            Some(Notice::Died) => self.recover(error_message(payload)),
            // The files stay, and the next request starts another worker.
            None => {
                for (_, answer) in self.pending.drain(..) {
                    answer.send(Err(CANNOT_START.into())).ok();
                }
                self.restart();
            }
        }
    }

    fn answer(&mut self, value: Result<JsValue, String>) {
        if let Some((_, answer)) = self.pending.pop_front() {
            answer.send(value).ok();
        }
    }

    /// Drops the file or the request that killed the worker, so that restarts cannot loop.
    fn recover(&mut self, cause: String) {
        let current = self.pending.front().map(|(request, _)| request.clone());
        let suspects = match self.reading_index() {
            Some(index) => index..index + 1,
            None if current == Some(Request::Overview) => self.last_added..self.inputs.len(),
            None => 0..0,
        };
        if suspects.is_empty() {
            self.prediction
                .take_if(|last| Some(&*last) == current.as_ref());
            self.answer(Err(format!("whymiss's worker stopped ({cause})")));
        } else {
            let files = self.inputs.drain(suspects).collect();
            self.emit(Event::Dropped(files, Some(cause)));
        }
        self.restart();
    }

    fn report_progress(&mut self, done_of_file: u64) {
        if Date::now() < self.progress_due {
            return;
        }
        self.progress_due = Date::now() + PROGRESS_INTERVAL_MS;
        let Some(index) = self.reading_index() else {
            return;
        };
        let first = self.last_added.min(index);
        self.emit(Event::Progress(Progress {
            file: self.inputs[index].name.clone(),
            done: total_size(&self.inputs[first..index]) + done_of_file,
            total: total_size(&self.inputs[first..]),
        }));
    }

    fn reading_index(&self) -> Option<usize> {
        let file = self.reading?;
        self.inputs.iter().position(|input| input.id == file)
    }

    /// The listener may call the engine, so it runs only after this borrow has ended.
    fn emit(&self, event: Event) {
        let on_event = self.on_event.clone();
        spawn_local(async move { on_event.emit(event) });
    }
}
