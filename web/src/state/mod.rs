//! What the user has loaded, edited and opened, and the forms in which that is shared.

mod action;
mod catalogue;
mod drafts;
mod history;
mod input;
pub mod link;
mod page;
mod route;
pub mod saved;
pub mod selection;
mod work;

pub use action::Action;
pub use catalogue::{Catalogue, Example};
pub use drafts::{Draft, ExampleSides};
pub use history::{History, Steps};
pub use input::{Input, names, total_size};
pub use page::{Progress, State};
pub use route::{Route, Tab};
pub use work::{FORMAT, Work, check_format};
