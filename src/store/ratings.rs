//! Readers, their ratings, and the log of changes to them.

use rayon::prelude::*;
use rusqlite::Row;

use super::{Store, to_json, undecodable};
use crate::ids::{DocumentId, ReaderId, RecordId};
use crate::model::{Rated, RatingTable};
use crate::{Criterion, Rating, Result, Score, Scores};

/// From this many changes on, all cores read the ratings.
const MANY: i64 = 20_000;

/// One row of `ratings` as it was and as it will be.
#[derive(Clone, Copy, Debug)]
pub struct RatingEdit {
    pub document: DocumentId,
    pub record: RecordId,
    pub before: Option<Rating>,
    pub after: Option<Rating>,
}

macro_rules! select_ratings {
    ($rest:literal) => {
        concat!(
            "SELECT overall, topic, novelty, recency, author, time, owned, saved, dismissed, \
             document, record, reader, retired FROM ratings ",
            $rest
        )
    };
}

impl Store {
    pub fn reader(&self, name: &str) -> Result<Option<ReaderId>> {
        self.one("SELECT id FROM readers WHERE name = ?", [name], |row| row.get(0))
    }

    pub fn reader_name(&self, reader: ReaderId) -> Result<String> {
        let name = self.one("SELECT name FROM readers WHERE id = ?", [reader], |row| row.get(0))?;
        Ok(name.unwrap_or_default())
    }

    pub fn add_reader(&self, name: &str) -> Result<ReaderId> {
        Ok(ReaderId(self.insert("INSERT INTO readers (name) VALUES (?)", [name])? as u32))
    }

    /// The readers who have rated or marked anything, by name.
    pub fn active_readers(&self) -> Result<Vec<(ReaderId, String)>> {
        let sql = "SELECT id, name FROM readers WHERE EXISTS (SELECT 1 FROM ratings WHERE reader = id) ORDER BY name";
        self.all(sql, (), |row| row.try_into())
    }

    pub fn rating_count(&self) -> Result<usize> {
        let sql = "SELECT count(*) FROM (SELECT DISTINCT reader, document FROM ratings)";
        Ok(self.one(sql, (), |row| row.get::<_, u32>(0))?.unwrap_or(0) as usize)
    }

