//! Reads MLIR's variable-length integers from a slice that knows its place in the file.

use crate::error::{Cause, Error, Result};

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the file of the slice's end.
    end: usize,
    /// What errors call the slice.
    name: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], name: &'static str) -> Self {
        Self {
            rest: bytes,
            end: bytes.len(),
            name,
        }
    }

    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline(always)]
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::new(cause, self.offset())
    }

    #[inline(always)]
    fn cut_short(&self) -> Error {
        Error::new(Cause::CutShort(self.name), self.end)
    }

    #[inline(always)]
    pub fn finish(&self) -> Result<()> {
        if self.is_empty() {
            Ok(())
        } else {
            Err(self.error(Cause::LeftOver(self.name)))
        }
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8> {
        self.rest
            .split_off_first()
            .copied()
            .ok_or_else(|| self.cut_short())
    }

    #[inline(always)]
    pub fn bytes(&mut self, length: u64) -> Result<&'a [u8]> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        self.rest
            .split_off(..length)
            .ok_or_else(|| self.cut_short())
    }

    /// Bytes that come after their length.
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let length = self.number()?;
        self.bytes(length)
    }

    #[inline(always)]
    pub fn part(&mut self, length: u64, name: &'static str) -> Result<Self> {
        let rest = self
            .bytes(length)
            .map_err(|_| Error::new(Cause::CutShort(name), self.end))?;
        Ok(Self {
            rest,
            end: self.offset(),
            name,
        })
    }

    /// The trailing zero bits of the first byte count the bytes that follow it.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        let (number, rest) = match *self.rest {
            [a, ref rest @ ..] if a & 1 != 0 => (u32::from(a) >> 1, rest),
            [a, b, ref rest @ ..] if a & 3 == 2 => (u32::from_le_bytes([a, b, 0, 0]) >> 2, rest),
            [a, b, c, ref rest @ ..] if a & 7 == 4 => (u32::from_le_bytes([a, b, c, 0]) >> 3, rest),
            _ => {
                let (number, size) = long_number(self.rest).ok_or_else(|| self.cut_short())?;
                self.rest = &self.rest[size..];
                return Ok(number);
            }
        };
        self.rest = rest;
        Ok(number.into())
    }

    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.number()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number whose lowest bit is a flag.
    #[inline(always)]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// A count of items, each of which takes at least a byte of what is left.
    #[inline(always)]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.fitting(count)
    }

    #[inline(always)]
    pub fn fitting(&self, count: u64) -> Result<usize> {
        if count <= self.rest.len() as u64 {
            Ok(count as usize)
        } else {
            Err(self.cut_short())
        }
    }

    #[inline(always)]
    pub fn skip_numbers(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let extra = self.byte()?.trailing_zeros();
            self.bytes(extra.into())?;
        }
        Ok(())
    }

    pub fn signed_list(&mut self) -> Result<Vec<i64>> {
        (0..self.count()?).map(|_| self.signed()).collect()
    }

    /// An index into a table of `length` items.
    #[inline(always)]
    pub fn index(&mut self, length: usize, what: &'static str) -> Result<u32> {
        let index = self.number()?;
        self.within(index, length, what)
    }

    #[inline(always)]
    pub fn within(&self, index: u64, length: usize, what: &'static str) -> Result<u32> {
        if index < length as u64 {
            Ok(index as u32)
        } else {
            Err(self.error(Cause::NoSuch { what, index }))
        }
    }

    /// An index that is flagged if it is present.
    #[inline(always)]
    pub fn optional_index(&mut self, length: usize, what: &'static str) -> Result<Option<u32>> {
        match self.flagged()? {
            (0, false) => Ok(None),
            (index, true) => self.within(index, length, what).map(Some),
            _ => Err(self.error(Cause::Malformed("an optional reference has no flag"))),
        }
    }

    pub fn skip_padding(&mut self, alignment: u64) -> Result<()> {
        if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
            return Err(self.error(Cause::Malformed("an alignment is not a small power of two")));
        }
        let offset = self.offset() as u64;
        self.bytes(offset.next_multiple_of(alignment) - offset)
            .map(drop)
    }
}

/// A number and its size. It is not handed the cursor, which can therefore stay in registers.
#[cold]
fn long_number(bytes: &[u8]) -> Option<(u64, usize)> {
    let (&first, rest) = bytes.split_first()?;
    let extra = first.trailing_zeros() as usize;
    let high = little_endian(rest.get(..extra)?);
    let number = match first {
        0 => high,
        _ => (high << 8 | u64::from(first)) >> (extra + 1),
    };
    Some((number, 1 + extra))
}

/// A memory page; the writer may have to emit this much padding.
const MAX_ALIGNMENT: u64 = 1 << 16;

/// The value of at most eight bytes.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |value, &byte| value << 8 | u64::from(byte))
}
