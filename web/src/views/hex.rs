//! The exact bytes that went into a digest.

use std::ops::Range;

use super::{prelude::*, sections::Sections, virtual_list::use_virtual_list};
use crate::browser::join_blobs;

const ROW_BYTES: usize = 16;

#[autoprops]
#[component]
pub fn HashedBytes(shown: &Rc<Comparison>, entry: &String) -> Html {
    let chosen = use_state(|| 0);
    let lookups = shown.lookups();
    let (_, lookup) = *lookups.get(*chosen).unwrap_or(&lookups[0]);
    let side = |at: usize| {
        (
            Html::from(&shown.names[at]),
            at == *chosen,
            sets(&chosen, at),
        )
    };
    let sides = (lookups.len() > 1).then(|| choices("switch", "Whose bytes", [0, 1].map(side)));
    match lookup.entry_at_any_depth(entry) {
        Some(found) if found.hashed_size.is_some() => {
            html! { <Dump key={entry.clone()} lookup={lookup.id} entry={found.clone()} {sides} /> }
        }
        _ => {
            html! {<>{sides}<Sections topic={Topic::Pieces { lookup: lookup.id, name: entry.clone() }} /></>}
        }
    }
}

#[autoprops]
#[component]
fn Dump(lookup: &LookupId, entry: &Entry, sides: Option<Html>) -> Html {
    let (name, size) = (&entry.name, entry.hashed_size.unwrap_or(0) as usize);
    let row_count = size.div_ceil(ROW_BYTES);
    let (engine, list) = (use_query_context().engine, use_virtual_list(row_count));
    let request = |rows: Range<usize>| {
        let [start, end] = [rows.start, rows.end].map(|row| size.min(row * ROW_BYTES) as u64);
        Request::HashedBytes(*lookup, name.clone(), start..end)
    };
    let fetched = use_query::<Vec<u8>>(Some(request(list.range_to_fetch())));
    let bytes_at = |offset: usize| {
        let (Request::HashedBytes(.., range), bytes) = fetched.answered()? else {
            return None;
        };
        let start = offset.checked_sub(range.start as usize)?;
        bytes.get(start..)?.chunks(ROW_BYTES).next()
    };
    let offsets = list.range().map(|row| row * ROW_BYTES);
    let rows = offsets.map(|offset| line(offset, bytes_at(offset).unwrap_or_default()));
    let stem = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let to_blob = |bytes| Ok(join_blobs([bytes]));
    html! {<>
        <div class="bar">
            {sides}
            <span class="caption">{format::count(size, "byte")}</span>
            {button("Download", saves_answer(engine, request(0..row_count), stem + ".bin", to_blob))}
        </div>
        {failure(&fetched)}
        if size > 0 { {list.view("hex", "Hashed bytes".into(), rows.collect())} }
        if let Some(digest) = &entry.digest { <p class="note">{"Digest "}<code>{digest}</code></p> }
    </>}
}

fn line(offset: usize, bytes: &[u8]) -> Html {
    let digits = |half: &[u8]| format!("{:02x}", half.iter().format(" "));
    let text = bytes.iter().map(|&byte| match byte {
        b' '..=b'~' => byte as char,
        _ => '·',
    });
    html! {
        <div>
            <span class="muted">{format!("{offset:08x}")}</span>
            <span class="octets">{bytes.chunks(ROW_BYTES / 2).map(digits).join("  ")}</span>
            <span class="muted">{text.collect::<String>()}</span>
        </div>
    }
}
