use std::rc::Rc;

use whymiss_report::{Comparison, Flag};
use yew::prelude::*;

use super::pairing::pair_up;
use super::widgets::{badge, note, prose, search_box, use_show_more};

const FIRST_FLAGS: usize = 30;

#[derive(Properties, PartialEq)]
pub struct FlagsProps {
    pub shown: Rc<Comparison>,
}

#[component]
pub fn Flags(FlagsProps { shown }: &FlagsProps) -> Html {
    let (search, mut flags) = (use_state(String::new), merged(shown));
    let (total, wanted) = (flags.len(), search.trim().to_lowercase());
    let is_searchable = total > FIRST_FLAGS;
    flags.retain(|(_, it)| !is_searchable || it.flag.to_lowercase().contains(&wanted));
    let (count, more) = use_show_more(FIRST_FLAGS, flags.len());
    if total == 0 {
        return note("No flags were found in the inputs. Try one under What if.");
    }
    html! {<>
        if is_searchable { {search_box("Find a flag", &format!("Find among {total} flags"), &search)} }
        if flags.is_empty() { {note("No flag matches.")} }
        <ul class="flags">{for flags[..count].iter().map(|&(only, flag)| row(only, flag))}</ul>
        {more}
    </>}
}

/// Every flag once, with the name of its lookup if the other lacks it.
fn merged(shown: &Comparison) -> Vec<(Option<&str>, &Flag)> {
    let ours = &shown.a.flags;
    let Some(theirs) = shown.b.as_ref().map(|b| &b.flags) else {
        return ours.iter().map(|flag| (None, flag)).collect();
    };
    let mut pairs = pair_up(ours, theirs, |flag| {
        (
            &flag.flag,
            &flag.origin,
            flag.included,
            &flag.reason,
            &flag.warning,
        )
    });
    // What differs comes first.
    pairs.sort_by_key(|[ours, theirs]| (ours.and(*theirs).is_some(), ours.is_none()));
    let flags = pairs.into_iter().filter_map(|sides| match sides {
        [Some(flag), Some(_)] => Some((None, flag)),
        [Some(flag), None] => Some((Some(&*shown.names[0]), flag)),
        [None, flag] => Some((Some(&*shown.names[1]), flag?)),
    });
    flags.collect()
}

fn row(only: Option<&str>, flag: &Flag) -> Html {
    html! {
        <li>
            <div class="bar">
                <code>{&flag.flag}</code>
                {only.map(|name| badge("bad", &format!("{name} only")))}
                <span class="caption">{&flag.origin}</span>
                {if flag.included { badge("accent", "hashed") } else { badge("plain", "left out") }}
            </div>
            {note(&flag.reason)}
            if let Some(warning) = &flag.warning {
                <p class="caution">{prose(warning)}</p>
            }
        </li>
    }
}
