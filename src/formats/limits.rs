//! The sizes past which input is refused. All are far above real use.

use std::io::{self, Read};

const MIB: usize = 1 << 20;

/// Bytes in one field of a record.
pub const FIELD: usize = MIB;
/// Bytes in one record.
pub const RECORD: usize = 16 * MIB;
/// Authors, keywords, categories and values of attributes in one record.
pub const ITEMS: usize = 50_000;
/// Bytes in one line, or in one JSON object, which may be a reply that wraps its records.
pub const LINE: usize = 64 * MIB;
/// Lists and objects in one JSON object. It may have ten times as many values.
pub const CONTAINERS: usize = 500_000;
/// Columns in a table, as in Excel.
pub const COLUMNS: usize = 16_384;
/// Bytes in a text that many records repeat: a BibTeX `@string`, or their book's or feed's name.
pub const SHARED: usize = 4096;
/// Levels of nesting in a record.
pub const NESTING: usize = 128;
/// Bytes in an unpacked workbook, or in a binary file that arrives as a stream.
pub const UNPACKED: usize = 512 * MIB;
/// How many times its own size a gzip stream may unpack to, beyond the first [`LINE`] bytes.
pub const EXPANSION: u64 = 200;
/// How many more bad records than good ones a file may have.
pub const BAD_RECORDS: i64 = 100_000;

/// Says that `what` is past `limit`.
pub(crate) fn exceeded(what: &str, limit: usize) -> io::Error {
    io::Error::other(format!("{what} is larger than the limit of {} MiB", limit / MIB))
}

/// How far a file's bad records outnumber its good ones. Each is reported, which takes memory.
#[derive(Default)]
pub(crate) struct Tally(i64);

impl Tally {
    pub fn count(&mut self, good: bool) -> Result<(), String> {
        self.0 += if good { -1 } else { 1 };
        if self.0 > BAD_RECORDS {
            return Err(format!("stopped at {BAD_RECORDS} more bad records than good ones"));
        }
        Ok(())
    }
}

/// `input`, which fails once it has given more than `limit` bytes.
pub(crate) fn capped(input: impl Read, limit: usize) -> impl Read {
    Capped { input: input.take(limit as u64 + 1), limit }
}

struct Capped<R> {
    input: io::Take<R>,
    limit: usize,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        if self.input.limit() == 0 { Err(exceeded("the content", self.limit)) } else { Ok(count) }
    }
}
