//! How often the user allows a function to compile.

/// By function. A limit with no name is for each function that has none of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompileLimits(pub Vec<(Option<String>, usize)>);

impl CompileLimits {
    pub fn of(&self, function: &str) -> Option<usize> {
        self.named(Some(function)).or(self.named(None))
    }

    pub fn named(&self, name: Option<&str>) -> Option<usize> {
        let own = self.0.iter().filter(|it| it.0.as_deref() == name);
        own.map(|it| it.1).min()
    }

    /// These, and the `declared` ones that they do not replace. A limit of 0 for all makes no exception.
    pub fn over(&self, declared: &Self) -> Self {
        let mut kept = declared.0.clone();
        kept.retain(|it| self.named(it.0.as_deref()).is_none() && self.named(None) != Some(0));
        Self([self.0.clone(), kept].concat())
    }
}
