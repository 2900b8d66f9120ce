//! Bibliographies and ratings tables: reading them as they come, and writing them out again.
//!
//! A format is one file, and one line in `TEXT_FORMATS`, `JSON_SHAPES` or `FILE_FORMATS`. Its reader
//! hands raw records to an `Output`, which cleans them.

pub(crate) mod arxiv;
mod bibtex;
mod biorxiv;
mod clean;
mod correction;
mod crossref;
mod csl;
mod date;
pub(crate) mod element;
mod elements;
mod endnote;
mod export;
pub(crate) mod feed;
mod fields;
mod folder;
mod input;
mod json;
mod jsonl;
mod kinds;
pub mod limits;
mod medline;
mod names;
mod openalex;
mod output;
mod pdf;
mod pubmed;
mod ratings;
mod ris;
mod scale;
mod sheet;
mod table;
mod tags;
pub(crate) mod value;
mod xlsx;
pub(crate) mod xml;
mod zotero;

use std::io::{self, BufRead, Read};
use std::path::Path;

pub use clean::{harmless, name};
pub use correction::CORRECTABLE;
pub(crate) use correction::correction;
pub use export::{ExportFormat, Writer};
pub(crate) use folder::database_in;
pub use input::open;
pub(crate) use output::Output;
pub use output::{Entry, Rejection, Sink};
pub use ratings::{RatingRow, read_pairs, read_ratings, write_ratings};
pub use scale::{NotAScale, Scale};
pub use table::{cell, write_row};

use crate::{Error, Record, Result};
use input::Peeked;

/// What can be imported, for messages and help.
pub const READABLE: &str = "BibTeX, RIS, MEDLINE, PubMed XML, EndNote XML, CSL-JSON, JSON Lines, \
    CSV, TSV and xlsx tables with a title column, feeds, replies of arXiv, Crossref, OpenAlex and \
    bioRxiv, Zotero's database and PDFs";

/// Formats that are text. The first to recognise a file reads it.
#[rustfmt::skip]
const TEXT_FORMATS: &[TextFormat] = &[
    pubmed::FORMAT,
    endnote::FORMAT,
    arxiv::OAI,
    feed::FORMAT,
    json::FORMAT,
    medline::FORMAT,
    ris::FORMAT,
    bibtex::FORMAT,
    sheet::FORMAT,
];

/// Kinds of JSON object, whether alone, in an array, one a line or in an envelope. The first to
/// recognise an object reads it.
#[rustfmt::skip]
const JSON_SHAPES: &[JsonShape] = &[
    crossref::SHAPE,
    openalex::SHAPE,
    biorxiv::SHAPE,
    arxiv::SNAPSHOT,
    csl::SHAPE,
    jsonl::SHAPE,
];

/// Binary formats.
#[rustfmt::skip]
const FILE_FORMATS: &[FileFormat] = &[
    sheet::WORKBOOK,
    pdf::FORMAT,
    zotero::FORMAT,
];

/// A format that is read from a stream of UTF-8, whatever the file's own encoding was.
pub(crate) struct TextFormat {
    /// Whether a text that starts so is in this format. Leading white space is left off.
    pub recognises: fn(head: &str) -> bool,
    /// Reads the whole text.
    pub read: fn(text: &mut (dyn BufRead + Send), out: &mut Output) -> Result<()>,
}

/// A kind of JSON object that describes one work.
pub(crate) struct JsonShape {
    /// JSON pointers to where a reply keeps its list of such objects, or its only one.
    pub envelopes: &'static [&'static str],
    /// Whether an object is of this kind.
    pub recognises: fn(&serde_json::Value) -> bool,
    /// The object's record, or what is wrong with it.
    pub record: fn(serde_json::Value) -> Result<Record, String>,
}

/// A format that is read from a file on disk. A stream is first copied to a temporary one.
pub(crate) struct FileFormat {
    /// Whether a file that starts with these bytes is in this format.
    pub recognises: fn(head: &[u8]) -> bool,
    /// Reads the whole file.
    pub read: fn(path: &Path, out: &mut Output) -> Result<()>,
}

/// Reads a file, `-` for standard input, or a whole folder, and streams its records to `sink`.
///
/// The format is told from the content, which may be gzipped.
pub fn read_path(path: &Path, sink: Sink) -> Result<()> {
    read_some(path, &mut |_| true, sink)
}

/// Whether `path` is something that its owner keeps adding to: a folder or Zotero's database.
pub(crate) fn is_kept_up(path: &Path) -> bool {
    let head = || open(path).and_then(|file| input::unpack(file).map_err(Error::at(path)));
    path.is_dir()
        || path.is_file()
            && head().is_ok_and(|(bytes, _)| (zotero::FORMAT.recognises)(bytes.head()))
}

/// Reads as [`read_path`] does, but of a folder's files only those that are `wanted`.
pub(crate) fn read_some(path: &Path, wanted: folder::Wanted, sink: Sink) -> Result<()> {
    if path.is_dir() {
        return folder::read(path, wanted, sink);
    }
    let name = if path == "-" { "standard input".into() } else { path.to_string_lossy() };
    read_input(&name, open(path)?, path.is_file().then_some(path), sink)
}

/// Reads a stream as [`read_path`] reads a file. Messages call it `name`.
pub fn read(name: &str, input: impl Read + Send, sink: Sink) -> Result<()> {
    read_input(name, input, None, sink)
}

fn read_input(name: &str, input: impl Read + Send, path: Option<&Path>, sink: Sink) -> Result<()> {
    let failed = |error| unreadable(name, error);
    let (bytes, gzipped) = input::unpack(input).map_err(failed)?;
    if let Some(format) = FILE_FORMATS.iter().find(|format| (format.recognises)(bytes.head())) {
        return match path.filter(|_| !gzipped) {
            Some(path) => (format.read)(path, &mut Output::new(name, sink)),
            None => read_copy(name, bytes, format, sink),
        };
    }
    let mut text = input::decode(bytes).map_err(failed)?;
    let head = text.head_text();
    let mut out = Output::new(name, sink);
    match TEXT_FORMATS.iter().find(|format| (format.recognises)(head.trim_start())) {
        Some(format) => (format.read)(&mut text, &mut out),
        None if head.trim().is_empty() && text.is_whole() => Ok(()),
        None => Err(out.no_bibliography()),
    }
}

fn read_copy(name: &str, bytes: Peeked<impl Read>, format: &FileFormat, sink: Sink) -> Result<()> {
    let failed = |error| unreadable(name, error);
    let mut copy = tempfile::NamedTempFile::new().map_err(failed)?;
    io::copy(&mut limits::capped(bytes, limits::UNPACKED), &mut copy).map_err(failed)?;
    let copy_name = copy.path().file_name();
    let mut forget_copy = |mut entry: Entry| {
        if let Ok(record) = &mut entry
            && Path::new(&record.file).file_name() == copy_name
        {
            record.file.clear();
        }
        sink(entry)
    };
    (format.read)(copy.path(), &mut Output::new(name, &mut forget_copy))
}

fn unreadable(file: &str, problem: impl ToString) -> Error {
    Error::Unreadable { file: file.to_owned(), problem: clean::plain(&problem.to_string()) }
}
