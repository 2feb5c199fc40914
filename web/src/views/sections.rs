//! Decoded content: tables and listings, fetched as they scroll.

use super::{prelude::*, rows, virtual_list::use_virtual_list};
use crate::browser::{blob_of, from_js};

/// A longer table starts folded, unless it comes first.
const MAX_UNFOLDED_ROWS: usize = 24;

#[autoprops]
#[component]
pub fn Sections(topic: &Topic) -> Html {
    let answer = use_query::<Vec<Rc<Section>>>(Some(Request::Sections(topic.clone())));
    let (sections, more) = use_show_more(8, answer.value().map_or(&[][..], |it| it));
    let Some((Request::Sections(shown), _)) = answer.answered() else {
        return failure(&answer).unwrap_or_default();
    };
    let (Topic::Entry { name, .. } | Topic::Pieces { name, .. } | Topic::Exhibit { title: name }) =
        shown;
    html! {
        <div class={classes!("sections", (shown != topic).then_some("stale"))}>
            for (index, section) in sections.iter().enumerate() {
                // The key gives each section a fresh scroll position.
                <SectionView key={format!("{name} {index}")} topic={shown.clone()} {index} {section} />
            }
            {more}
            if sections.is_empty() { {note("There is nothing to decode here.")} }
        </div>
    }
}

#[autoprops]
#[component]
fn SectionView(topic: &Topic, index: usize, section: &Rc<Section>) -> Html {
    let request = |range| Request::Rows(topic.clone(), index, range);
    let (engine, count) = (use_query_context().engine, section.row_count);
    let list = use_virtual_list(count);
    let is_loaded = list.range().end <= section.rows.len();
    let fetched = use_query::<Vec<Row>>((!is_loaded).then(|| request(list.range_to_fetch())));
    let row_at = |at: usize| match fetched.answered() {
        _ if at < section.rows.len() => section.rows.get(at),
        Some((Request::Rows(.., range), rows)) => rows.get(at.checked_sub(range.start)?),
        _ => None,
    };
    let blank = Row::default();
    let rows = list.range().map(|at| row_at(at).unwrap_or(&blank));
    let to_blob = |rows| {
        let lines = from_js::<Vec<Row>>(rows)?.into_iter();
        Ok(blob_of(lines.map(|it| it.cells.concat() + "\n").join("")))
    };
    let is_long = count > MAX_UNFOLDED_ROWS;
    html! {
        <details class="section" open={index == 0 || !is_long || section.layout == Layout::Listing}>
            <summary>
                {&section.title}
                if is_long { <small>{format::count(count, "row")}</small> }
            </summary>
            {section.note.as_ref().map(note)}
            if let Layout::Document { file_name } = &section.layout {
                {button(&format!("Save as {file_name}"),
                    saves_answer(engine, request(0..count), file_name.clone(), to_blob))}
            }
            {failure(&fetched)}
            {rows::view(section, rows.collect(), &list)}
        </details>
    }
}
