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
pub mod focus;
mod header;
mod hex;
mod inspector;
mod key;
mod lesson;
mod lookups;
mod page;
mod pairing;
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
pub mod theme;
mod timeline;
mod undo;
mod verdict;
mod virtual_list;
mod warm_up;
mod welcome;
mod what_if;
mod widgets;

pub use page::page;
