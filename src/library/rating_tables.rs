//! Importing and exporting ratings.

use std::io::Read;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Library;
use super::find::Finder;
use super::relay::{Handover, relay};
use crate::formats::{self, RatingRow, Rejection, Scale};
use crate::store::Store;
use crate::update::ratings::{self, Target};
use crate::{Error, Rating, Result};

/// Ratings are committed this many at a time.
const BATCH: usize = 200_000;

/// What an import of ratings did. `read` = `stored` + `rejected`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RatingsReport {
    /// How many rows the table held.
    pub read: usize,
    /// How many are in the library now.
    pub stored: usize,
    /// How many could not be used.
    pub rejected: usize,
    /// The readers who had no rating before.
    pub new_readers: Vec<String>,
    /// Why each rejected row was.
    pub problems: Vec<String>,
}

/// One reader's ratings.
#[derive(Clone, Debug)]
pub struct ReaderRatings {
    /// Their name.
    pub reader: String,
    /// Each document's id with its rating, in the order of the ids.
    pub ratings: Vec<(String, Rating)>,
}

/// By reader: the rows that are waiting for their transaction.
type Waiting = FxHashMap<String, Vec<(Target, Rating)>>;

/// Finds the paper of each row.
struct Rows<'a> {
    store: &'a Store,
    finder: Finder<'a>,
    file: &'a str,
    /// Whose the rows are that name no reader.
    reader: &'a str,
    found: FxHashMap<(String, String), Result<Target, String>>,
    waiting: Waiting,
    report: &'a mut RatingsReport,
    send: Handover<'a, Waiting>,
}

impl Library {
    /// Adds or replaces ratings from a table, which messages call `name`. Rows that name no reader
    /// are `reader`'s. Bad rows are reported, and do not stop the others.
    pub fn import_ratings(
        &self,
        name: &str,
        table: impl Read + Send,
        reader: &str,
        scale: Option<Scale>,
    ) -> Result<RatingsReport> {
        self.import_rows(name, table, reader, scale, Ok)
    }

    /// Imports one person's table as `reader`'s, whatever it calls them. Rows of a second person
    /// are rejected, so nobody else's ratings can change.
    pub fn import_own_ratings(
        &self,
        name: &str,
        table: impl Read + Send,
        reader: &str,
    ) -> Result<RatingsReport> {
        let mut first = None;
        self.import_rows(name, table, reader, None, |mut row| match row.reader.take() {
            Some(who) if who != *first.get_or_insert_with(|| who.clone()) => {
                let problem = "this is a second reader's row: upload only your own ratings";
                Err(Rejection::new(name, Some(row.line), "", problem))
            }
            _ => Ok(row),
        })
    }

    fn import_rows(
        &self,
        name: &str,
        table: impl Read + Send,
        reader: &str,
        scale: Option<Scale>,
        mut vet: impl FnMut(RatingRow) -> Result<RatingRow, Rejection> + Send,
    ) -> Result<RatingsReport> {
        self.bulk(|upkeep| {
            let (mut report, mut new_readers) = (RatingsReport::default(), Vec::new());
            // The table is read, and its papers are found, on a connection of their own.
            let reading = |send: Handover<Waiting>| {
                self.connected(|store| {
                    let mut rows = Rows::new(store, name, reader, &mut report, send);
                    let mut sink = |row: Result<_, _>| rows.take(row.and_then(&mut vet));
                    let outcome =
                        store.read(|| formats::read_ratings(name, table, scale, &mut sink));
                    send(rows.waiting).map(|()| outcome)
                })
            };
            let outcome = relay(1, reading, |batches| {
                (0..).step_by(BATCH).zip(batches).try_for_each(|(done, batch)| {
                    self.folder.report("Importing ratings", done, None);
                    commit(upkeep.store, batch, &mut new_readers)
                })
            })?;
            report.new_readers = new_readers;
            (report.rejected, report.stored) =
                (report.problems.len(), report.read - report.problems.len());
            match outcome {
                Err(error) if report.read == 0 => return Err(error),
                outcome => report.problems.extend(outcome.err().map(|error| error.to_string())),
            }
            Ok(report)
        })
    }

