//! A column of digests in the chain, and the labels that say where they came from.

use whymiss_report::{Comparison, Entry, Source};
use yew::prelude::*;

use super::widgets::Copy;

const SHOWN_DIGITS: usize = 8;

/// An entry as each of the lookups has it.
pub type Sides<'a> = [Option<&'a Entry>; 2];
type Read = fn(&Entry) -> (Option<&str>, Source);

pub struct Column {
    title: &'static str,
    read: Read,
    /// Shown once, in the heading. A row is labelled only if its source is different.
    usual: Option<Source>,
    /// Some keys are made of values, and have no digests at all.
    is_empty: bool,
}

impl Column {
    pub fn own(rows: &[Sides]) -> Self {
        Self::new("this entry", rows, |entry| {
            (entry.digest.as_deref(), entry.source)
        })
    }

    pub fn so_far(rows: &[Sides]) -> Self {
        Self::new("so far", rows, |entry| {
            (entry.cumulative.as_deref(), entry.cumulative_source)
        })
    }

    fn new(title: &'static str, rows: &[Sides], read: Read) -> Self {
        let digests = rows.iter().flatten().flatten().map(|entry| read(entry));
        let mut all = digests.filter_map(|(digest, source)| digest.and(Some(source)));
        let first = all.next();
        let is_uniform = all.all(|source| Some(source) == first);
        // Where sources are mixed, only the most reliable one may go unlabelled.
        let usual = first.filter(|&first| is_uniform || first == Source::Recomputed);
        Self {
            title,
            read,
            usual,
            is_empty: first.is_none(),
        }
    }

    pub fn heading(&self) -> Html {
        let title = (!self.is_empty).then_some(self.title);
        html! { <span class={classes!(title.and(Some("of-digests")))}>{title}{self.usual.map(label)}</span> }
    }

    /// One digest where the lookups agree, and each one's where they do not.
    pub fn cell(&self, sides: Sides, shown: &Comparison, is_open: bool) -> Html {
        let line = |name, digest| self.line(name, digest, is_open);
        if self.is_empty {
            return Html::default();
        }
        let is_pair = shown.b.is_some();
        match sides.map(|side| side.map(self.read)) {
            [ours, _] if !is_pair => line("", ours),
            // Equal digests are labelled with the less reliable of their two sources.
            [Some((ours, one)), Some((theirs, other))] if ours == theirs => {
                line(ours.map_or("", |_| "="), Some((ours, one.max(other))))
            }
            [ours, theirs] => html! {<>
                {line(&shown.names[0], ours)}{line(&shown.names[1], theirs)}
            </>},
        }
    }

    fn line(
        &self,
        side_name: &str,
        digest: Option<(Option<&str>, Source)>,
        is_tab_stop: bool,
    ) -> Html {
        let value = match digest {
            None => html! { <span class="none">{"absent"}</span> },
            Some((None, _)) => html! { <span class="none" title="No digest">{"–"}</span> },
            Some((Some(digest), source)) => html! {<>
                <Copy class="digest" {is_tab_stop} text={digest.to_owned()} what={digest.to_owned()}
                    label={digest.chars().take(SHOWN_DIGITS).collect::<String>()} />
                {(Some(source) != self.usual).then(|| label(source))}
            </>},
        };
        html! { <span class="line"><span class="whose">{side_name}</span>{value}</span> }
    }
}

fn label(source: Source) -> Html {
    html! { <small class={classes!("source", source.to_string())}>{source.to_string()}</small> }
}
