//! A column of digests in the chain, and the labels that say where they came from.

use whymiss_report::Source;

use super::prelude::*;

const SHOWN_DIGITS: usize = 8;

/// An entry as each of the lookups has it.
pub type Sides<'a> = [Option<&'a Entry>; 2];
type Read = fn(&Entry) -> (Option<&str>, Source);

pub struct Column {
    /// `None` where the key is made of values, and has no digests at all.
    title: Option<&'static str>,
    read: Read,
    /// Shown once, in the heading. A row is labelled only if its source is different.
    usual: Option<Source>,
}

/// The entries' own digests, and the running ones.
pub fn columns<'a>(rows: impl Iterator<Item = Sides<'a>>) -> [Column; 2] {
    let entries = Vec::from_iter(rows.flatten().flatten());
    let own: Read = |entry| (entry.digest.as_deref(), entry.source);
    let so_far: Read = |entry| (entry.cumulative.as_deref(), entry.cumulative_source);
    [("this entry", own), ("so far", so_far)].map(|(title, read)| {
        let digests = entries.iter().map(|entry| read(entry));
        let mut all = digests.filter_map(|(digest, source)| digest.and(Some(source)));
        let first = all.next();
        let is_uniform = all.all(|source| Some(source) == first);
        // Where sources are mixed, only the most reliable one may go unlabelled.
        let usual = first.filter(|&first| is_uniform || first == Source::Recomputed);
        let title = first.and(Some(title));
        Column { title, read, usual }
    })
}

impl Column {
    pub fn heading(&self) -> Html {
        html! { <span class={classes!(self.title.and(Some("of-digests")))}>{self.title}{self.usual.map(label)}</span> }
    }

    /// One digest where the lookups agree, and each one's where they do not.
    pub fn cell(&self, sides: Sides, shown: &Comparison, is_tab_stop: bool) -> Html {
        let line = |side_name: &str, digest: Option<(Option<&str>, Source)>| {
            let value = match digest {
                None => html! { <span class="none">{"absent"}</span> },
                Some((None, _)) => html! { <span class="none" title="No digest">{"–"}</span> },
                Some((Some(digest), source)) => html! {<>
                    <CopyButton class="digest" {is_tab_stop} text={digest.to_owned()} what={digest.to_owned()}
                        label={digest.chars().take(SHOWN_DIGITS).collect::<String>()} />
                    {(Some(source) != self.usual).then(|| label(source))}
                </>},
            };
            html! { <span class="line"><span class="whose">{side_name}</span>{value}</span> }
        };
        match sides.map(|side| side.map(self.read)) {
            _ if self.title.is_none() => Html::default(),
            [ours, _] if shown.b.is_none() => line("", ours),
            // Equal digests are labelled with the less reliable of their two sources.
            [Some((ours, one)), Some((theirs, other))] if ours == theirs => {
                line(ours.map_or("", |_| "="), Some((ours, one.max(other))))
            }
            [ours, theirs] => {
                html! {<>{line(&shown.names[0], ours)}{line(&shown.names[1], theirs)}</>}
            }
        }
    }
}

fn label(source: Source) -> Html {
    html! { <small class={classes!("source", source.to_string())}>{source.to_string()}</small> }
}
