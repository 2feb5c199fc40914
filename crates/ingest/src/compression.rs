//! Compressed streams: gzip and zstd as users send them, zlib and zstd as caches store them.

use std::io::{self, BufRead, BufReader, Read};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::input::read_with;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zlib,
    Zstd,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x78, 0x01 | 0x9c | 0xda, ..] => Some(Self::Zlib),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }

    /// The caller must cap how much it reads. Errors say which stream failed, and where.
    pub fn decoder<'a>(self, reader: impl Read + 'a) -> impl Read + 'a {
        let mut stream: Box<dyn Read> = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(reader)),
            Self::Zlib => Box::new(ZlibDecoder::new(reader)),
            Self::Zstd => Box::new(Frames::Between(BufReader::new(reader))),
        };
        let (name, mut unpacked) = (self.name(), 0);
        read_with(move |buffer| match stream.read(buffer) {
            Ok(length) => {
                unpacked += length as u64;
                Ok(length)
            }
            Err(error) => Err(io::Error::other(format!(
                "the {name} stream is cut short or damaged after {unpacked} unpacked bytes: {error}"
            ))),
        })
    }
}

/// `ruzstd` stops after one frame, but appended files and parallel compressors make several.
enum Frames<R: BufRead> {
    Between(R),
    Inside(Box<StreamingDecoder<R, FrameDecoder>>),
    Ended,
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            match std::mem::replace(self, Self::Ended) {
                Self::Ended => break,
                Self::Between(mut source) => {
                    if !source.fill_buf()?.is_empty() {
                        let frame = StreamingDecoder::new(source).map_err(io::Error::other)?;
                        *self = Self::Inside(Box::new(frame));
                    }
                }
                Self::Inside(mut frame) => match frame.read(buffer)? {
                    0 => *self = Self::Between(frame.into_inner()),
                    length => {
                        *self = Self::Inside(frame);
                        return Ok(length);
                    }
                },
            }
        }
        Ok(0)
    }
}
