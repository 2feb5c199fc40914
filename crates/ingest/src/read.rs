//! Recognises a file by its content, and reads it with the format that fits.

use std::hash::BuildHasher;
use std::io::{self, Read};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use whymiss_limits as limits;
use whymiss_model::{Fingerprint, Found};
use whymiss_report::Problem;

use crate::compression::Compression;
use crate::contents::{Contents, Harm};
use crate::format::{BinaryFormat, FileStart, Readers, Recognition};
use crate::input::Input;
use crate::meter::{Count, Meter, Usage};
use crate::store::{self, Store};
use crate::{json, text};

const STREAM_BUFFER: usize = 128 << 10;

/// `earlier` is what the other files of the same run have used.
pub fn read(
    readers: &Readers,
    store: &mut Store,
    earlier: Usage,
    path: &str,
    input: Input,
) -> Contents {
    let meter = Meter::after(earlier);
    let mut ingest = Ingest {
        readers,
        store,
        contents: Contents::default(),
        meter: &meter,
        depth: 0,
        problem_count: 0,
    };
    ingest.file(path, input);
    ingest.contents.usage = meter.usage();
    ingest.contents
}

pub struct Ingest<'a> {
    readers: &'a Readers,
    store: &'a mut Store,
    contents: Contents,
    pub meter: &'a Meter,
    /// How many archives and layers of compression lie around the current file.
    depth: u32,
    problem_count: usize,
}

