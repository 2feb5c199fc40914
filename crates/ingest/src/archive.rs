//! Zip and tar files. Their members are read as if the archive were a folder.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek};

use whymiss_limits as limits;
use whymiss_model::words;
use zip::ZipArchive;
use zip::read::{ZipFile, read_zipfile_from_stream};

use crate::contents::Harm;
use crate::input::{Input, read_with};
use crate::meter::{Count, Meter, is_refusal};
use crate::read::Ingest;

/// How often a path may be in memory, once a lookup and a report have it.
const MAX_COPIES_OF_A_PATH: usize = 6;

impl Ingest<'_> {
    /// `count` is told of the bytes as they are used.
    pub fn zip(&mut self, path: &str, bytes: &[u8], count: Count) -> io::Result<()> {
        // The whole directory is loaded before any member can be counted.
        let listed = memchr::memmem::find_iter(bytes, b"PK\x01\x02").count();
        let fits = limits::ARCHIVE_MEMBERS.check(listed);
        fits.map_err(io::Error::other)?;
        let packed = || self.meter.watch(Cursor::new(bytes), count);
        let Ok(mut archive) = ZipArchive::new(packed()) else {
            return self.zip_without_directory(path, packed());
        };
        if archive.is_empty() {
            self.problem(path, Harm::None, "the zip has no members");
        }
        let mut unclaimed = bytes.len() as u64;
        for number in 1..=archive.len() {
            self.meter.count_member()?;
            match archive.by_index(number - 1) {
                Ok(member) if member.compressed_size() > unclaimed => {
                    return Err(io::Error::other(format!(
                        "the zip is damaged: member {number} overlaps another, or the end"
                    )));
                }
                Ok(member) => {
                    unclaimed -= member.compressed_size();
                    self.zip_member(path, member);
                }
                Err(error) => self.problem(path, Harm::Unread, format!("member {number}: {error}")),
            }
        }
        Ok(())
    }

    /// The directory comes last, so a cut download or a killed job leaves a zip without one.
    fn zip_without_directory(&mut self, path: &str, mut zip: impl Read + Seek) -> io::Result<()> {
        let end = loop {
            self.meter.count_member()?;
            let position = zip.stream_position()?;
            let Ok(Some(member)) = read_zipfile_from_stream(&mut zip) else {
                break position;
            };
            self.zip_member(path, member);
        };
        Err(io::Error::other(format!(
            "the zip is cut short or damaged at byte {end}; the members before that were read"
        )))
    }

    fn zip_member<R: Read>(&mut self, path: &str, member: ZipFile<R>) {
        if member.is_file() {
            let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
            let size = Some(member.size());
            let unpacked = self.meter.watch(member, Meter::count_streamed);
            self.member(path, &name, Input::from_reader(unpacked, size));
        }
    }

    pub fn tar(&mut self, path: &str, mut reader: impl Read) -> io::Result<()> {
        let cut = |error| match is_refusal(&error) {
            true => error,
            false => io::Error::other(format!("the tar is cut short or damaged: {error}")),
        };
        // `tar` reads a long name or a pax header whole, whatever size it claims.
        let (mut position, end) = (0, Cell::new(limits::MEMBER_HEADER.most));
        let mut archive = tar::Archive::new(read_with(|buffer| {
            if position > end.get() {
                return Err(io::Error::other(limits::Exceeded(&limits::MEMBER_HEADER)));
            }
            reader.read(buffer).inspect(|&it| position += it as u64)
        }));
        for member in archive.entries().map_err(cut)? {
            self.meter.count_member()?;
            let member = member.map_err(cut)?;
            let stored = match member.header().entry_type() {
                tar::EntryType::GNUSparse => member.header().entry_size().map_err(cut)?,
                _ => member.size(),
            };
            let next_header = member.raw_file_position().saturating_add(stored);
            end.set(next_header.saturating_add(limits::MEMBER_HEADER.most));
            if member.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                let size = Some(member.size());
                self.member(path, &name, Input::from_reader(member, size));
            }
        }
        Ok(())
    }

    fn member(&mut self, archive: &str, name: &str, input: Input) {
        let name = name.trim_start_matches("./").trim_start_matches('/');
        let path = format!("{archive}/{name}");
        let depth = memchr::memchr_iter(b'/', name.as_bytes()).count();
        let fits = limits::MEMBER_PATH.check(name.len());
        if let Err(error) = self.meter.hold(MAX_COPIES_OF_A_PATH * path.len()) {
            self.problem(archive, Harm::Unread, error);
        } else if let Err(exceeded) = fits.and(limits::MEMBER_DEPTH.check(depth)) {
            let message = format!("the path {} is {exceeded}", words::shorten(name, 80));
            self.problem(archive, Harm::Unread, message);
        } else if !is_clutter(name) {
            self.file(&path, input);
        }
    }
}

/// Whether a path is one that macOS adds to folders and archives unasked.
pub fn is_clutter(name: &str) -> bool {
    name.split('/')
        .any(|part| matches!(part, "__MACOSX" | ".DS_Store") || part.starts_with("._"))
}
