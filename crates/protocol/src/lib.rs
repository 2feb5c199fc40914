//! The messages between whymiss's page and its worker. Both ends ship together, so these may change.
//!
//! The page posts `[Request, blobs]`. The worker posts `[Notice, payload]`, and answers in order.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use whymiss_report::{CompilePlace, Edit, FileId, LookupId, Side, Subject, Topic};

/// Each variant's comment gives the type of its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Reads the blobs that come with it, one for each file. No answer.
    Add(Vec<NewFile>),
    /// No answer.
    Remove(Vec<FileId>),
    /// `Overview`, whose files have the page's ids. It comes as the bytes of its JSON, since
    /// taking in thousands of objects one by one would stall the page.
    Overview,
    /// `Option<Comparison>`
    Comparison(Subject),
    /// `Vec<Section>`
    Sections(Topic),
    /// `Vec<Row>`, of the topic's section that has this index.
    Rows(Topic, usize, Range<usize>),
    /// A `Uint8Array`, of the entry that has this name. Empty if the bytes are not in the inputs.
    HashedBytes(LookupId, String, Range<u64>),
    /// `Vec<Control>`
    Controls(LookupId),
    /// `Result<Comparison, Problem>`. Of a pair, both lookups are edited.
    Predict(Subject, Vec<Edit>),
    /// `Option<OpenCompile>`
    Compile(CompilePlace),
    /// `String`, in Markdown.
    Reply { masked: bool },
    /// `SharedAnswer`
    SharedAnswer,
    /// `Vec<String>`
    ReadableInputs,
    /// `null`, after a few milliseconds of work that makes the next large input quicker.
    WarmUp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewFile {
    /// Chosen by the page, so that it outlives a worker.
    pub id: FileId,
    pub side: Side,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    /// The payload answers the oldest pending request.
    Answer,
    /// Sent before each file and after each slice of it.
    Reading { file: FileId, done: u64 },
    /// The files of an `Add` have all been read.
    Added,
    /// The payload says why. Nothing follows.
    Died,
}
