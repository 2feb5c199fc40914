use crate::prelude::*;

/// What is open. Its fields are the parameters of a link, and are listed in `docs/embedding.md`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub lesson: Option<String>,
    pub step: Option<String>,
    pub example: Option<String>,
    /// `3`, or `3-7` for a pair.
    pub lookup: Option<String>,
    pub entry: Option<String>,
    pub tab: Option<Tab>,
    /// The side of a pair that a what-if starts from.
    pub base: Option<Side>,
    /// With any value, a what-if edits both sides of a pair.
    pub both: Option<String>,
    /// `0-3`: the fourth compile of the first timeline.
    pub compile: Option<String>,
    pub exhibit: Option<String>,
    pub docs: Option<String>,
    /// A heading on the page of the docs.
    pub at: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    #[default]
    Decoded,
    Bytes,
    Flags,
    WhatIf,
}

impl yew::html::ImplicitClone for Route {}

impl Route {
    /// A changed copy.
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut route = self.clone();
        change(&mut route);
        route
    }

    /// A lesson shows one too.
    pub fn is_example(&self) -> bool {
        self.example.is_some() || self.lesson.is_some()
    }

    /// Whether both show one example or one step of a lesson.
    pub fn has_place_of(&self, other: &Self) -> bool {
        let [step, other_step] = [self, other].map(|it| it.step.as_deref().unwrap_or("1"));
        (&self.example, &self.lesson) == (&other.example, &other.lesson)
            && (self.lesson.is_none() || step == other_step)
    }

    pub fn subject(&self) -> Option<Subject> {
        let lookup = self.lookup.as_ref()?;
        let mut ids = lookup.split('-').map(|id| id.parse().ok().map(LookupId));
        let (a, b) = (ids.next()??, ids.next().flatten());
        Some(Subject { a, b })
    }

    pub fn with_subject(&self, Subject { a, b }: Subject) -> Self {
        let lookup = b.map_or(a.0.to_string(), |b| format!("{}-{}", a.0, b.0));
        self.with_open(Some(lookup), None)
    }

    /// Opens an entry, on a tab that shows entries.
    pub fn with_entry(&self, name: &str) -> Self {
        let bytes = self.tab.filter(|&tab| tab == Tab::Bytes);
        Self {
            entry: Some(name.to_owned()),
            tab: bytes.or(Some(Tab::Decoded)),
            exhibit: None,
            ..self.clone()
        }
    }

    pub fn compile(&self) -> Option<CompilePlace> {
        let (timeline, index) = self.compile.as_ref()?.split_once('-')?;
        Some(CompilePlace(timeline.parse().ok()?, index.parse().ok()?))
    }

    /// Its hash tree follows.
    pub fn with_compile(&self, CompilePlace(timeline, index): CompilePlace) -> Self {
        self.with_open(None, Some(format!("{timeline}-{index}")))
    }

    /// For other files, whose lookups have other numbers.
    pub fn without_numbers(&self) -> Self {
        self.with(|it| (it.lookup, it.compile, it.base, it.both) = (None, None, None, None))
    }

    fn with_open(&self, lookup: Option<String>, compile: Option<String>) -> Self {
        self.with(|it| {
            (it.lookup, it.compile, it.entry, it.exhibit) = (lookup, compile, None, None)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_names_a_lookup_or_a_pair() {
        let ids = |text: &str| {
            let route = Route {
                lookup: Some(text.into()),
                ..Route::default()
            };
            route.subject().map(|it| (it.a.0, it.b.map(|b| b.0)))
        };
        assert_eq!(
            ["3", "3-7", "x"].map(ids),
            [Some((3, None)), Some((3, Some(7))), None]
        );
    }

    #[test]
    fn opening_an_entry_leaves_a_tab_that_shows_none() {
        let opened = |tab| {
            Route {
                tab: Some(tab),
                ..Route::default()
            }
            .with_entry("computation")
            .tab
        };
        assert!(opened(Tab::Flags) == Some(Tab::Decoded));
        assert!(opened(Tab::Bytes) == Some(Tab::Bytes));
    }
}
