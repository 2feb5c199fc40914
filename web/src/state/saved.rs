//! Work saved as one file: a line with the format, a line of JSON, then the files end to end.
//!
//! Saving joins blobs and opening slices one, so that neither reads a large log into memory.

use std::rc::Rc;

use js_sys::Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use web_sys::Blob;
use whymiss_limits::JSON_SIZE;
use whymiss_report::{Edit, SharedAnswer, Side};

use super::input::Input;
use super::route::Route;
use super::work::{FORMAT, Work, check_format};
use crate::browser::{bytes_of, error_message, from_json, join_blobs, to_json};

pub const FILE_NAME: &str = "work.whymiss";
const MAGIC: &str = "whymiss saved work, format ";

#[derive(Serialize, Deserialize)]
struct Header {
    view: Route,
    edits: Vec<Edit>,
    files: Vec<Member>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<Rc<SharedAnswer>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    example_sides: Option<super::ExampleSides>,
}

#[derive(Serialize, Deserialize)]
struct Member {
    side: Side,
    name: String,
    size: u64,
}

pub async fn write(work: &Work) -> Result<Blob, String> {
    // The browser would end the download in silence.
    for Input {
        name, blob, size, ..
    } in &work.inputs
    {
        let changed = |_| {
            format!("{name} has changed or moved since it was loaded. Remove it and add it again")
        };
        bytes_of(&slice(blob, size.saturating_sub(1), *size)?)
            .await
            .map_err(changed)?;
    }
    let members = work.inputs.iter().map(|input| Member {
        side: input.side,
        name: input.name.to_string(),
        size: input.size,
    });
    let header = to_json(&Header {
        view: work.route.clone(),
        edits: work.edits.clone(),
        files: members.collect(),
        answer: work.answer.clone(),
        example_sides: work.example_sides.clone(),
    });
    let parts = Array::of1(&JsValue::from(format!("{MAGIC}{FORMAT}\n{header}\n")));
    for input in &work.inputs {
        parts.push(&input.blob);
    }
    Ok(join_blobs(&parts))
}

pub async fn is_saved_work(file: &Blob) -> bool {
    start_of(file, MAGIC.len() as u64).await.as_deref() == Ok(MAGIC.as_bytes())
}

pub async fn read(file: &Blob) -> Result<Work, String> {
    let size = file.size() as u64;
    let start = start_of(file, JSON_SIZE.most).await?;
    let mut lines = start.splitn(3, |&byte| byte == b'\n');
    let (Some(first), Some(second), Some(_)) = (lines.next(), lines.next(), lines.next()) else {
        return Err(match JSON_SIZE.check(size) {
            Ok(()) => format!("its header is cut short at byte {size}"),
            Err(exceeded) => format!("its header is {exceeded}"),
        });
    };
    check_format(String::from_utf8_lossy(first).trim_start_matches(MAGIC))?;
    let header: Header = from_json(&String::from_utf8_lossy(second))
        .map_err(|cause| format!("its header is damaged ({cause})"))?;

    let mut offset = (first.len() + second.len() + 2) as u64;
    let mut inputs = Vec::new();
    for member in &header.files {
        let end = offset.saturating_add(member.size);
        if end > size {
            return Err(format!(
                "it is cut short at byte {size}, in {}",
                member.name
            ));
        }
        let blob = slice(file, offset, end)?;
        inputs.push(Input::new(member.side, &member.name, blob));
        offset = end;
    }
    if offset < size {
        return Err(format!("it should end at byte {offset}, but goes on"));
    }
    Ok(Work {
        route: header.view,
        inputs,
        edits: header.edits,
        answer: header.answer,
        example_sides: header.example_sides,
    })
}

async fn start_of(file: &Blob, size: u64) -> Result<Vec<u8>, String> {
    bytes_of(&slice(file, 0, size)?).await
}

fn slice(file: &Blob, start: u64, end: u64) -> Result<Blob, String> {
    file.slice_with_f64_and_f64(start as f64, end as f64)
        .map_err(error_message)
}
