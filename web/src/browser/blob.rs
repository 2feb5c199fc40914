//! Blobs, and the browser's zlib, whose checksum detects a damaged link.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ReadableWritablePair, Response};

use super::{error_message, wait};

// web-sys has these two only as unstable APIs.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = ReadableWritablePair)]
    type CompressionStream;
    #[wasm_bindgen(constructor)]
    fn new(format: &str) -> CompressionStream;

    #[wasm_bindgen(extends = ReadableWritablePair)]
    type DecompressionStream;
    #[wasm_bindgen(constructor)]
    fn new(format: &str) -> DecompressionStream;
}

pub fn blob_of(bytes: impl AsRef<[u8]>) -> Blob {
    join_blobs([Uint8Array::from(bytes.as_ref())])
}

/// One blob of several parts, none of which is read or copied.
pub fn join_blobs(parts: impl IntoIterator<Item = impl AsRef<JsValue>>) -> Blob {
    Blob::new_with_blob_sequence(&Array::from_iter(parts)).expect_throw("a blob")
}

pub fn slice(blob: &Blob, start: u64, end: u64) -> Result<Blob, String> {
    let slice = blob.slice_with_f64_and_f64(start as f64, end as f64);
    slice.map_err(error_message)
}

pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, String> {
    Ok(Uint8Array::new(&wait(blob.array_buffer()).await?).to_vec())
}

pub async fn compress(bytes: &[u8]) -> Result<Vec<u8>, String> {
    pipe(bytes, &CompressionStream::new("deflate")).await
}

pub async fn decompress(bytes: &[u8]) -> Result<Vec<u8>, String> {
    pipe(bytes, &DecompressionStream::new("deflate")).await
}

async fn pipe(bytes: &[u8], transform: &ReadableWritablePair) -> Result<Vec<u8>, String> {
    let stream = blob_of(bytes).stream().pipe_through(transform);
    let response = Response::new_with_opt_readable_stream(Some(&stream));
    let reading = response.and_then(|it| it.array_buffer());
    Ok(Uint8Array::new(&wait(reading.map_err(error_message)?).await?).to_vec())
}
