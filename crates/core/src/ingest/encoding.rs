//! Tells text from binary data, and turns text that was saved on Windows into UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use super::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// Or any encoding that agrees with it on ASCII.
    Utf8,
    Utf16 {
        big_endian: bool,
    },
}

impl Encoding {
    /// `None` for binary data.
    pub fn of(head: &[u8]) -> Option<Self> {
        let sample = &head[..head.len().min(4096)];
        // Without a byte-order mark, UTF-16 shows as a zero in every other byte.
        let zeros = |parity| sample.iter().skip(parity).step_by(2).filter(|&&b| b == 0);
        let is_wide = |parity: usize| {
            zeros(parity).count() > sample.len() * 2 / 5 && zeros(1 - parity).next().is_none()
        };
        let is_control = |byte: &&u8| matches!(**byte, 0..=6 | 14..=26 | 28..=31);
        if sample.starts_with(b"\xff\xfe") || is_wide(1) {
            Some(Self::Utf16 { big_endian: false })
        } else if sample.starts_with(b"\xfe\xff") || is_wide(0) {
            Some(Self::Utf16 { big_endian: true })
        } else {
            // Logs do hold a stray NUL now and then, from writers that share a file.
            (head.iter().filter(is_control).count() * 50 <= head.len()).then_some(Self::Utf8)
        }
    }

    pub fn to_utf8(self, mut input: Input) -> io::Result<Input> {
        if let Self::Utf16 { big_endian } = self {
            let reader = Utf16Reader {
                source: BufReader::new(input.into_reader()),
                big_endian,
                undecoded: Vec::new(),
                decoded: io::Cursor::default(),
            };
            input = Input::from_reader(reader, None);
        }
        let mark = "\u{feff}".as_bytes();
        input.fill(mark.len() as u64)?;
        if input.start.starts_with(mark) {
            input.start.drain(..mark.len());
        }
        Ok(input)
    }
}

struct Utf16Reader<R> {
    source: R,
    big_endian: bool,
    /// Half of a unit or of a pair of them, from the end of the last read.
    undecoded: Vec<u8>,
    decoded: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Utf16Reader<R> {
    /// Says whether the source had more.
    fn decode_more(&mut self) -> io::Result<bool> {
        let more = self.source.fill_buf()?;
        self.undecoded.extend_from_slice(more);
        let length = more.len();
        self.source.consume(length);
        let unit = |&pair: &[u8; 2]| match self.big_endian {
            true => u16::from_be_bytes(pair),
            false => u16::from_le_bytes(pair),
        };
        let mut units: Vec<u16> = self.undecoded.as_chunks().0.iter().map(unit).collect();
        units.pop_if(|last| length > 0 && (0xd800..0xdc00).contains(last));
        self.undecoded.drain(..2 * units.len());
        let is_ascii = units.iter().fold(0, |all, unit| all | unit) < 0x80;
        self.decoded = io::Cursor::new(match is_ascii {
            true => units.iter().map(|&unit| unit as u8).collect(),
            false => String::from_utf16_lossy(&units).into_bytes(),
        });
        Ok(length > 0)
    }
}

impl<R: BufRead> Read for Utf16Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() && self.decode_more()? {}
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_of_utf16_may_be_split_between_reads() {
        let text = "a𝄞é\n".repeat(3);
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for step in 1..8 {
            let reader = Utf16Reader {
                source: BufReader::with_capacity(step, &bytes[..]),
                big_endian: true,
                undecoded: Vec::new(),
                decoded: io::Cursor::default(),
            };
            assert_eq!(io::read_to_string(reader).unwrap(), text);
        }
    }
}
