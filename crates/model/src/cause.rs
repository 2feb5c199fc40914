//! What a cause is. Each has a file of its own, and `docs/causes.md` is made from those.

use whymiss_report::{Scope, Severity};

use crate::{Remedy, Step};

pub struct Cause {
    /// Other programs rely on it, so it is never renamed.
    pub id: &'static str,
    pub severity: Severity,
    pub title: &'static str,
    pub explanation: &'static str,
    /// Settings are written `NAME=value` and commands in backticks, for `./dev advice` to apply.
    pub fix: &'static str,
    /// What is added to the fix for some releases only.
    pub steps: &'static [Step],
    /// The variables that the fix sets, for a what-if to try.
    pub edits: &'static [[&'static str; 2]],
    pub scope: Scope,
    /// The releases that it affects.
    pub affects: &'static str,
    /// The causes that say the same with less evidence, and that this one replaces in a report.
    pub supersedes: &'static [&'static Cause],
    /// Whether its findings are merged even if their summaries differ, as each module's will.
    pub is_one_finding: bool,
    /// Whether it is true of many lookups in a healthy run, and so is no cause beside another.
    pub is_routine: bool,
    /// Whether its fix only gets an entry written, and so saves nothing in a first launch.
    pub helps_next_launch: bool,
}

impl Cause {
    pub fn remedy(&self) -> Remedy {
        Remedy {
            text: self.fix.into(),
            steps: self.steps.into(),
            edits: self.edits,
        }
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The causes in one folder.
pub struct Chapter {
    pub title: &'static str,
    pub causes: &'static [&'static Cause],
}

/// Declares `CAUSE`. Unless it says otherwise, a cause affects all releases.
#[macro_export]
macro_rules! cause {
    (id: $id:literal, severity: $severity:ident, title: $title:literal,
     explanation: $explanation:literal, fix: $fix:literal, $($field:ident: $value:expr,)*) => {
        pub static CAUSE: $crate::Cause = $crate::Cause {
            $($field: $value,)*
            ..$crate::Cause {
                id: $id,
                severity: $crate::prelude::Severity::$severity,
                title: $title,
                explanation: $explanation,
                fix: $fix,
                affects: "all",
                steps: &[],
                edits: &[],
                scope: $crate::prelude::Scope::Run,
                supersedes: &[],
                is_one_finding: false,
                is_routine: false,
                helps_next_launch: false,
            }
        };
    };
}
