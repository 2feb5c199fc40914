//! The features in XLA's warning that an executable was compiled for another CPU.

use std::collections::BTreeSet;

use lazy_regex::{Lazy, Regex, lazy_regex};
use whymiss_jax_read::logs::message::Kind;

use crate::prelude::*;

/// How the names begin of LLVM's features that only choose among instructions, on x86 and Arm.
/// No host reports them, so XLA warns of them even on the machine that compiled the executable.
static TUNING_HINT: Lazy<Regex> = lazy_regex!(
    r"(?x) ^( prefer- | fast- | faster- | slow- | false-deps- | tuning- | use- | fuse- | idiv | lea-
        | no-bypass-delay | allow-light- | macrofusion | branchfusion | pad-short-functions
        | sbb-dep-breaking | vzeroupper )"
);

/// The tuning hints and the instruction sets that the logs name. `None` if they have no warning.
pub fn named(logs: &[Located<Log>]) -> Option<[Vec<&str>; 2]> {
    let warnings = || logs.iter().flat_map(|it| it.notices(Kind::OtherMachine));
    warnings().next()?;
    let features: BTreeSet<&str> = warnings().filter_map(|it| it.value.as_deref()).collect();
    let is_hint = |name: &&str| TUNING_HINT.is_match(name);
    Some(features.into_iter().partition(is_hint).into())
}
