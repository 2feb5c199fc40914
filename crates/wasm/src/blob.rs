//! Reads a blob slice by slice, so that a log is never held whole.

use std::io::{self, Read};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

const SLICE_SIZE: u64 = 4 << 20;

/// Called with the number of bytes read, after each slice but the last.
type Progress<'p> = &'p dyn Fn(u64) -> Result<(), JsValue>;

pub struct BlobReader<'p> {
    blob: Blob,
    pub size: u64,
    fetched: u64,
    /// What is left of the last slice.
    slice: Uint8Array,
    progress: Progress<'p>,
}

impl<'p> BlobReader<'p> {
    pub fn new(blob: Blob, progress: Progress<'p>) -> Self {
        Self {
            size: blob.size() as u64,
            blob,
            fetched: 0,
            slice: Uint8Array::new_with_length(0),
            progress,
        }
    }

    fn fetch(&mut self) -> Result<(), JsValue> {
        let done = self.fetched;
        if done > 0 {
            (self.progress)(done)?;
        }
        self.fetched = self.size.min(done + SLICE_SIZE);
        let (start, end) = (done as f64, self.fetched as f64);
        let slice = self.blob.slice_with_f64_and_f64(start, end)?;
        let buffer = FileReaderSync::new()?.read_as_array_buffer(&slice)?;
        self.slice = Uint8Array::new(&buffer);
        Ok(())
    }
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.slice.length() == 0 && self.fetched < self.size {
            self.fetch().map_err(|_| {
                io::Error::other("the browser cannot read it; it may have changed or moved")
            })?;
        }
        let left = self.slice.length();
        let count = left.min(buffer.len() as u32);
        let taken = self.slice.subarray(0, count);
        taken.copy_to(&mut buffer[..count as usize]);
        self.slice = self.slice.subarray(count, left);
        Ok(count as usize)
    }
}
