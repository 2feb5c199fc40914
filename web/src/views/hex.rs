//! The exact bytes that went into a digest.

use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use whymiss_protocol::Request;
use whymiss_report::{Comparison, LookupId, Topic};
use yew::prelude::*;

use super::sections::Sections;
use super::sender::use_sender;
use super::virtual_list::use_virtual_list;
use super::widgets::{Choice, button, choices, failure};
use crate::browser::join_blobs;
use crate::format;
use crate::query::{answered, use_decoded_query, use_query_context};

const ROW_BYTES: usize = 16;

#[derive(Properties, PartialEq)]
pub struct HashedBytesProps {
    pub shown: Rc<Comparison>,
    pub entry: String,
}

#[component]
pub fn HashedBytes(HashedBytesProps { shown, entry }: &HashedBytesProps) -> Html {
    let chosen = use_state(|| 0);
    let lookups = shown.lookups();
    let (_, lookup) = *lookups.get(*chosen).unwrap_or(&lookups[0]);
    let sides = lookups.iter().enumerate().filter_map(|(index, (name, _))| {
        let setter = chosen.setter();
        Some(Choice {
            label: (*name)?.into(),
            is_chosen: index == *chosen,
            choose: Callback::from(move |_| setter.set(index)),
        })
    });
    let sides = (lookups.len() > 1).then(|| choices("switch", "Whose bytes", sides.collect()));
    let found = lookup.entry_at_any_depth(entry);
    match found.and_then(|entry| entry.hashed_size) {
        Some(size) => html! {
            <Dump key={entry.clone()} lookup={lookup.id} entry={entry.clone()} {size}
                digest={found.and_then(|entry| entry.digest.clone())} {sides} />
        },
        None => {
            html! {<>{sides}<Sections topic={Topic::Pieces { lookup: lookup.id, name: entry.clone() }} /></>}
        }
    }
}

#[derive(Properties, PartialEq)]
struct DumpProps {
    lookup: LookupId,
    entry: String,
    size: u64,
    digest: Option<String>,
    sides: Option<Html>,
}

impl DumpProps {
    fn request(&self, start: u64, end: u64) -> Request {
        Request::HashedBytes {
            lookup: self.lookup,
            entry: self.entry.clone(),
            range: start..end.min(self.size),
        }
    }
}

#[component]
fn Dump(props: &DumpProps) -> Html {
    let (engine, send) = (use_query_context().engine, use_sender());
    let list = use_virtual_list((props.size as usize).div_ceil(ROW_BYTES));
    let offset = |row: usize| (row * ROW_BYTES) as u64;
    let request = props.request(
        offset(list.range_to_fetch().start),
        offset(list.range_to_fetch().end),
    );
    let answer = use_decoded_query(Some(request), |bytes| Ok(Uint8Array::from(bytes).to_vec()));
    let bytes_of = |row: usize| {
        let (Request::HashedBytes { range, .. }, bytes) = answered(&answer)? else {
            return None;
        };
        let start = offset(row).checked_sub(range.start)?;
        bytes.get(start as usize..)?.chunks(ROW_BYTES).next()
    };
    let rows = list
        .range()
        .map(|row| line(offset(row), bytes_of(row).unwrap_or_default()));

    let (whole, file_name) = (props.request(0, props.size), file_name(&props.entry));
    let save = Callback::from(move |_| {
        let bytes = engine.ask(whole.clone());
        send.save(file_name.clone(), async {
            Ok(join_blobs(&Array::of1(&bytes.await?)))
        });
    });
    html! {<>
        <div class="bar">
            {props.sides.clone()}
            <span class="caption">{format::count(props.size as usize, "byte")}</span>
            {button("Download", save)}
        </div>
        {failure(&answer)}
        if props.size > 0 {
            {list.view("hex", "Hashed bytes".into(), rows.collect())}
        }
        if let Some(digest) = &props.digest {
            <p class="note">{"Digest "}<code>{digest}</code></p>
        }
    </>}
}

fn file_name(entry: &str) -> String {
    let stem = entry.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    format!("{stem}.bin")
}

fn line(offset: u64, bytes: &[u8]) -> Html {
    let halves = bytes.chunks(ROW_BYTES / 2).map(|half| {
        let pairs: Vec<_> = half.iter().map(|byte| format!("{byte:02x}")).collect();
        pairs.join(" ")
    });
    let text = bytes.iter().map(|&byte| match byte {
        b' '..=b'~' => byte as char,
        _ => '·',
    });
    html! {
        <div>
            <span class="muted">{format!("{offset:08x}")}</span>
            <span class="octets">{halves.collect::<Vec<_>>().join("  ")}</span>
            <span class="muted">{text.collect::<String>()}</span>
        </div>
    }
}
