//! The components. They read the state and send actions, and know nothing of the app.

mod badges;
mod chain;
mod chain_rows;
mod compile;
mod detail;
mod digests;
mod docs;
mod drops;
mod fields;
mod findings;
mod flags;
mod focus;
mod header;
mod hex;
mod incoming;
mod inspector;
mod key;
mod lesson;
mod lookups;
mod page;
mod pairing;
mod prelude;
mod preview;
mod reply;
mod results;
mod rows;
mod runs;
mod sections;
mod sender;
mod setting_search;
mod share;
mod signature;
mod theme;
mod timeline;
mod undo;
mod verdict;
mod virtual_list;
mod warm_up;
mod welcome;
mod what_if;
mod widgets;

pub use page::page;

/// Sets up what lasts for as long as the page lives.
pub fn start(on_action: yew::Callback<crate::state::Action>, theme_of_link: Option<String>) {
    sender::RECEIVER.set(on_action);
    focus::keep();
    theme::start(theme_of_link);
    undo::listen_for_keys();
}
