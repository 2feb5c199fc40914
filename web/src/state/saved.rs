//! Work saved as one file: a line with the format, a line of JSON, then the files end to end.
//!
//! Saving joins blobs and opening slices one, so that neither reads a large log into memory.

use whymiss_limits::JSON_SIZE;

use super::{FORMAT, Input, Route, Work, check_format};
use crate::browser::{blob_of, bytes_of, from_json, join_blobs, slice, to_json};
use crate::prelude::*;

pub const FILE_NAME: &str = "work.whymiss";
const MAGIC: &str = "whymiss saved work, format ";

#[derive(Serialize, Deserialize)]
struct Header {
    view: Route,
    edits: Rc<[Edit]>,
    files: Vec<Member>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<Rc<SharedAnswer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example_sides: Option<super::ExampleSides>,
}

#[derive(Serialize, Deserialize)]
struct Member {
    side: Side,
    name: Rc<str>,
    size: u64,
}

pub async fn write(work: Work) -> Result<Blob, String> {
    let mut files = Vec::new();
    for input in &*work.files {
        let (side, name, size) = (input.side, input.name.clone(), input.size);
        let last_byte = slice(&input.blob, size.saturating_sub(1), size)?;
        // The browser would end the download in silence.
        bytes_of(&last_byte).await.map_err(|_| {
            format!("{name} has changed or moved since it was loaded. Remove it and add it again")
        })?;
        files.push(Member { side, name, size });
    }
    let header = to_json(&Header {
        view: work.view,
        edits: work.edits,
        files,
        answer: work.answer,
        example_sides: work.example_sides,
    });
    let header = blob_of(format!("{MAGIC}{FORMAT}\n{header}\n"));
    let contents = work.files.iter().map(|input| &input.blob);
    Ok(join_blobs([&header].into_iter().chain(contents)))
}

pub async fn is_saved_work(file: &Blob) -> bool {
    start_of(file, MAGIC.len() as u64).await.as_deref() == Ok(MAGIC.as_bytes())
}

pub async fn read(file: &Blob) -> Result<Work, String> {
    let file_size = file.size() as u64;
    let start = start_of(file, JSON_SIZE.most).await?;
    let mut lines = start.splitn(3, |&byte| byte == b'\n');
    let (Some(first), Some(second), Some(_)) = (lines.next(), lines.next(), lines.next()) else {
        return Err(match JSON_SIZE.check(file_size) {
            Ok(()) => format!("its header is cut short at byte {file_size}"),
            Err(exceeded) => format!("its header is {exceeded}"),
        });
    };
    check_format(String::from_utf8_lossy(first).trim_start_matches(MAGIC))?;
    let header: Header = from_json(&String::from_utf8_lossy(second))
        .map_err(|cause| format!("its header is damaged ({cause})"))?;

    let mut offset = (first.len() + second.len() + 2) as u64;
    let mut files = Vec::new();
    for Member { side, name, size } in header.files {
        let end = offset.saturating_add(size);
        if end > file_size {
            return Err(format!("it is cut short at byte {file_size}, in {name}"));
        }
        files.push(Input::new(side, &name, slice(file, offset, end)?));
        offset = end;
    }
    if offset < file_size {
        return Err(format!("it should end at byte {offset}, but goes on"));
    }
    Ok(Work {
        view: header.view,
        files: files.into(),
        edits: header.edits,
        answer: header.answer,
        example_sides: header.example_sides,
    })
}

async fn start_of(file: &Blob, size: u64) -> Result<Vec<u8>, String> {
    bytes_of(&slice(file, 0, size)?).await
}
