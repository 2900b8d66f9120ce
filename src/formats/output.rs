//! Where readers put what they find.

use std::fmt;

use serde::Serialize;

use super::tags::Tags;
use super::{clean, limits};
use crate::{Error, Record, Result};

/// A record or row that could not be read. The others of its file still are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Rejection {
    /// The file, as the user named it.
    pub file: String,
    /// The line on which the record starts.
    pub line: Option<u64>,
    /// The record's citation key or id, if it has one.
    pub key: String,
    /// The cause and the remedy.
    pub problem: String,
}

impl Rejection {
    /// A rejection whose texts are short and safe to print.
    pub fn new(file: &str, line: Option<u64>, key: &str, problem: impl fmt::Display) -> Self {
        let short = |text: &str, length| clean::plain(&text[..text.floor_char_boundary(length)]);
        let problem = short(&problem.to_string(), 500);
        Self { file: clean::plain(file), line, key: short(key, 100), problem }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.file)?;
        if let Some(line) = self.line {
            write!(f, "{line}:")?;
        }
        if !self.key.is_empty() {
            write!(f, " ({})", self.key)?;
        }
        write!(f, " {}", self.problem)
    }
}

/// A cleaned record, or why there is none.
pub type Entry = Result<Record, Rejection>;

/// Takes each entry as it is read. Its error stops the reading.
pub type Sink<'a> = &'a mut (dyn FnMut(Entry) -> Result<()> + Send);

/// The one way from a reader to the sink, so that no record leaves uncleaned.
pub(crate) struct Output<'a> {
    /// The file, as the user named it.
    pub name: &'a str,
    sink: Sink<'a>,
    tally: limits::Tally,
}

impl<'a> Output<'a> {
    pub fn new(name: &'a str, sink: Sink<'a>) -> Self {
        Self { name, sink, tally: limits::Tally::default() }
    }

    fn pass(&mut self, entry: Entry) -> Result<()> {
        self.tally.count(entry.is_ok()).map_err(|problem| self.unreadable(problem))?;
        (self.sink)(entry)
    }

    /// Cleans the record that starts on `line` and passes it on, or rejects it.
    pub fn record(&mut self, line: Option<u64>, mut record: Record) -> Result<()> {
        match clean::record(&mut record) {
            Ok(()) => self.pass(Ok(record)),
            Err(problem) => {
                let names = [&record.key, &record.id, &record.doi, &record.pmid];
                let key = names.into_iter().find(|name| !name.is_empty());
                self.reject(line, key.map_or("", |key| key), problem)
            }
        }
    }

    /// Passes on the record that `tags` hold, if any, and clears them for the next.
    pub(super) fn tagged(&mut self, tags: &mut Tags, record: fn(&Tags) -> Record) -> Result<()> {
        if tags.is_too_large() {
            self.reject(Some(tags.line), "", limits::exceeded("the record", limits::RECORD))?;
        } else if !tags.is_empty() {
            self.record(Some(tags.line), record(tags))?;
        }
        tags.clear();
        Ok(())
    }

    /// Reports one bad record.
    pub fn reject(&mut self, line: Option<u64>, key: &str, why: impl fmt::Display) -> Result<()> {
        self.pass(Err(Rejection::new(self.name, line, key, why)))
    }

    /// The error for a file that cannot be read any further.
    pub fn unreadable(&self, problem: impl fmt::Display) -> Error {
        super::unreadable(self.name, problem)
    }

    /// The error for a file that holds something else. In a folder, such a file is passed over.
    pub fn no_bibliography(&self) -> Error {
        Error::NoBibliography { file: self.name.to_owned() }
    }
}
