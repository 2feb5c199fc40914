//! From the bytes of a file to UTF-8.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::input::{Input, read_with};

/// A byte-order mark gives the encoding. Without one, the bytes pass as they are.
pub fn decoded<'a>(input: Input<'a>) -> impl Read + 'a {
    let mut text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input.into_reader());
    // A log that was truncated while in use, or that several writers share, has stretches of NULs.
    read_with(move |buffer| {
        loop {
            let length = text.read(buffer)?;
            if !buffer[..length].contains(&0) {
                return Ok(length);
            }
            let kept = Vec::from_iter(buffer[..length].iter().copied().filter(|&it| it != 0));
            if !kept.is_empty() {
                return kept.as_slice().read(buffer);
            }
        }
    })
}

/// Text has few control characters besides those of terminals.
pub fn is_text(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| matches!(**byte, 1..=6 | 14..=26 | 28..=31);
    head.iter().filter(is_control).count() * 50 <= head.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_is_decoded_wherever_a_block_ends() {
        let text = "a😀é".repeat(10_000);
        for padding in ["", "x", "xx", "xxx"] {
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                let marked = format!("\u{feff}{padding}{text}");
                let input = Input::from_bytes(marked.encode_utf16().flat_map(bytes).collect());
                let read = std::io::read_to_string(decoded(input)).unwrap();
                assert_eq!(read, format!("{padding}{text}"));
            }
        }
    }
}