impl Ingest<'_> {
    /// Reads a file or a member. Whatever was understood before a fault is kept.
    pub fn file(&mut self, path: &str, input: Input) {
        if let Err(error) = self.recognise(path, input) {
            self.problem(path, Harm::Unread, error);
        }
    }

    fn recognise(&mut self, path: &str, mut input: Input) -> io::Result<()> {
        input.peek()?;
        let (head, meter) = (input.head(), self.meter);
        let mut formats = self.readers.formats.iter().flat_map(|it| it.binary);
        // A ratio is taken against the file itself, however many layers lie between.
        let count: Count = match self.depth {
            0 => Meter::count_packed,
            _ => |_, _| Ok(()),
        };
        if let Some(format) = formats.find(|it| (it.matches)(&FileStart { path, head })) {
            let bytes = self.hold(input)?;
            count(meter, bytes.len())?;
            self.binary(path, format, bytes)
        } else if head.is_empty() {
            self.pass_over(path, "the file is empty");
            Ok(())
        } else if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            let bytes = self.hold(input)?;
            if self.depth == 0 {
                meter.set_aside(bytes.len());
            }
            let result = self.inside("zip", |it| it.zip(path, &bytes, count));
            if self.depth > 0 {
                meter.release(bytes.len());
            }
            result
        } else if head.get(257..262) == Some(b"ustar") {
            let packed = meter.watch(input.into_reader(), count);
            self.inside("tar", |it| it.tar(path, packed))
        } else if let Some(compression) = Compression::of(head) {
            // Millions of empty frames take long, and unpack to nothing that could be counted.
            let count = match self.depth {
                0 => count,
                _ => Meter::count_repeated,
            };
            let decoder = compression.decoder(meter.watch(input.into_reader(), count));
            let unpacked = Input::from_reader(meter.watch(decoder, Meter::count_streamed), None);
            self.inside(compression.name(), |it| it.recognise(path, unpacked))
        } else {
            self.text(path, Input::from_reader(text::decoded(input), None))
        }
    }

    fn binary(&mut self, path: &str, format: &BinaryFormat, bytes: Vec<u8>) -> io::Result<()> {
        let size = bytes.len();
        let read = |bytes: &_| (format.read)(bytes, self.meter);
        let recognition = self.store.recognise(format.name, bytes, read);
        let kept = match &recognition {
            Ok(artefact) if Store::is_new(artefact) => match artefact.kept_size() {
                Some(kept) if size > store::MAX_KEPT_FOR_COMPARING => kept,
                Some(kept) => kept + size,
                None => size,
            },
            _ => 0,
        };
        self.meter.release(size);
        self.meter.hold(kept)?;
        self.record(path, recognition);
        Ok(())
    }

    fn text(&mut self, path: &str, mut input: Input) -> io::Result<()> {
        input.peek()?;
        let head = input.head();
        let mut streams = self.readers.formats.iter().flat_map(|it| it.streams);
        if head.starts_with(b"whymiss saved work, format ") {
            let advice = "this is saved work. To open it, drop it alone on the page.";
            self.problem(path, Harm::None, advice);
        } else if !text::is_text(head) {
            let what = foreign_format(head);
            match what.ends_with("unpacked first") {
                true => self.problem(path, Harm::Unread, self.unrecognised(what)),
                false => self.pass_over(path, self.unrecognised(what)),
            }
        } else if let Some(format) = streams.find(|it| (it.matches)(&FileStart { path, head })) {
            let start = FxBuildHasher.hash_one(head);
            let counted = input.into_reader().take(u64::MAX);
            let mut source = io::BufReader::with_capacity(STREAM_BUFFER, counted);
            let reading = (format.read)(&mut source, self.meter);
            // Its start has times, so that and its length tell it from any other.
            let (hash, has_times) = (start ^ source.into_inner().limit(), true);
            self.take(path, reading, Fingerprint { hash, has_times });
        } else if let Some(recognition) = self.json_document(&mut input)? {
            self.record(path, recognition);
        } else {
            self.lines(path, input)?;
        }
        Ok(())
    }

    fn lines(&mut self, path: &str, mut input: Input) -> io::Result<()> {
        let has_documents = self.fenced_documents(path, &mut input)?;
        let readers = self.readers.for_lines();
        let (reading, kept, fingerprint) = text::read(readers, input.into_reader(), self.meter);
        if reading.artefacts.is_empty() && reading.faults.is_empty() && reading.remarks.is_empty() {
            self.meter.count_repeated(kept)?;
            if !has_documents {
                let why = self.unrecognised("text with nothing recognisable in it");
                self.pass_over(path, why);
            }
        } else {
            self.meter.hold(kept)?;
            self.take(path, reading, fingerprint);
        }
        Ok(())
    }

    fn take(&mut self, path: &str, reading: text::Reading, fingerprint: Fingerprint) {
        let shared_path: Rc<str> = path.into();
        for artefact in reading.artefacts {
            self.contents.found.push(Found {
                path: shared_path.clone(),
                fingerprint: artefact.is_log().then_some(fingerprint),
                artefact,
            });
        }
        for remark in reading.remarks {
            self.problem(path, Harm::None, remark);
        }
        for fault in reading.faults {
            self.problem(path, Harm::Unread, fault);
        }
    }

    /// Reads those of our documents that a report has in blocks of code, and blanks them out.
    fn fenced_documents(&mut self, path: &str, input: &mut Input) -> io::Result<bool> {
        let mut taken = Vec::new();
        for (range, code) in json::fenced_objects(input.head()) {
            if let Some(recognition) = json::recognise(self.readers, self.store, code) {
                self.meter.hold(json::MAX_COPIES * code.len())?;
                self.record(path, recognition);
                taken.push(range);
            }
        }
        for range in &taken {
            let bytes = input.start[range.clone()].iter_mut();
            bytes.filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        }
        Ok(!taken.is_empty())
    }

    /// `None` if the text is none of our documents, and should be read line by line.
    fn json_document(&mut self, input: &mut Input) -> io::Result<Option<Recognition>> {
        if !json::may_be_document(input.head()) {
            return Ok(None);
        }
        match input.fill(limits::JSON_SIZE.most + 1) {
            Ok(true) => {}
            unfinished if json::is_ours(self.readers, input.head()) => {
                unfinished?;
                return Err(io::Error::other(limits::Exceeded(&limits::JSON_SIZE)));
            }
            Ok(false) => return Ok(None),
            Err(fault) => {
                input.defer(fault);
                return Ok(None);
            }
        }
        let size = input.start.len();
        let recognition = json::recognise(self.readers, self.store, &input.start);
        match &recognition {
            Some(Ok(artefact)) if Store::is_new(artefact) => {
                self.meter.hold(json::MAX_COPIES * size)?;
            }
            // A capture repeats its config for every lookup, and the copies cost nothing.
            Some(Ok(_)) => {}
            _ => self.meter.count_repeated(size)?,
        }
        Ok(recognition)
    }

    /// The whole file, in memory.
    fn hold(&mut self, mut input: Input) -> io::Result<Vec<u8>> {
        let size = input.size.unwrap_or(0);
        limits::FILE_SIZE.check(size).map_err(io::Error::other)?;
        // Only the size of a real file is trusted; an archive may lie about its members.
        if self.depth == 0 && input.rest.is_some() {
            self.meter.fits(size).map_err(io::Error::other)?;
            let unread = (size as usize).saturating_sub(input.start.len());
            input.start.reserve_exact(unread + 1);
        }
        let bytes = input.into_bytes(self.meter.room_in_memory())?;
        if self.depth == 0 {
            let fits = limits::FILE_SIZE.check(bytes.len());
            fits.map_err(io::Error::other)?;
        }
        self.meter.hold(bytes.len())?;
        Ok(bytes)
    }

    fn inside(
        &mut self,
        container: &'static str,
        read: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let fits = limits::ARCHIVE_NESTING.check(self.depth + 1);
        fits.map_err(io::Error::other)?;
        self.contents.container.get_or_insert(container);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn record(&mut self, path: &str, recognition: Recognition) {
        match recognition {
            Ok(artefact) => self.contents.found.push(Found {
                path: path.into(),
                fingerprint: None,
                artefact,
            }),
            Err(message) => self.problem(path, Harm::Unusable, message),
        }
    }

    /// A file that holds nothing of ours. If it is named as a zip, it is what is left of one.
    fn pass_over(&mut self, path: &str, why: impl ToString) {
        match path.ends_with(".zip") {
            true => self.problem(path, Harm::Unread, why),
            false => self.problem(path, Harm::None, why),
        }
    }

    pub fn problem(&mut self, path: &str, mut harm: Harm, message: impl ToString) {
        let (file, mut message) = (path.to_owned(), message.to_string());
        self.problem_count += 1;
        let (count, problems) = (self.problem_count, &mut self.contents.problems);
        // The last one stays, since it may say why the reading stopped.
        if let Err(exceeded) = limits::ARCHIVE_PROBLEMS.check(count) {
            if let Some((_, Harm::Unusable | Harm::Unread)) = problems.pop() {
                harm = Harm::Unread;
            }
            message += &format!(" (This is the last of {count} problems, which is {exceeded}.)");
        }
        problems.push((Problem { file, message }, harm));
    }

    fn unrecognised(&self, what: &str) -> String {
        let readable = self.readers.descriptions.join("; ");
        format!("this is {what}. whymiss reads: {readable}.")
    }
}

fn foreign_format(head: &[u8]) -> &'static str {
    let is = |magic: &[u8]| head.starts_with(magic);
    match head {
        _ if is(b"\x89PNG") => "a PNG image, and a picture of a log cannot be read",
        _ if is(b"\xff\xd8\xff") => "a JPEG image, and a picture of a log cannot be read",
        _ if is(b"%PDF") => "a PDF document",
        _ if is(b"\x7fELF") => "a program or a library",
        _ if is(b"\xfd7zXZ") => "an xz archive, which must be unpacked first",
        _ if is(b"BZh") => "a bzip2 archive, which must be unpacked first",
        _ if is(b"7z\xbc\xaf") => "a 7-Zip archive, which must be unpacked first",
        _ if is(b"Rar!") => "a RAR archive, which must be unpacked first",
        _ if is(b"\x93NUMPY") => "a NumPy array",
        _ => "binary data in no known format, from byte 0",
    }
}
