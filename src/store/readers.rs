//! Readers as people: their names, tokens and whether they share.

use super::Store;
use crate::ids::ReaderId;
use crate::{Purpose, ReaderSummary, Result};

fn label(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Access => "access",
        Purpose::Digest => "digest",
    }
}

impl Store {
    /// Every reader, by name.
    pub fn reader_summaries(&self) -> Result<Vec<ReaderSummary>> {
        let sql = "SELECT name, shares, \
            (SELECT count(DISTINCT document) FROM ratings WHERE reader = id), \
            EXISTS (SELECT 1 FROM tokens WHERE reader = id AND purpose = 'access') \
            FROM readers ORDER BY name";
        self.all(sql, (), |row| {
            let (reader, shares, ratings, token) = row.try_into()?;
            Ok(ReaderSummary { reader, ratings, token, shares })
        })
    }

    /// The reader whose token for `purpose` has this hash.
    pub fn holder(&self, hash: &[u8], purpose: Purpose) -> Result<Option<String>> {
        let sql =
            "SELECT name FROM tokens JOIN readers ON id = reader WHERE hash = ? AND purpose = ?";
        self.one(sql, (hash, label(purpose)), |row| row.get(0))
    }

    /// Replaces the reader's token for `purpose`.
    pub fn put_token(&self, reader: ReaderId, purpose: Purpose, hash: &[u8]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)";
        self.run(sql, (hash, reader, label(purpose))).map(drop)
    }

    pub fn drop_tokens(&self, reader: ReaderId) -> Result<()> {
        self.run("DELETE FROM tokens WHERE reader = ?", [reader]).map(drop)
    }

    pub fn shares(&self, name: &str) -> Result<bool> {
        Ok(self
            .one("SELECT 1 FROM readers WHERE name = ? AND shares", [name], |_| Ok(()))?
            .is_some())
    }

    pub fn set_shares(&self, reader: ReaderId, shares: bool) -> Result<()> {
        self.run("UPDATE readers SET shares = ? WHERE id = ?", (shares, reader)).map(drop)
    }

    pub fn rename_reader(&self, reader: ReaderId, name: &str) -> Result<()> {
        self.run("UPDATE readers SET name = ? WHERE id = ?", (name, reader))?;
        // What is kept in memory of the tastes and the ratings holds the names too.
        self.start_epoch()?;
        self.advance(reader, 1)
    }

    /// How many readers have ever been removed.
    pub fn departed_readers(&self) -> Result<i64> {
        let sql = "SELECT seq - (SELECT count(*) FROM readers) FROM sqlite_sequence WHERE name = 'readers'";
        Ok(self.one(sql, (), |row| row.get(0))?.unwrap_or(0))
    }

    /// Deletes the reader's ratings, with no entry in the change log.
    pub fn drop_ratings(&self, reader: ReaderId) -> Result<()> {
        self.advance(reader, self.run("DELETE FROM ratings WHERE reader = ?", [reader])?)
    }

    /// Deletes the reader and every row that is theirs.
    pub fn drop_reader(&self, reader: ReaderId) -> Result<()> {
        self.cascade("readers", &format!("id = {}", reader.0))
    }

    /// Deletes rows after those that refer to them, which the schema's references tell.
    fn cascade(&self, table: &str, condition: &str) -> Result<()> {
        let sql = "SELECT s.name, k.\"from\" FROM sqlite_schema s, pragma_foreign_key_list(s.name) k \
            WHERE s.type = 'table' AND k.\"table\" = ?";
        for (child, column) in self.all(sql, [table], |row| <(String, String)>::try_from(row))? {
            let rows = format!("{column} IN (SELECT rowid FROM {table} WHERE {condition})");
            self.cascade(&child, &rows)?;
        }
        self.run(&format!("DELETE FROM {table} WHERE {condition}"), ()).map(drop)
    }
}
