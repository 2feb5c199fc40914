//! Streams a `TORCH_TRACE` file: a line for each record, and then its payload, each line behind a tab.

use std::io::{self, BufRead, Read};
use std::rc::Rc;

use whymiss_ingest::text::{Reading, clock};
use whymiss_ingest::{Meter, StreamFormat};
use whymiss_limits::TRACE_RECORD;

use super::records::{self, Records};
use super::{Process, Processes, pid_in};

pub const FORMAT: StreamFormat = StreamFormat {
    // If its start was cut off, its first line is a piece of some record.
    matches: |file| {
        let lines = || file.head.split(|&it| it == b'\n');
        let unindented = lines()
            .skip(1)
            .filter(|it| !it.trim_ascii().is_empty() && !it.starts_with(b"\t"));
        unindented.take(1).all(is_record) && lines().any(is_record)
    },
    read,
};

/// Enough of a line to tell the kind of its record.
const START_LENGTH: u64 = 1024;

fn is_record(line: &[u8]) -> bool {
    split(&String::from_utf8_lossy(
        &line[..line.len().min(START_LENGTH as usize)],
    ))
    .is_some()
}

/// The logger's prefix, and the JSON.
fn split(line: &str) -> Option<(&str, &str)> {
    let prefix = line.split_once("] {\"")?.0;
    let is_glog = prefix
        .split_once('V')
        .is_some_and(|it| clock::fits(it.1.as_bytes(), "0000 00:00:00"))
        && prefix.contains(".py:");
    is_glog.then(|| (prefix, &line[prefix.len() + 2..]))
}

fn read(source: &mut dyn BufRead, meter: &Meter) -> Reading {
    let mut reader = Reader {
        source,
        meter,
        records: Records::default(),
        processes: Vec::new(),
        line: 0,
        unread: Vec::new(),
        held: 0,
    };
    let fault = reader
        .run()
        .err()
        .map(|it| format!("at line {}, {it}; the rest was left out", reader.line));
    let unread = reader.unread.first().map(|first| {
        format!(
            "{} could not be read; the first is at line {first}",
            whymiss_model::words::count(reader.unread.len(), "record")
        )
    });
    Reading {
        artefacts: vec![Rc::new(Processes {
            all: reader.processes,
            is_trace: true,
        })],
        faults: fault.into_iter().chain(unread).collect(),
        remarks: Vec::new(),
    }
}

struct Reader<'a> {
    source: &'a mut dyn BufRead,
    meter: &'a Meter,
    records: Records,
    processes: Vec<Process>,
    line: u64,
    /// Their lines.
    unread: Vec<u64>,
    held: usize,
}

impl Reader<'_> {
    fn run(&mut self) -> io::Result<()> {
        let (mut head, mut payload) = (Vec::new(), Vec::new());
        while !self.source.fill_buf()?.is_empty() {
            head.clear();
            payload.clear();
            self.line += 1;
            self.source
                .take(START_LENGTH)
                .read_until(b'\n', &mut head)?;
            let wanted =
                split(&String::from_utf8_lossy(&head)).and_then(|it| records::is_wanted(it.1));
            let line = self.line;
            if !head.ends_with(b"\n") {
                self.rest_of_line(wanted.map(|_| &mut head))?;
            }
            while self.source.fill_buf()?.first() == Some(&b'\t') {
                self.source.consume(1);
                self.line += 1;
                self.rest_of_line((wanted == Some(true)).then_some(&mut payload))?;
            }
            if wanted.is_some() {
                self.record(
                    &String::from_utf8_lossy(&head),
                    &String::from_utf8_lossy(&payload),
                    line,
                )?;
            }
        }
        Ok(())
    }

    fn rest_of_line(&mut self, kept: Option<&mut Vec<u8>>) -> io::Result<()> {
        let Some(kept) = kept else {
            return self.source.skip_until(b'\n').map(drop);
        };
        self.source
            .take(TRACE_RECORD.most + 1 - kept.len() as u64)
            .read_until(b'\n', kept)?;
        TRACE_RECORD
            .check(kept.len())
            .map_err(|it| io::Error::other(format!("a record is {it}")))?;
        if kept.ends_with(b"\n") {
            Ok(())
        } else {
            Err(io::Error::other("the file ends within a record"))
        }
    }

    fn record(&mut self, head: &str, payload: &str, line: u64) -> io::Result<()> {
        let Some((prefix, json)) = split(head) else {
            return Ok(());
        };
        let pid = pid_in(prefix).unwrap_or(0);
        if self.processes.last().is_none_or(|it| it.pid != pid) {
            self.processes.push(Process {
                pid,
                ..Process::default()
            });
            self.meter.hold(size_of::<Process>())?;
        }
        let last = self.processes.len() - 1;
        self.processes[last].saw_time(prefix);
        if self
            .records
            .read(json, payload, &mut self.processes[last])
            .is_err()
        {
            self.unread.push(line);
            self.meter.hold(size_of::<u64>())?;
        }
        let before = std::mem::replace(&mut self.held, self.records.size());
        self.meter.hold(self.held - before)
    }
}