    pub fn has_ratings(&self, reader: ReaderId) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM ratings WHERE reader = ?", [reader], |_| Ok(()))?.is_some())
    }

    pub fn readers_changed_after(&self, revision: i64) -> Result<Vec<ReaderId>> {
        self.all("SELECT id FROM readers WHERE revision > ?", [revision], |row| row.get(0))
    }

    /// The readers who have rated any of `documents`, which are sorted.
    pub fn raters(&self, documents: &[DocumentId]) -> Result<Vec<ReaderId>> {
        let mut raters = Vec::new();
        if let [document] = documents {
            let sql = "SELECT id FROM readers CROSS JOIN ratings ON reader = id AND document = ?";
            raters = self.all(sql, [document], |row| row.get(0))?;
        } else if let Some(first) = documents.first() {
            let sql = "SELECT id, document FROM readers CROSS JOIN ratings ON reader = id AND document >= ?";
            self.each(sql, [first], |row| {
                let (reader, document): (ReaderId, DocumentId) = row.try_into()?;
                raters.extend(documents.binary_search(&document).is_ok().then_some(reader));
                Ok(())
            })?;
        }
        raters.dedup();
        Ok(raters)
    }

    /// What a reader has said about a document, under any of its records.
    pub fn rating(&self, reader: ReaderId, document: DocumentId) -> Result<Option<Rating>> {
        Ok(self.ratings_of(reader, document)?.into_iter().map(|row| row.1).reduce(Rating::joined))
    }

    /// A reader's ratings of each record of one document, in the order of the records.
    pub fn ratings_of(
        &self,
        reader: ReaderId,
        document: DocumentId,
    ) -> Result<Vec<(RecordId, Rating)>> {
        let sql = select_ratings!("WHERE reader = ? AND document = ? ORDER BY record");
        self.all(sql, (reader, document), |row| Ok((row.get(10)?, rating(row)?)))
    }

    /// A reader's ratings, in the order of the documents' ids.
    pub fn shelf(&self, reader: ReaderId) -> Result<Vec<Rated>> {
        let mut shelf = Vec::new();
        self.each(
            select_ratings!("WHERE reader = ? ORDER BY document, record"),
            [reader],
            |row| shelve(&mut shelf, row),
        )?;
        Ok(shelf)
    }

    pub fn rating_table(&self) -> Result<RatingTable> {
        let mut table = RatingTable::default();
        for (id, name) in self.all("SELECT id, name FROM readers ORDER BY id", (), |row| {
            <(u32, String)>::try_from(row)
        })? {
            table.names.resize(id as usize, String::new());
            table.names.push(name);
        }
        table.shelves.resize(table.names.len(), Vec::new());
        let state = self.state()?;
        if state.ratings_revision < MANY {
            return self.fill_shelves(0, &mut table.shelves).map(|()| table);
        }
        // Each core reads a part on a connection of its own, unless that sees other ratings.
        let share = table.shelves.len().div_ceil(rayon::current_num_threads()).max(1);
        table.shelves.par_chunks_mut(share).enumerate().try_for_each(|(part, shelves)| {
            let twin = Self::open(&self.path)?;
            twin.read(|| {
                let store = if twin.state()? == state { &twin } else { self };
                store.fill_shelves(part * share, shelves)
            })
        })?;
        Ok(table)
    }

    /// Reads the shelves of the readers from the id `first` on.
    fn fill_shelves(&self, first: usize, shelves: &mut [Vec<Rated>]) -> Result<()> {
        let sql =
            select_ratings!("WHERE reader >= ? AND reader < ? ORDER BY reader, document, record");
        self.each(sql, [first, first + shelves.len()].map(|id| id as i64), |row| {
            let shelf = shelves.get_mut((row.get::<_, u32>(11)? as usize).wrapping_sub(first));
            shelf.map_or(Ok(()), |shelf| shelve(shelf, row))
        })
    }

    /// Applies one reader's edits, and logs them as one change.
    pub fn edit_ratings(&self, reader: ReaderId, edits: &[RatingEdit]) -> Result<()> {
        let removed = edits.iter().filter(|edit| edit.after.is_none());
        let sql = "DELETE FROM ratings WHERE reader = ? AND document = ? AND record = ?";
        self.run_each(sql, removed.map(|edit| (reader, edit.document, edit.record)))?;
        let rows = edits.iter().filter_map(|edit| {
            let Rating { scores, time, owned, saved, dismissed, retired } = edit.after?;
            let [a, b, c, d, e] =
                Criterion::ALL.map(|criterion| scores.get(criterion).map(Score::get));
            Some((
                reader,
                edit.document,
                edit.record,
                a,
                b,
                c,
                d,
                e,
                time,
                owned,
                saved,
                dismissed,
                retired,
            ))
        });
        self.run_each(
            "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )?;
        self.advance(reader, edits.len())?;
        let before: Vec<_> = edits.iter().map(|edit| (edit.record, edit.before)).collect();
        let sql = "INSERT INTO rating_changes SELECT ?, ratings_revision, ?, ? FROM state";
        self.run(sql, (reader, crate::now(), to_json(&before))).map(drop)
    }

    /// Notes that `count` of the reader's ratings have changed.
    pub fn advance(&self, reader: ReaderId, count: usize) -> Result<()> {
        self.run("UPDATE state SET ratings_revision = ratings_revision + ?", [count as i64])?;
        let sql = "UPDATE readers SET revision = (SELECT ratings_revision FROM state) WHERE id = ?";
        self.run(sql, [reader]).map(drop)
    }
}

fn shelve(shelf: &mut Vec<Rated>, row: &Row) -> Result<()> {
    let next = Rated { document: row.get(9)?, rating: rating(row)? };
    match shelf.last_mut().filter(|last| last.document == next.document) {
        Some(last) => last.rating = last.rating.joined(next.rating),
        None => shelf.push(next),
    }
    Ok(())
}

fn rating(row: &Row) -> rusqlite::Result<Rating> {
    let mut scores = Scores::default();
    for (column, criterion) in Criterion::ALL.into_iter().enumerate() {
        if let Some(score) = row.get_ref(column)?.as_f64_or_null()? {
            scores = scores.with(criterion, score.try_into().map_err(undecodable)?);
        }
    }
    Ok(Rating {
        scores,
        time: row.get(5)?,
        owned: row.get(6)?,
        saved: row.get(7)?,
        dismissed: row.get(8)?,
        retired: row.get(12)?,
    })
}
