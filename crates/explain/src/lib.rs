//! From runs to findings and a report, for every framework alike.

mod analysis;
mod audit;
mod before_and_after;
pub mod causes;
mod compare;
mod cost;
mod framework;
pub mod line_diff;
mod mask;
mod merge;
mod pairing;
mod ranks;
pub mod recompiles;
mod reference;
mod reply;
mod share;
mod signature;
mod timeline;
mod verdict;

pub use analysis::{Analysis, Conditions, File, GateResult, Running};
pub use framework::Framework;
pub use mask::Masking;
pub use reference::reference;
pub use reply::markdown;
pub use share::shared_answer;
