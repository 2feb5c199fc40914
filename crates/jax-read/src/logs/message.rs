//! A message of the log, once it has been parsed.

use std::rc::Rc;

use whymiss_ingest::text::grammar;
pub use whymiss_ingest::text::grammar::Fit;

/// In the order in which one lookup logs them; those after `Finished` belong to no lookup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Compiling,
    Lowered,
    Options,
    ProfileVersion,
    KernelCache,
    AutotuneCache,
    Digest,
    Cumulative,
    IncludedFlag,
    ExcludedFlag,
    NoKey,
    UnsupportedRuntime,
    NoStoreToRead,
    FileAbsent,
    FileFound,
    ReadError,
    Hit,
    Miss,
    NotProcessZero,
    HostCallbacks,
    TooQuick,
    SlowEnough,
    NoStoreToWrite,
    TooSmall,
    Writing,
    TooLarge,
    WriteError,
    Inconsistent,
    Finished,

    Opened,
    OpeningFailed,
    Disabled,
    Reset,
    Evicted,
    PgleMiss,
    OtherMachine,
    /// Logged once by each process as it starts; `value` tells one such line from another.
    Starting,
    Connecting,
    DeviceCount,
    /// Logged as the process exits.
    Ended,
    /// It goes with the next `Compiling`, if that is of the same function.
    Traced,
    /// Understood, and of no use.
    #[default]
    Other,

    // These are the reporter's lines, not JAX's.
    Command,
    Fence,
}

/// A message and what filled its blanks. A blank that was cut off or blacked out is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Message {
    pub kind: Kind,
    pub module: Option<Rc<str>>,
    pub key: Option<Rc<str>>,
    /// The name of an entry or a function.
    pub subject: Option<Rc<str>>,
    pub value: Option<Rc<str>>,
    pub limit: Option<Rc<str>>,
    /// The list of a `Compiling` line, as printed. Its value is the list of shardings.
    pub types: Option<Rc<str>>,
}

pub type Parsed = grammar::Parsed<Message>;

impl grammar::Message for Message {
    type Kind = Kind;

    fn of(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    fn fill(&mut self, blank: &str, text: &str) -> Option<Fit> {
        super::blanks::fill(self, blank, text)
    }

    /// The reasons for not writing share their first words.
    fn is_known_by_its_start(&self) -> bool {
        use Kind::{HostCallbacks, NoStoreToWrite, Other, TooQuick, TooSmall};
        ![TooQuick, HostCallbacks, NoStoreToWrite, TooSmall, Other].contains(&self.kind)
    }

    fn is_last_resort(&self) -> bool {
        self.kind == Kind::Other
    }
}

impl Message {
    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        self.value.as_ref()?.parse().ok()
    }
}

impl Kind {
    /// Kinds of one stage are alternatives, or may come in any order.
    pub fn stage(self) -> Self {
        match self {
            Self::Cumulative | Self::IncludedFlag | Self::ExcludedFlag => Self::Digest,
            Self::FileAbsent | Self::FileFound => Self::NoStoreToRead,
            Self::Miss => Self::Hit,
            Self::HostCallbacks | Self::TooQuick | Self::SlowEnough => Self::NotProcessZero,
            Self::TooSmall | Self::Writing => Self::NoStoreToWrite,
            Self::WriteError | Self::Inconsistent => Self::TooLarge,
            other => other,
        }
    }

    pub fn is_flag(self) -> bool {
        matches!(self, Self::IncludedFlag | Self::ExcludedFlag)
    }

    /// Whether it is a Python warning, which has no logger's prefix and ends in a line of source.
    pub fn is_warning(self) -> bool {
        use Kind::{PgleMiss, ReadError, TooLarge, WriteError};
        matches!(self, ReadError | WriteError | TooLarge | PgleMiss)
    }
}
