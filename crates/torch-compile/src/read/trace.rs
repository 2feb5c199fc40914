//! Streams a `TORCH_TRACE` file: a line for each record, and then its payload, each line behind a tab.

use std::io::{self, BufRead, Read};

use whymiss_ingest::text::{Reading, clock};
use whymiss_ingest::{Meter, StreamFormat};
use whymiss_limits::TRACE_RECORD;

use super::records::{Records, is_wanted};
use super::{Process, Processes, pid_in};
use crate::prelude::*;

pub const FORMAT: StreamFormat = StreamFormat {
    // If its start was cut off, its first line is a piece of some record.
    matches: |file| {
        let lines = || file.head.split(|&it| it == b'\n');
        let is_unindented = |it: &&[u8]| !it.trim_ascii().is_empty() && !it.starts_with(b"\t");
        lines().skip(1).find(is_unindented).is_none_or(is_record) && lines().any(is_record)
    },
    read,
};

/// Enough of a line to tell the kind of its record.
const START_LENGTH: u64 = 1024;

fn is_record(line: &[u8]) -> bool {
    let start = &line[..line.len().min(START_LENGTH as usize)];
    split(&String::from_utf8_lossy(start)).is_some()
}

/// The logger's prefix, and the JSON.
fn split(line: &str) -> Option<(&str, &str)> {
    let prefix = line.split_once("] {\"")?.0;
    let time = prefix.split_once('V')?.1;
    let is_glog = clock::fits(time.as_bytes(), "0000 00:00:00") && prefix.contains(".py:");
    is_glog.then(|| (prefix, &line[prefix.len() + 2..]))
}

fn read(source: &mut dyn BufRead, meter: &Meter) -> Reading {
    let (mut reader, mut reading) = (Reader::default(), Reading::default());
    if let Err(fault) = reader.run(source, meter) {
        let fault = format!("at line {}, {fault}; the rest was left out", reader.line);
        reading.faults.push(fault);
    }
    if let Some((first, count)) = reader.unread {
        let records = words::count(count, "record");
        let fault = format!("{records} could not be read; the first is at line {first}");
        reading.faults.push(fault);
    }
    reading.artefacts = vec![Rc::new(Processes(reader.processes))];
    reading
}

#[derive(Default)]
struct Reader {
    records: Records,
    processes: Vec<Process>,
    line: u64,
    /// The line of the first record that could not be read, and the number of them.
    unread: Option<(u64, usize)>,
}

impl Reader {
    fn run(&mut self, source: &mut dyn BufRead, meter: &Meter) -> io::Result<()> {
        let (mut head, mut payload) = (Vec::new(), Vec::new());
        while source.take(START_LENGTH).read_until(b'\n', &mut head)? > 0 {
            self.line += 1;
            let (line, size) = (self.line, self.records.size());
            let wanted = split(&String::from_utf8_lossy(&head)).and_then(|it| is_wanted(it.1));
            if !head.ends_with(b"\n") {
                rest_of_line(source, wanted.map(|_| &mut head))?;
            }
            while source.fill_buf()?.first() == Some(&b'\t') {
                source.consume(1);
                self.line += 1;
                rest_of_line(source, (wanted == Some(true)).then_some(&mut payload))?;
            }
            if let Some((prefix, json)) = wanted.and(split(&String::from_utf8_lossy(&head))) {
                let pid = pid_in(prefix).unwrap_or(0);
                let process = match self.processes.last_mut() {
                    Some(last) if last.pid == pid => last,
                    _ => self.processes.push_mut(Process::default()),
                };
                (process.pid, process.is_traced) = (pid, true);
                process.saw_time(prefix);
                let payload = String::from_utf8_lossy(&payload);
                if self.records.read(json, &payload, process).is_err() {
                    self.unread.get_or_insert((line, 0)).1 += 1;
                }
            }
            meter.hold(self.records.size() - size)?;
            head.clear();
            payload.clear();
        }
        Ok(())
    }
}

fn rest_of_line(source: &mut dyn BufRead, kept: Option<&mut Vec<u8>>) -> io::Result<()> {
    let Some(kept) = kept else {
        return source.skip_until(b'\n').map(drop);
    };
    let room = TRACE_RECORD.most + 1 - kept.len() as u64;
    source.take(room).read_until(b'\n', kept)?;
    match TRACE_RECORD.check(kept.len()) {
        Err(exceeded) => Err(io::Error::other(format!("a record is {exceeded}"))),
        Ok(()) if kept.ends_with(b"\n") => Ok(()),
        Ok(()) => Err(io::Error::other("the file ends within a record")),
    }
}