    /// Every reader's ratings and marks, by the readers' names.
    pub fn export_ratings(&self) -> Result<Vec<ReaderRatings>> {
        self.stored(|store| {
            let names: FxHashMap<_, _> = store.document_names()?.into_iter().collect();
            let of_reader = |(id, reader)| {
                let shelf = store.shelf(id)?.into_iter();
                let mut ratings: Vec<_> = shelf
                    .filter_map(|r| Some((names.get(&r.document)?.clone(), r.rating)))
                    .collect();
                ratings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                Ok(ReaderRatings { reader, ratings })
            };
            store.active_readers()?.into_iter().map(of_reader).collect()
        })
    }
}

impl<'a> Rows<'a> {
    fn new(
        store: &'a Store,
        file: &'a str,
        reader: &'a str,
        report: &'a mut RatingsReport,
        send: Handover<'a, Waiting>,
    ) -> Self {
        let (found, waiting) = Default::default();
        Self { store, finder: Finder::new(store), file, reader, found, waiting, report, send }
    }

    fn take(&mut self, row: Result<RatingRow, Rejection>) -> Result<()> {
        self.report.read += 1;
        if let Err(rejection) = row.map_or_else(|bad| Ok(Err(bad)), |row| self.queue(row))? {
            self.report.problems.push(rejection.to_string());
        }
        if self.report.read.is_multiple_of(BATCH) {
            self.store.move_on()?;
            (self.send)(std::mem::take(&mut self.waiting))?;
        }
        Ok(())
    }

    fn queue(&mut self, row: RatingRow) -> Result<Result<(), Rejection>> {
        let reject =
            |problem: &str| Ok(Err(Rejection::new(self.file, Some(row.line), "", problem)));
        let names = (row.document, row.title);
        let target = match self.found.get(&names) {
            Some(found) => found,
            None => {
                let found = match self.finder.find_row(&names.0, &names.1) {
                    Err(error @ Error::Database { .. }) => return Err(error),
                    found => found.map_err(|error| error.to_string().replace("\n  ", " | ")),
                };
                self.found.entry(names).or_insert(found)
            }
        };
        let entry = match target {
            Ok(target) => (*target, row.rating),
            Err(problem) => return reject(problem),
        };
        let reader = row.reader.as_deref().unwrap_or(self.reader);
        if let Some(waiting) = self.waiting.get_mut(reader) {
            waiting.push(entry);
        } else if let Err(error) = ratings::vet_name(reader) {
            return reject(&error.to_string());
        } else {
            self.waiting.insert(reader.into(), vec![entry]);
        }
        Ok(Ok(()))
    }
}

fn commit(store: &Store, waiting: Waiting, new_readers: &mut Vec<String>) -> Result<()> {
    let mut waiting: Vec<_> = waiting.into_iter().collect();
    waiting.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    store.write(|| {
        for (name, mut rows) in waiting {
            let reader = ratings::enrol(store, &name)?;
            new_readers.extend((!store.has_ratings(reader)?).then_some(name));
            rows.sort_by_key(|(target, rating)| (target.document, rating.time));
            let latest = rows.chunk_by(|a, b| a.0.document == b.0.document).filter_map(|same| {
                same.iter()
                    .copied()
                    .reduce(|earlier, later| (later.0, replace(Some(earlier.1), later.1)))
            });
            let changed =
                ratings::revise(store, reader, latest, |present, row| Some(replace(present, row)))?;
            store.postpone(changed.then_some(reader))?;
        }
        Ok(())
    })
}

/// A row's scores replace all the present ones; marks add up. A row that repeats what is there
/// leaves its time alone.
fn replace(present: Option<Rating>, row: Rating) -> Rating {
    let Some(present) = present else { return row };
    let scores = if row.scores.is_empty() { present.scores } else { row.scores };
    let replaced = Rating { scores, ..row.or(present) };
    if (Rating { time: present.time, ..replaced }) == present { present } else { replaced }
}
