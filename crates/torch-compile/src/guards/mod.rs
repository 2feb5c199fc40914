//! Dynamo's guards, as the leaves of a signature, and the reasons that torch gives when one fails.

pub mod failure;
mod guard;
pub mod source;
pub mod tensor;
pub mod tree;

/// What the causes go by, beside a leaf's kind.
pub mod traits {
    pub const NUMBER: &str = "number";
    pub const CLASS: &str = "class";
    /// Of a class that is defined inside a function.
    pub const LOCAL: &str = "local";
    pub const FUNCTION: &str = "function";
    pub const DEALLOCATED: &str = "deallocated";
    pub const LENGTH: &str = "length";
    pub const KEYS: &str = "keys";
    pub const REQUIRES_GRAD: &str = "requires_grad";
    pub const PARAMETER: &str = "parameter";
    /// Of an integer that torch never makes dynamic, as it belongs to a module.
    pub const OF_MODULE: &str = "of a module";
    pub const GLOBAL: &str = "global";
    /// Of one size, from a log.
    pub const SIZE: &str = "size";
    pub const RANK: &str = "rank";
    /// Of a test of sizes that the code made.
    pub const CONDITION: &str = "condition";

    pub fn on_either_side(difference: &whymiss_model::Difference, wanted: &str) -> bool {
        difference.sides.iter().flatten().any(|it| it.has(wanted))
    }
}
