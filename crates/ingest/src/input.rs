//! A file that is read only as far as is needed.

use std::io::{self, Cursor, Read};

const HEAD_SIZE: u64 = 64 << 10;

/// A file whose start is in memory. If it came from memory, that is all of it.
pub struct Input<'a> {
    pub start: Vec<u8>,
    pub rest: Option<Box<dyn Read + 'a>>,
    pub size: Option<u64>,
}

impl<'a> Input<'a> {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            size: Some(bytes.len() as u64),
            start: bytes,
            rest: None,
        }
    }

    pub fn from_reader(reader: impl Read + 'a, size: Option<u64>) -> Self {
        Self {
            start: Vec::new(),
            rest: Some(Box::new(reader)),
            size,
        }
    }

    /// Reads on until `length` bytes are in memory, and says whether that reached the end.
    pub fn fill(&mut self, length: u64) -> io::Result<bool> {
        let Some(rest) = &mut self.rest else {
            return Ok(true);
        };
        let wanted = length.saturating_sub(self.start.len() as u64);
        let got = rest.take(wanted).read_to_end(&mut self.start)?;
        if (got as u64) < wanted {
            self.rest = None;
        }
        Ok(self.rest.is_none())
    }

    /// Reads the head. What came before a fault is still used.
    pub fn peek(&mut self) -> io::Result<()> {
        match self.fill(HEAD_SIZE) {
            Err(fault) if self.start.is_empty() => return Err(fault),
            Err(fault) => self.defer(fault),
            Ok(_) => {}
        }
        Ok(())
    }

    /// Keeps a fault for whoever reads past what is in memory.
    pub fn defer(&mut self, mut fault: io::Error) {
        self.rest = Some(Box::new(read_with(move |_| {
            let again = io::Error::other(fault.to_string());
            Err(std::mem::replace(&mut fault, again))
        })));
    }

    /// Reads to the end or to one byte past `room`. A `Vec` left to itself would double past it.
    pub fn into_bytes(mut self, room: u64) -> io::Result<Vec<u8>> {
        while self.rest.is_some() && self.start.len() as u64 <= room {
            let held = self.start.len() as u64;
            let target = match self.start.capacity() as u64 {
                reserved if reserved > held => reserved,
                _ => held + held / 2 + HEAD_SIZE,
            };
            let target = target.min(room + 1);
            self.start.reserve_exact((target - held) as usize);
            self.fill(target)?;
        }
        self.start.shrink_to_fit();
        Ok(self.start)
    }

    pub fn head(&self) -> &[u8] {
        &self.start[..self.start.len().min(HEAD_SIZE as usize)]
    }

    pub fn into_reader(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest.unwrap_or_else(|| Box::new(io::empty())))
    }
}

/// A reader whose `read` is the function.
pub fn read_with(read: impl FnMut(&mut [u8]) -> io::Result<usize>) -> impl Read {
    ReadWith(read)
}

struct ReadWith<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadWith<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}
