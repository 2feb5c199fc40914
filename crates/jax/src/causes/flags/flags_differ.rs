use super::changes::FlagCase;
use crate::prelude::*;

cause! {
    id: "flags-differ",
    severity: Cause,
    title: "The flags differ",
    explanation: "The digests of the flags differ, and the inputs do not list the flags of both \
        runs.",
    fix: "Compare XLA_FLAGS, LIBTPU_INIT_ARGS and the command lines of the two runs, or capture \
        both.",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let summary = "The flags differ, and the inputs do not list those of both runs.";
    let finding = CAUSE.finding(summary).command(CAPTURE_COMMAND);
    let are_unknown = flags.case.both(|it| &it.flags).is_none();
    (flags.is_unexplained && are_unknown).then(|| finding.entry(entry::FLAGS))
}
