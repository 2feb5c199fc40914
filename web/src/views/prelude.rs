//! What nearly every view uses.

pub use yew::prelude::*;
pub use yew_autoprops::autoprops;

pub use super::badges::{badge, outcome_class, severity_mark, verdict_badge};
pub use super::sender::{attempt, goes_to, save, saves_answer, send, sends};
pub use super::widgets::{
    CopyButton, Dialog, SHOW_MORE_STEP, arrow_keys, button, caution, checkbox, choices, command,
    failure, input_value, link_to, note, prose, reveal, search_box, sets, tab_index, use_clipboard,
    use_show_more,
};
pub(super) use crate::format;
pub use crate::prelude::*;
pub use crate::query::{use_future, use_query, use_query_context};
pub use crate::state::{Action, Catalogue, Input, Route, Steps, Tab};
