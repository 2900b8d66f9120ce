//! What a chapter or a conference paper inherits from the book that its `crossref` names.

use rustc_hash::FxHashMap;

use crate::formats::tags::Tags;
use crate::formats::{Output, limits};
use crate::{Record, Result};

/// The books of a file, and the entries that wait for its end, since a book comes after its parts.
#[derive(Default)]
pub struct Crossrefs {
    /// By citation key in lower case.
    books: FxHashMap<String, Record>,
    waiting: Vec<(u64, String, Record)>,
}

impl Crossrefs {
    /// Passes on the record that `tags` gave, unless it has to wait.
    pub fn pass(&mut self, line: u64, record: Record, tags: &Tags, out: &mut Output) -> Result<()> {
        if record.kind == "book" {
            let venue = if record.venue.is_empty() { &record.title } else { &record.venue }.clone();
            let (date, volume) = (record.date.clone(), record.volume.clone());
            if venue.len() + date.len() + volume.len() <= limits::SHARED {
                let heritage = Record { venue, date, volume, ..Record::default() };
                self.books.insert(record.key.to_lowercase(), heritage);
            }
        }
        match tags.first(&["crossref"]) {
            "" => return out.record(Some(line), record),
            book => self.waiting.push((line, book.to_lowercase(), record)),
        }
        Ok(())
    }

    /// Passes on those that waited, with their gaps filled.
    pub fn finish(self, out: &mut Output) -> Result<()> {
        self.waiting.into_iter().try_for_each(|(line, book, mut record)| {
            record.date = record.date.trim().into();
            record.absorb(self.books.get(&book).cloned().unwrap_or_default());
            out.record(Some(line), record)
        })
    }
}
