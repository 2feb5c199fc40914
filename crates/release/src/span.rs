use crate::Release;

/// The releases from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: Release,
    /// `None` if the behaviour has not ended.
    pub last: Option<Release>,
}

impl Span {
    pub fn contains(self, release: Release) -> bool {
        self.first <= release && self.last.is_none_or(|last| release <= last)
    }

    pub const fn up_to(self, major: u16, minor: u16, patch: u16) -> Self {
        let last = Some(Release::new(major, minor, patch));
        Self { last, ..self }
    }
}

pub const fn since(major: u16, minor: u16, patch: u16) -> Span {
    let first = Release::new(major, minor, patch);
    Span { first, last: None }
}
