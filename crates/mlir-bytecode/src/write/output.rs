//! Bytes on their way out. Small pieces are gathered, and large ones only borrowed.

use crate::container::Section;
use crate::module::Span;

/// Below this size, a call to the sink costs more than a copy.
const WORTH_BORROWING: usize = 2048;

#[derive(Default)]
pub(crate) struct Output<'m> {
    gathered: Vec<u8>,
    /// Each with the place among the gathered bytes at which it belongs.
    borrowed: Vec<(usize, &'m [u8])>,
    borrowed_length: usize,
}

impl<'m> Output<'m> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            gathered: Vec::with_capacity(capacity),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.gathered.len() + self.borrowed_length
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.gathered.push(byte);
    }

    #[inline(always)]
    pub fn number(&mut self, value: u64) {
        push_number(&mut self.gathered, value);
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    #[inline]
    pub fn flagged(&mut self, value: impl Into<u64>, flag: bool) {
        self.number(value.into() << 1 | u64::from(flag));
    }

    #[inline]
    pub fn copy(&mut self, bytes: &[u8]) {
        self.gathered.extend_from_slice(bytes);
    }

    /// Appends several pieces, with one check for room.
    #[inline(always)]
    pub fn shorts<const N: usize>(&mut self, pieces: [Short; N]) {
        let start = self.gathered.len();
        self.gathered
            .extend_from_slice([[0; Short::MOST]; N].as_flattened());
        let room = &mut self.gathered[start..start + N * Short::MOST];
        let mut length = 0;
        for piece in pieces {
            room[length..length + Short::MOST].copy_from_slice(&piece.bytes);
            length += piece.length.min(Short::MOST);
        }
        self.gathered.truncate(start + length);
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &'m [u8]) {
        if bytes.len() < WORTH_BORROWING {
            self.copy(bytes);
        } else {
            self.borrowed.push((self.gathered.len(), bytes));
            self.borrowed_length += bytes.len();
        }
    }

    /// Starts a nested section, in which nothing may be borrowed, and returns where it begins.
    pub fn open_section(&mut self, section: Section) -> usize {
        self.byte(section as u8);
        self.byte(0);
        self.gathered.len()
    }

    /// Fills in the section's length, moving its content if that takes more than the byte kept.
    pub fn close_section(&mut self, start: usize) {
        let end = self.gathered.len();
        self.count(end - start);
        let size = self.gathered.len() - end;
        let mut length = [0; 9];
        length[..size].copy_from_slice(&self.gathered[end..]);
        self.gathered.pop();
        if size > 1 {
            self.gathered.copy_within(start..end, start + size - 1);
        }
        self.gathered[start - 1..][..size].copy_from_slice(&length[..size]);
    }

    pub fn send(&self, sink: &mut dyn FnMut(&[u8])) {
        let mut sent = 0;
        for &(place, bytes) in &self.borrowed {
            sink(&self.gathered[sent..place]);
            sink(bytes);
            sent = place;
        }
        sink(&self.gathered[sent..]);
    }
}

/// A few bytes. Copying a fixed size and dropping the excess is quicker than a call to copy them.
#[derive(Clone, Copy)]
pub(crate) struct Short {
    bytes: [u8; Self::MOST],
    length: usize,
}

impl Short {
    const MOST: usize = 8;

    /// `None` if the span is too long, or too near the end of the bytes.
    #[inline(always)]
    pub fn of(bytes: &[u8], span: Span) -> Option<Self> {
        let length = span.end.wrapping_sub(span.start) as usize;
        let bytes = *bytes.get(span.start as usize..)?.first_chunk()?;
        (length <= Self::MOST).then_some(Self { bytes, length })
    }

    pub fn copy_of(few: &[u8]) -> Option<Self> {
        let (mut bytes, length) = ([0; Self::MOST], few.len());
        bytes.get_mut(..length)?.copy_from_slice(few);
        Some(Self { bytes, length })
    }

    /// A number in its shortest form.
    #[inline(always)]
    pub fn number(value: u32) -> Self {
        let extra = (value | 1).ilog2() / 7;
        Self {
            bytes: ((u64::from(value) << 1 | 1) << extra).to_le_bytes(),
            length: 1 + extra as usize,
        }
    }
}

/// Appends a number in its shortest form.
#[inline(always)]
pub(crate) fn push_number(bytes: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => bytes.push((value << 1 | 1) as u8),
        0x80..0x4000 => bytes.extend_from_slice(&((value << 2 | 2) as u16).to_le_bytes()),
        _ => push_long_number(bytes, value),
    }
}

fn push_long_number(bytes: &mut Vec<u8>, value: u64) {
    let size = value.ilog2() as usize / 7 + 1;
    if size <= 8 {
        bytes.extend_from_slice(&((value << 1 | 1) << (size - 1)).to_le_bytes()[..size]);
    } else {
        bytes.push(0);
        bytes.extend_from_slice(&value.to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cursor::Cursor;

    #[test]
    fn numbers_of_every_size_read_back() {
        for bits in 0..64 {
            for value in [(1 << bits) - 1, 1 << bits, u64::MAX >> bits] {
                for padding in [0, 8] {
                    let mut bytes = Vec::new();
                    push_number(&mut bytes, value);
                    bytes.resize(bytes.len() + padding, 0xff);
                    let mut cursor = Cursor::new(&bytes, "a number");
                    assert_eq!(cursor.number(), Ok(value));
                    assert_eq!(cursor.rest().len(), padding);
                }
                if let Ok(small) = u32::try_from(value) {
                    let (short, mut bytes) = (Short::number(small), Vec::new());
                    push_number(&mut bytes, value);
                    assert_eq!(short.bytes[..short.length], bytes);
                }
            }
        }
    }
}
