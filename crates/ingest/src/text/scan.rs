//! Finds the lines worth a look, without splitting the rest of a large file into lines.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr};
use whymiss_limits as limits;

use super::layout::{Framing, Layout};
use super::order::HeldLines;
use super::readers::LineReaders;

/// A fuzzer's inputs are small, and must still get past a chunk and past the start.
const SCALE: usize = if cfg!(fuzzing) { 8 } else { 1 << 10 };
const CHUNK_SIZE: u64 = 256 * SCALE as u64;
/// Every line of a file's start goes to every reader.
const START_SIZE: usize = 1024 * SCALE;
/// Of a log that must be sorted, this much is kept even where it holds no trigger.
const HELD_START_SIZE: usize = 16 << 20;
/// For one chunk, as the bytes of text that take as long to parse.
const COST_OF_REFRAMING: usize = CHUNK_SIZE as usize / 2;
const MAX_FAULTS: usize = 5;

/// Returns what was wrong with the text.
pub fn scan(mut source: impl Read, readers: &mut LineReaders) -> Vec<String> {
    let mut buffer = Vec::new();
    let mut more = read_chunk(&mut source, &mut buffer);
    let layout = Layout::of(&mut buffer, !matches!(more, Ok(true)));
    let mut scan = Scan {
        held: HeldLines::if_needed(&layout, &buffer),
        layout,
        readers,
        lines_passed: 0,
        bytes_passed: 0,
        is_skipping: false,
        faults: Vec::new(),
    };
    while matches!(more, Ok(true)) && !scan.is_full() {
        scan.take_whole_lines(&mut buffer);
        let kept = buffer.len();
        more = read_chunk(&mut source, &mut buffer);
        let is_last = !matches!(more, Ok(true));
        scan.layout.reframe(&mut buffer, kept, is_last);
        if !matches!(scan.layout.framing, Framing::Lines) {
            scan.readers.count_work(COST_OF_REFRAMING);
        }
    }
    scan.take_whole_lines(&mut buffer);
    scan.readers.is_at_unended_line = scan.held.is_none();
    scan.lines(&buffer);
    scan.faults.extend(more.err().map(|e| e.to_string()));
    let held = scan.held.map(|it| it.in_order(&scan.layout));
    for (number, line) in held.unwrap_or_default() {
        if !scan.readers.is_full() {
            scan.readers.show(&scan.layout, &line, number, true);
        }
    }
    scan.faults
}

/// Says whether more may follow.
fn read_chunk(source: &mut impl Read, buffer: &mut Vec<u8>) -> io::Result<bool> {
    let length = source.take(CHUNK_SIZE).read_to_end(buffer)?;
    Ok(length as u64 == CHUNK_SIZE)
}

struct Scan<'a, 'meter> {
    layout: Layout,
    readers: &'a mut LineReaders<'meter>,
    held: Option<HeldLines>,
    lines_passed: u64,
    bytes_passed: usize,
    /// In the middle of a line that is too long.
    is_skipping: bool,
    faults: Vec<String>,
}

impl Scan<'_, '_> {
    /// Leaves in the buffer only the start of a line whose end has not come.
    fn take_whole_lines(&mut self, buffer: &mut Vec<u8>) {
        if self.is_skipping {
            let end = memchr(b'\n', buffer);
            self.is_skipping = end.is_none();
            buffer.drain(..end.unwrap_or(buffer.len()));
        }
        // A progress bar may redraw itself for hours without ending its line.
        let last_end = memrchr(b'\n', buffer).or_else(|| memrchr(b'\r', buffer));
        if let Some(end) = last_end {
            self.lines(&buffer[..=end]);
            buffer.drain(..=end);
        }
        if !self.fits(buffer) {
            self.is_skipping = true;
            buffer.clear();
        }
    }

    fn lines(&mut self, chunk: &[u8]) {
        let mut rest = chunk;
        let mut triggered = None;
        while !rest.is_empty() && !self.is_full() {
            if !self.wants_every_line() {
                let passed = chunk.len() - rest.len();
                let start = triggered
                    .get_or_insert_with(|| self.readers.triggered_lines(chunk).into_iter())
                    .find_map(|start| start.checked_sub(passed))
                    .unwrap_or(rest.len());
                self.lines_passed += memchr_iter(b'\n', &rest[..start]).count() as u64;
                rest = &rest[start..];
                if rest.is_empty() {
                    return;
                }
            }
            let end = memchr(b'\n', rest);
            let line = &rest[..end.unwrap_or(rest.len())];
            if self.fits(line) {
                self.line(line);
            }
            self.lines_passed += u64::from(end.is_some());
            rest = &rest[end.map_or(rest.len(), |end| end + 1)..];
        }
    }

    fn is_full(&self) -> bool {
        let held = self.held.as_ref().map_or(0, |held| held.size);
        self.readers.is_full() || limits::REVERSED_LOG.check(held).is_err()
    }

    fn wants_every_line(&self) -> bool {
        match self.held {
            Some(_) => self.bytes_passed < HELD_START_SIZE,
            None => self.bytes_passed < START_SIZE || self.readers.wants_next_line(),
        }
    }

    fn line(&mut self, line: &[u8]) {
        let number = self.lines_passed + 1;
        let is_at_start = self.bytes_passed < START_SIZE;
        self.bytes_passed = self.bytes_passed.saturating_add(line.len() + 1);
        let Some(held) = &mut self.held else {
            return self.readers.show(&self.layout, line, number, is_at_start);
        };
        held.push(number, line);
        if let Err(exceeded) = limits::REVERSED_LOG.check(held.size) {
            self.faults.push(format!(
                "the log does not run from oldest to newest, and from line {number} it is \
                 {exceeded}; export it oldest first"
            ));
        }
    }

    fn fits(&mut self, line: &[u8]) -> bool {
        let Err(exceeded) = limits::LINE_LENGTH.check(line.len()) else {
            return true;
        };
        if self.faults.len() < MAX_FAULTS {
            let number = self.lines_passed + 1;
            let fault = format!("line {number} is {exceeded}, and was skipped");
            self.faults.push(fault);
        }
        false
    }
}
