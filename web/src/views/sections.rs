//! Decoded content: tables and listings, fetched as they scroll.

use std::rc::Rc;

use whymiss_protocol::Request;
use whymiss_report::{Layout, Row, Section, Topic};
use yew::prelude::*;

use super::rows;
use super::sender::use_sender;
use super::virtual_list::use_virtual_list;
use super::widgets::{button, failure, note, use_show_more};
use crate::browser::{blob_of, from_js};
use crate::format;
use crate::query::{answered, use_query, use_query_context, value};

/// A longer table starts folded, unless it comes first.
const MAX_UNFOLDED_ROWS: usize = 24;

#[derive(Properties, PartialEq)]
pub struct SectionsProps {
    pub topic: Topic,
}

#[component]
pub fn Sections(props: &SectionsProps) -> Html {
    let answer = use_query::<Vec<Rc<Section>>>(Some(Request::Sections(props.topic.clone())));
    let count = value(&answer).map_or(0, Vec::len);
    let (shown, more) = use_show_more(8, count);
    let Some((Request::Sections(topic), sections)) = answered(&answer) else {
        return failure(&answer).unwrap_or_default();
    };
    let name = match topic {
        Topic::Entry { name, .. } | Topic::Pieces { name, .. } => name,
        Topic::Exhibit { title } => title,
    };
    // The key gives each section a fresh scroll position.
    let sections = sections[..shown]
        .iter()
        .enumerate()
        .map(|(index, section)| {
            html! {
                <SectionView key={format!("{name} {index}")} topic={topic.clone()} {index}
                    section={section.clone()} />
            }
        });
    html! {
        <div class={classes!("sections", (*topic != props.topic).then_some("stale"))}>
            <>{for sections}</>
            {more}
            if count == 0 { {note("There is nothing to decode here.")} }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SectionProps {
    topic: Topic,
    index: usize,
    section: Rc<Section>,
}

impl SectionProps {
    fn request(&self, range: std::ops::Range<usize>) -> Request {
        Request::Rows {
            topic: self.topic.clone(),
            section: self.index,
            range,
        }
    }
}

#[component]
fn SectionView(props: &SectionProps) -> Html {
    let section = &props.section;
    let list = use_virtual_list(section.row_count);
    let is_loaded = list.range().end <= section.rows.len();
    let fetched = use_query::<Vec<Row>>((!is_loaded).then(|| props.request(list.range_to_fetch())));
    let row_at = |index: usize| {
        section.rows.get(index).or_else(|| {
            let (Request::Rows { range, .. }, rows) = answered(&fetched)? else {
                return None;
            };
            rows.get(index.checked_sub(range.start)?)
        })
    };
    let blank = Row::default();
    let rows: Vec<_> = list
        .range()
        .map(|index| row_at(index).unwrap_or(&blank))
        .collect();
    let is_long = section.row_count > MAX_UNFOLDED_ROWS;
    let starts_open = props.index == 0 || !is_long || section.layout == Layout::Listing;
    html! {
        <details class="section" open={starts_open}>
            <summary>
                {&section.title}
                if is_long { <small>{format::count(section.row_count, "row")}</small> }
            </summary>
            {section.note.as_deref().map(note)}
            if let Layout::Document { file_name } = &section.layout {
                <Save rows={props.request(0..section.row_count)} file_name={file_name.clone()} />
            }
            {failure(&fetched)}
            {rows::view(section, &rows, &list)}
        </details>
    }
}

#[derive(Properties, PartialEq)]
struct SaveProps {
    rows: Request,
    file_name: String,
}

#[component]
fn Save(props: &SaveProps) -> Html {
    let (engine, send) = (use_query_context().engine, use_sender());
    let (rows, file_name) = (props.rows.clone(), props.file_name.clone());
    let save = Callback::from(move |_| {
        let rows = engine.ask(rows.clone());
        send.save(file_name.clone(), async {
            let rows: Vec<Row> = from_js(rows.await?)?;
            let text: String = rows.iter().map(|row| row.cells.concat() + "\n").collect();
            Ok(blob_of(text.as_bytes()))
        });
    });
    button(&format!("Save as {}", props.file_name), save)
}
