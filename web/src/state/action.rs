use whymiss_report::{Edit, FileId, Setting, Side};

use super::{Input, Route};

/// What a view can ask for.
#[derive(Clone)]
pub enum Action {
    Go(Route),
    /// Goes to a lesson's step, and puts it back as it first was.
    Restart(Route),
    /// Files that may turn out to be saved work.
    Receive(Vec<Input>),
    Paste(Side, String),
    Remove(FileId),
    Clear(Side),
    Swap,
    Cancel,
    /// Loads the files again, after the worker could not start.
    Retry,
    /// The work is in a file now.
    Saved,
    Edit(Setting, Option<Edit>),
    /// Makes these edits, and shows them on this route.
    Try(Vec<Edit>, Route),
    Undo,
    Redo,
    ResetEdits,
    Alert(String),
    Dismiss,
}
