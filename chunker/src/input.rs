//! A file being read: buffered, cheap to seek in, and metered.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use crate::Cause;
use crate::error::refuse;
use crate::progress::Meter;

const BUFFER_BYTES: usize = 256 << 10;

/// `BufReader` drops its buffer on each seek and asks the system for its position. The JPEG decoder
/// does both all the time, and runs ten times slower behind one.
pub(crate) struct Input {
    file: File,
    length: u64,
    meter: Meter,
    buffer: Vec<u8>,
    /// Where in the file `buffer` starts.
    start: u64,
    cursor: usize,
    /// Read as if it followed the file's end.
    tail: &'static [u8],
}

impl Input {
    pub(crate) fn open(path: &Path, meter: Meter) -> Result<Self, Cause> {
        let kind = path.metadata()?.file_type();
        if !kind.is_file() {
            let what = if kind.is_dir() {
                "a folder, not a file; `chunk --by file` takes a folder of tiles"
            } else {
                "a pipe or device, not a file"
            };
            refuse!("it is {what}");
        }
        Ok(Self::new(File::open(path)?, meter)?)
    }

    pub(crate) fn new(file: File, meter: Meter) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self {
            file,
            length,
            meter,
            buffer: Vec::with_capacity(BUFFER_BYTES),
            start: 0,
            cursor: 0,
            tail: &[],
        })
    }

    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    /// Starts again from the top, with `tail` after the end.
    pub(crate) fn with_tail(self, tail: &'static [u8]) -> Self {
        Self { buffer: Vec::with_capacity(BUFFER_BYTES), start: 0, cursor: 0, tail, ..self }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.start += self.cursor as u64;
        self.cursor = 0;
        self.buffer.clear();
        self.meter.reach(self.start, self.length).map_err(io::Error::other)?;
        self.file.seek(SeekFrom::Start(self.start))?;
        (&self.file).take(BUFFER_BYTES as u64).read_to_end(&mut self.buffer)?;
        if let Some(past_end) = (self.start + self.buffer.len() as u64).checked_sub(self.length) {
            self.buffer.extend(self.tail.iter().skip(past_end as usize));
        }
        Ok(())
    }
}

impl BufRead for Input {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.cursor >= self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer[self.cursor..])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.cursor += bytes;
    }
}

impl Read for Input {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(out)?;
        self.consume(bytes);
        Ok(bytes)
    }
}

impl Seek for Input {
    #[inline]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => (self.start + self.cursor as u64).checked_add_signed(by),
            SeekFrom::End(by) => self.length.checked_add_signed(by),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        match position.checked_sub(self.start).filter(|&cursor| cursor <= self.buffer.len() as u64) {
            Some(cursor) => self.cursor = cursor as usize,
            None => {
                self.buffer.clear();
                (self.start, self.cursor) = (position, 0);
            }
        }
        Ok(position)
    }
}
