//! Records, the documents that group them, and their features.

use rusqlite::Row;

use super::{Store, json, number, numbers, to_json};
use crate::catalogue::Features;
use crate::ids::{DocumentId, RecordId};
use crate::math::INDEX_LIMIT;
use crate::model::Records;
use crate::record::Corrections;
use crate::{Error, Record, Result};

/// A record as the library holds it.
#[derive(Clone, Debug)]
pub struct StoredRecord {
    pub id: RecordId,
    pub document: DocumentId,
    /// Its `id` field, or the name made for it.
    pub name: String,
    pub precedence: i64,
    pub record: Record,
    /// The item of a reference manager whose changes it follows, or nothing.
    pub origin: String,
    /// The user's own values for its whole document.
    pub corrections: Corrections,
}

/// A record about to be stored.
pub struct NewRecord<'a> {
    pub name: &'a str,
    pub precedence: i64,
    pub fetched: bool,
    /// The record as JSON.
    pub body: &'a str,
    pub origin: &'a str,
    pub keys: &'a [u64],
}

impl StoredRecord {
    /// The work that one document's records describe together. Its `id` is the document's name:
    /// the first id that a user gave, or else the oldest record's name.
    pub fn merge(mut records: Vec<Self>) -> Option<Record> {
        let named = records.iter().min_by_key(|stored| (stored.record.id.is_empty(), stored.id))?;
        let (id, corrections) = (named.name.clone(), Self::all_corrections(&records));
        records.sort_by_key(|stored| (-stored.precedence, stored.id));
        let mut records = records.into_iter().map(|stored| stored.record);
        let mut merged = Record { id, ..records.next()? };
        records.for_each(|record| merged.absorb(record));
        Some(merged.corrected(&corrections))
    }

    /// One document's records, each with the document's corrections made.
    pub fn corrected(records: &[Self]) -> Vec<Record> {
        let corrections = Self::all_corrections(records);
        records.iter().map(|stored| stored.record.clone().corrected(&corrections)).collect()
    }

    /// Where documents that were corrected have been merged, the older one's values stand.
    fn all_corrections(records: &[Self]) -> Corrections {
        records.iter().rev().flat_map(|stored| stored.corrections.clone()).collect()
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (id, document, name, precedence) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        let (record, origin, corrections) = (json(row, 4)?, row.get(5)?, json(row, 6)?);
        Ok(Self { id, document, name, precedence, record, origin, corrections })
    }
}

macro_rules! select_records {
    ($rest:literal) => {
        concat!(
            "SELECT id, document, name, precedence, body, origin, corrections FROM records ",
            $rest
        )
    };
}

impl Store {
    /// The id that the next record will get.
    pub fn next_record(&self) -> Result<RecordId> {
        let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'records'";
        Ok(RecordId(self.one(sql, (), |row| row.get(0))?.unwrap_or(0) + 1))
    }

    pub fn add_record(&self, id: RecordId, document: DocumentId, new: &NewRecord) -> Result<()> {
        if id.0 >= INDEX_LIMIT {
            return Err(Error::Invalid(format!(
                "a library holds at most {INDEX_LIMIT} records: start another"
            )));
        }
        let NewRecord { name, precedence, fetched, body, origin, keys } = *new;
        let row = (id, document, name, precedence, fetched, crate::now(), body, origin);
        self.run("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}')", row)?;
        self.add_keys(id, keys)
    }

    /// A key only proposes a record, so one that no longer fits does no harm.
    pub fn add_keys(&self, id: RecordId, keys: &[u64]) -> Result<()> {
        let keys = keys.iter().map(|&key| (key as i64, id));
        self.run_each("INSERT OR IGNORE INTO lookups VALUES (?, ?)", keys)
    }

    /// Replaces a record's text by a later one from the same origin.
    pub fn rewrite_record(&self, id: RecordId, precedence: i64, body: &str) -> Result<()> {
        let sql = "UPDATE records SET precedence = ?, body = ? WHERE id = ?";
        self.run(sql, (precedence, body, id)).map(drop)
    }

    pub fn rename_record(&self, id: RecordId, name: &str) -> Result<()> {
        self.run("UPDATE records SET name = ? WHERE id = ?", (name, id)).map(drop)
    }

    pub fn put_corrections(&self, id: RecordId, corrections: &Corrections) -> Result<()> {
        let sql = "UPDATE records SET corrections = ? WHERE id = ?";
        self.run(sql, (to_json(corrections), id)).map(drop)
    }

    /// Notes that the user has imported this record themselves.
    pub fn claim_record(&self, id: RecordId) -> Result<()> {
        self.run("UPDATE records SET fetched = 0 WHERE id = ? AND fetched", [id]).map(drop)
    }

    /// Stores what a document's records say together.
    pub fn put_document(
        &self,
        id: DocumentId,
        name: &str,
        title: &str,
        features: &Features,
    ) -> Result<()> {
        let sql = "INSERT INTO documents VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET name = ?2, title = ?3";
        self.run(sql, (id, name, title))?;
        self.put_features(id, features)
    }

