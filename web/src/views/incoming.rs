//! Files as they arrive by picker and by drop. A name is a path with `/`, since files are grouped
//! by folder.

use js_sys::{Array, Promise};
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};

use crate::browser::{property, wait};
use crate::prelude::*;
use crate::state::Input;

pub fn listed_files(list: FileList, side: Side) -> Vec<Input> {
    let files = (0..list.length()).filter_map(|index| list.get(index));
    files.map(|file| named(file, side)).collect()
}

/// Call this while the event is being handled: a transfer is emptied afterwards.
pub fn dropped_files(
    transfer: DataTransfer,
    side: Side,
) -> impl Future<Output = Result<Vec<Input>, String>> {
    let items = transfer.items();
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry() {
            Ok(Some(entry)) if entry.is_directory() => entries.push(entry),
            _ => files.extend(item.get_as_file().ok().flatten().map(|it| named(it, side))),
        }
    }
    async move {
        while let Some(entry) = entries.pop() {
            let name = entry.full_path().trim_start_matches('/').to_owned();
            let unreadable = |cause| format!("{name} cannot be read: {cause}");
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_into()).await.map_err(unreadable)?);
            } else {
                let entry: FileSystemFileEntry = entry.unchecked_into();
                let file = Promise::new(&mut |resolve, reject| {
                    entry.file_with_callback_and_callback(&resolve, &reject);
                });
                let file = wait(file).await.map_err(unreadable)?;
                files.push(Input::new(side, &name, file.unchecked_into()));
            }
        }
        files.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(files)
    }
}

fn named(file: File, side: Side) -> Input {
    let path = property(&file, "webkitRelativePath").as_string();
    let name = path.filter(|path| !path.is_empty()).unwrap_or(file.name());
    Input::new(side, &name, file.into())
}

async fn children(folder: FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, String> {
    let reader = folder.create_reader();
    let mut children = Vec::new();
    // A reader gives about a hundred at a time, and none at the end.
    loop {
        let batch = Promise::new(&mut |resolve, reject| {
            if let Err(error) = reader.read_entries_with_callback_and_callback(&resolve, &reject) {
                reject.call1(&JsValue::NULL, &error).ok();
            }
        });
        let batch: Array = wait(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(children);
        }
        children.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
