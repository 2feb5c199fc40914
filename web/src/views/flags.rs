use whymiss_report::Flag;

use super::{pairing::pair_up, prelude::*};

const FIRST_FLAGS: usize = 30;

#[autoprops]
#[component]
pub fn Flags(shown: &Rc<Comparison>) -> Html {
    let (search, mut flags) = (use_state(String::new), merged(shown));
    let (total, wanted) = (flags.len(), search.trim().to_lowercase());
    let is_searchable = total > FIRST_FLAGS;
    flags.retain(|(_, it)| !is_searchable || it.flag.to_lowercase().contains(&wanted));
    let (flags, more) = use_show_more(FIRST_FLAGS, &flags);
    if total == 0 {
        return note("No flags were found in the inputs. Try one under What if.");
    }
    html! {<>
        if is_searchable { {search_box("Find a flag", &format!("Find among {total} flags"), &search)} }
        if flags.is_empty() { {note("No flag matches.")} }
        <ul class="flags">
            for (only, flag) in flags {
                <li>
                    <div class="bar">
                        <code>{&flag.flag}</code>
                        {only.map(|name| badge("bad", &format!("{name} only")))}
                        <span class="caption">{&flag.origin}</span>
                        {if flag.included { badge("accent", "hashed") } else { badge("plain", "left out") }}
                    </div>
                    {note(&flag.reason)}
                    {flag.warning.as_ref().map(caution)}
                </li>
            }
        </ul>
        {more}
    </>}
}

/// Every flag once, with the name of its lookup if the other lacks it.
fn merged(shown: &Comparison) -> Vec<(Option<&str>, &Flag)> {
    let Some(b) = &shown.b else {
        return shown.a.flags.iter().map(|flag| (None, flag)).collect();
    };
    let mut pairs = pair_up(&shown.a.flags, &b.flags, |it| {
        (&it.flag, &it.origin, it.included, &it.reason, &it.warning)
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
