//! What to do about a cause. Its words are made last, for the release in hand.

use std::borrow::Cow;

use derive_more::Display;
use itertools::Itertools;
use whymiss_release::{Release, Span};
use whymiss_report::{Edit, Setting};

#[derive(Clone, Default, Display, PartialEq)]
#[display("{text}{}", steps.iter().format(""))]
pub struct Remedy {
    /// What holds for every release.
    pub text: Cow<'static, str>,
    pub steps: Vec<Step>,
    /// Each variable that it sets, with the value.
    pub edits: &'static [[&'static str; 2]],
}

/// A sentence that holds only in some cases, without its first words.
#[derive(Clone, Copy, Display, PartialEq)]
pub enum Step {
    #[display(" From {}{}, {_1}", _0.first, crate::words::led_by(" to ", _0.last))]
    Within(Span, &'static str),
    #[display(" Before {}, {_1}", _0.first)]
    Before(Span, &'static str),
    /// The span is that of the releases without the fault.
    #[display(" Or upgrade to {}, {_1}", _0.first)]
    Upgrade(Span, &'static str),
    /// For two launches between which the code may have been edited.
    #[display(" If the code was edited, this miss is right and happens once.")]
    IfEdited,
}

impl Remedy {
    pub fn narrow_to(&mut self, release: Release) {
        self.steps.retain(|step| match step {
            Step::Within(span, _) => span.contains(release),
            Step::Before(span, _) | Step::Upgrade(span, _) => release < span.first,
            Step::IfEdited => true,
        });
    }

    pub fn edits(&self) -> Vec<Edit> {
        let edit = |&[name, value]: &[&str; 2]| Edit {
            setting: Setting::Variable(name.into()),
            value: Some(value.into()),
        };
        self.edits.iter().map(edit).collect()
    }
}

impl<T: Into<Cow<'static, str>>> From<T> for Remedy {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use whymiss_release::since;

    use super::*;

    #[test]
    fn only_the_steps_for_the_release_are_kept() {
        let on = |minor| {
            let steps = [
                Step::Before(since(0, 5, 0), "wait."),
                Step::Within(since(0, 5, 0).up_to(0, 6, 0), "go."),
                Step::Upgrade(since(0, 6, 0), "at last."),
            ];
            let mut remedy = Remedy {
                steps: steps.into(),
                .."Look.".into()
            };
            remedy.narrow_to(Release::new(0, minor, 0));
            remedy.to_string()
        };
        assert_eq!(
            on(4),
            "Look. Before 0.5.0, wait. Or upgrade to 0.6.0, at last."
        );
        assert_eq!([on(6), on(7)], ["Look. From 0.5.0 to 0.6.0, go.", "Look."]);
    }
}