    pub fn put_features(&self, id: DocumentId, features: &Features) -> Result<()> {
        let [authors, terms]: [&[u8]; 2] =
            [&features.authors, &features.terms].map(|c| bytemuck::cast_slice(c));
        let row = (id, bytemuck::bytes_of(&features.facts), authors, terms);
        self.run("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)", row).map(drop)
    }

    /// The documents with a record that has this lookup key.
    pub fn documents_by_key(&self, key: u64) -> Result<Vec<DocumentId>> {
        self.documents_by_rare_key(key, u32::MAX)
    }

    /// The same, or none if more than `most` records have the key.
    pub fn documents_by_rare_key(&self, key: u64, most: u32) -> Result<Vec<DocumentId>> {
        let sql =
            "SELECT document FROM lookups JOIN records ON id = record WHERE key = ? LIMIT ? + 1";
        let documents = self.all(sql, (key as i64, most), |row| row.get(0))?;
        Ok(if documents.len() > most as usize { Vec::new() } else { documents })
    }

    pub fn document_named(&self, name: &str) -> Result<Option<DocumentId>> {
        self.one("SELECT id FROM documents WHERE name = ?", [name], |row| row.get(0))
    }

    /// The document of that name, and the record that it has the name from. An only record need
    /// not be read for that.
    pub fn record_named(&self, name: &str) -> Result<Option<(DocumentId, RecordId)>> {
        let sql = "SELECT d.id, r.id FROM documents d JOIN records r ON r.document = d.id
            WHERE d.name = ? AND CASE WHEN EXISTS
                (SELECT 1 FROM records WHERE document = d.id AND id != r.id)
                THEN r.name = d.name ELSE true END ORDER BY r.id";
        self.one(sql, [name], |row| row.try_into())
    }

    /// Visits each document's folded title.
    pub fn each_title(&self, mut visit: impl FnMut(DocumentId, &str)) -> Result<()> {
        self.each("SELECT id, title FROM documents", (), |row| {
            visit(row.get(0)?, row.get_ref(1)?.as_str()?);
            Ok(())
        })
    }

    /// Every document's id and name.
    pub fn document_names(&self) -> Result<Vec<(DocumentId, String)>> {
        self.all("SELECT id, name FROM documents ORDER BY id", (), |row| row.try_into())
    }

    /// Up to `top` documents after the first `skip`, the latest first.
    pub fn latest_documents(&self, skip: usize, top: usize) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents ORDER BY id DESC LIMIT ? OFFSET ?";
        self.all(sql, [top, skip].map(|n| i64::try_from(n).unwrap_or(i64::MAX)), |row| row.get(0))
    }

    pub fn document_count(&self) -> Result<usize> {
        let count = self.one("SELECT count(*) FROM documents", (), |row| row.get::<_, u32>(0))?;
        Ok(count.unwrap_or(0) as usize)
    }

    /// A document's records, oldest first.
    pub fn records(&self, document: DocumentId) -> Result<Vec<StoredRecord>> {
        self.all(
            select_records!("WHERE document = ? ORDER BY id"),
            [document],
            StoredRecord::from_row,
        )
    }

    pub fn document(&self, document: DocumentId) -> Result<Option<Record>> {
        Ok(StoredRecord::merge(self.records(document)?))
    }

    /// Visits every document, in the order of their ids.
    pub fn each_document(
        &self,
        mut visit: impl FnMut(DocumentId, Record) -> Result<()>,
    ) -> Result<()> {
        let mut group: Vec<StoredRecord> = Vec::new();
        let mut finish = |group: Vec<StoredRecord>| {
            let document = group.first().map(|first| first.document);
            document
                .zip(StoredRecord::merge(group))
                .map_or(Ok(()), |(id, record)| visit(id, record))
        };
        self.each(select_records!("ORDER BY document, id"), (), |row| {
            let stored = StoredRecord::from_row(row)?;
            if group.first().is_some_and(|first| first.document != stored.document) {
                finish(std::mem::take(&mut group))?;
            }
            group.push(stored);
            Ok(())
        })?;
        finish(group)
    }

    /// A document's features; the default for one that was removed.
    pub fn features(&self, document: DocumentId) -> Result<Features> {
        let sql = "SELECT facts, authors, terms FROM features WHERE document = ?";
        Ok(self.one(sql, [document], features)?.unwrap_or_default())
    }

    pub fn all_features(&self) -> Result<Vec<(DocumentId, Features)>> {
        let sql = "SELECT facts, authors, terms, document FROM features ORDER BY document";
        self.all(sql, (), |row| Ok((row.get(3)?, features(row)?)))
    }
}

impl Records for Store {
    fn by_name(&self) -> Result<Vec<DocumentId>> {
        self.all("SELECT id FROM documents ORDER BY name", (), |row| row.get(0))
    }

    fn each_record(&self, visit: &mut dyn FnMut(DocumentId, Record)) -> Result<()> {
        self.each_document(|id, record| {
            visit(id, record);
            Ok(())
        })
    }

    fn all_features(&self) -> Result<Vec<(DocumentId, Features)>> {
        Store::all_features(self)
    }
}

fn features(row: &Row) -> rusqlite::Result<Features> {
    Ok(Features { facts: number(row, 0)?, authors: numbers(row, 1)?, terms: numbers(row, 2)? })
}
