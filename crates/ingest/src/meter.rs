//! Counts what one file costs, so that a small archive can take neither the memory nor hours.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use derive_more::AddAssign;
use whymiss_limits::{self as limits, Exceeded, Limit};

use crate::compression::Compression;
use crate::input::Input;

/// What files have used up of the limits that a whole run shares.
#[derive(Clone, Copy, Default, AddAssign)]
pub struct Usage {
    pub held: u64,
    pub ratio_floor: u64,
}

#[derive(Default)]
pub struct Meter {
    earlier: Usage,
    /// Read from the file itself.
    packed: Cell<u64>,
    /// From archives and compression, and from inside the formats that are compressed.
    unpacked: Cell<u64>,
    /// From archives and compression only.
    streamed: Cell<u64>,
    repeated: Cell<u64>,
    held: Cell<u64>,
    /// The file itself, if it is in memory while its members are read.
    archive_size: Cell<u64>,
    members: Cell<u64>,
    /// The limit that ended the reading.
    exceeded: Cell<Option<Exceeded>>,
}

impl Meter {
    pub fn after(earlier: Usage) -> Self {
        Self {
            earlier,
            ..Self::default()
        }
    }

    pub fn usage(&self) -> Usage {
        let by_unpacking = self.unpacked.get() / limits::COMPRESSION_RATIO.most;
        let by_repeating = self.repeated.get() / limits::REPETITION.most;
        let needed = by_unpacking.max(by_repeating);
        let is_over = needed > self.packed.get();
        Usage {
            held: self.held.get(),
            ratio_floor: if is_over { needed } else { 0 },
        }
    }

    /// The contents of a file whose format is compressed. Nothing is counted as held.
    pub fn unpack(&self, compression: Compression, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let stream = self.watch(compression.decoder(bytes), Self::count_unpacked);
        let unpacked = Input::from_reader(stream, None).into_bytes(self.room_in_memory())?;
        self.fits(unpacked.len() as u64).map_err(io::Error::other)?;
        Ok(unpacked)
    }

    /// Passes the length of every read to `count`.
    pub fn watch<R>(&self, reader: R, count: Count) -> Watched<'_, R> {
        Watched {
            reader,
            meter: self,
            count,
        }
    }

    pub fn count_packed(&self, bytes: usize) -> io::Result<()> {
        increase(&self.packed, bytes);
        Ok(())
    }

    pub fn count_streamed(&self, bytes: usize) -> io::Result<()> {
        self.require(&limits::UNPACKED_TEXT_SIZE, increase(&self.streamed, bytes))?;
        self.count_unpacked(bytes)
    }

    pub fn count_unpacked(&self, bytes: usize) -> io::Result<()> {
        self.require_ratio(&limits::COMPRESSION_RATIO, increase(&self.unpacked, bytes))
    }

    /// Work that left nothing to keep, as the bytes of text that take as long to parse.
    pub fn count_repeated(&self, bytes: usize) -> io::Result<()> {
        if self.streamed.get() == 0 {
            return Ok(());
        }
        self.require_ratio(&limits::REPETITION, increase(&self.repeated, bytes))
    }

    /// Once a limit has been passed, the members that follow would only fail alike.
    pub fn count_member(&self) -> io::Result<()> {
        if let Some(exceeded) = self.exceeded.get() {
            let message = format!("the later members were not read, since it is {exceeded}");
            return Err(io::Error::other(message));
        }
        self.require(&limits::ARCHIVE_MEMBERS, increase(&self.members, 1))
    }

    pub fn hold(&self, bytes: usize) -> io::Result<()> {
        self.fits(bytes as u64).map_err(|it| self.refuse(it))?;
        increase(&self.held, bytes);
        Ok(())
    }

    pub fn release(&self, bytes: usize) {
        self.held.set(self.held.get().saturating_sub(bytes as u64));
    }

    /// The file itself is in memory, but is no part of what it unpacks to.
    pub fn set_aside(&self, archive_size: usize) {
        self.release(archive_size);
        self.archive_size.set(archive_size as u64);
    }

    pub fn fits(&self, bytes: u64) -> Result<(), Exceeded> {
        let check = |(limit, used): (&'static Limit, u64)| limit.check(used.saturating_add(bytes));
        self.memory().into_iter().try_for_each(check)
    }

    pub fn room_in_memory(&self) -> u64 {
        let room = |(limit, used): (&Limit, u64)| limit.most.saturating_sub(used);
        let [for_file, for_run] = self.memory().map(room);
        for_file.min(for_run)
    }

    fn memory(&self) -> [(&'static Limit, u64); 2] {
        let held = self.held.get();
        let loaded = self.earlier.held + self.archive_size.get() + held;
        [
            (&limits::UNPACKED_SIZE, held),
            (&limits::LOADED_SIZE, loaded),
        ]
    }

    fn require_ratio(&self, limit: &'static Limit, total: u64) -> io::Result<()> {
        let floor = limits::RATIO_FLOOR.most;
        let floor = floor.saturating_sub(self.earlier.ratio_floor);
        self.require(limit, total.div_ceil(self.packed.get().max(floor).max(1)))
    }

    fn require(&self, limit: &'static Limit, amount: u64) -> io::Result<()> {
        limit.check(amount).map_err(|it| self.refuse(it))
    }

    fn refuse(&self, exceeded: Exceeded) -> io::Error {
        self.exceeded.set(Some(exceeded));
        io::Error::other(exceeded)
    }
}

fn increase(total: &Cell<u64>, amount: usize) -> u64 {
    total.set(total.get() + amount as u64);
    total.get()
}

/// Whether an error is one of our limits, rather than damage to the input.
pub fn is_refusal(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Exceeded>())
}

pub type Count = fn(&Meter, usize) -> io::Result<()>;

pub struct Watched<'a, R> {
    reader: R,
    meter: &'a Meter,
    count: Count,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A decoder takes a refusal from the layer around it for damage.
        let as_refusal = |error| self.meter.exceeded.get().map_or(error, io::Error::other);
        let length = self.reader.read(buffer).map_err(as_refusal)?;
        (self.count)(self.meter, length)?;
        Ok(length)
    }
}

impl<R: Seek> Seek for Watched<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
