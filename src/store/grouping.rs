//! Moving records between documents, keeping them apart, and deleting them.

use super::{Store, to_json};
use crate::Result;
use crate::ids::{DocumentId, ReaderId, RecordId};

impl Store {
    /// Puts a record, with the ratings that were given to it, in another document.
    pub fn move_record(&self, record: RecordId, from: DocumentId, to: DocumentId) -> Result<()> {
        self.run("UPDATE records SET document = ? WHERE id = ?", (to, record))?;
        let sql = "UPDATE ratings SET document = ?
            WHERE reader IN (SELECT id FROM readers) AND document = ? AND record = ?";
        self.run(sql, (to, from, record)).map(drop)
    }

    /// Deletes a document whose records have all moved to others.
    pub fn drop_document(&self, document: DocumentId) -> Result<()> {
        self.run("DELETE FROM features WHERE document = ?", [document])?;
        self.run("DELETE FROM embeddings WHERE document = ?", [document])?;
        self.run("DELETE FROM documents WHERE id = ?", [document]).map(drop)
    }

    /// Deletes documents, their records, and every row that the schema says refers to either.
    pub fn delete_documents(&self, documents: &[DocumentId], raters: &[ReaderId]) -> Result<()> {
        let documents = to_json(&documents);
        // Ratings are kept by reader, so naming the raters spares a pass over all of them.
        let sql = "DELETE FROM ratings WHERE reader IN (SELECT value FROM json_each(?))
            AND +document IN (SELECT value FROM json_each(?))";
        self.run(sql, (to_json(&raters.iter().map(|id| id.0).collect::<Vec<_>>()), &documents))?;
        let sql = "SELECT id FROM records WHERE document IN (SELECT value FROM json_each(?))";
        let records = to_json(&self.all(sql, [&documents], |row| row.get::<_, RecordId>(0))?);
        let sql = r#"SELECT name, "from" FROM sqlite_schema, pragma_foreign_key_list(name)
            WHERE type = 'table' AND name != 'ratings' AND "table" = ?"#;
        for (parent, ids) in [("records", records), ("documents", documents)] {
            for (table, column) in
                self.all(sql, [parent], |row| <(String, String)>::try_from(row))?
            {
                let among = "IN (SELECT value FROM json_each(?))";
                self.run(&format!("DELETE FROM {table} WHERE {column} {among}"), [&ids])?;
            }
        }
        Ok(())
    }

    /// Notes of each pair of records that they are not one work.
    pub fn keep_apart(&self, pairs: impl Iterator<Item = (RecordId, RecordId)>) -> Result<()> {
        self.run_each("INSERT OR IGNORE INTO apart VALUES (?1, ?2), (?2, ?1)", pairs)
    }

    /// Whether the user has parted a record of one document from a record of the other.
    pub fn are_apart(&self, a: DocumentId, b: DocumentId) -> Result<bool> {
        let sql = "SELECT 1 FROM records one JOIN apart ON record = one.id
            JOIN records two ON two.id = other WHERE one.document = ? AND two.document = ?";
        Ok(self.one(sql, (a, b), |_| Ok(()))?.is_some())
    }

    /// The documents that have several records, the latest merge first.
    pub fn merged_documents(&self) -> Result<Vec<DocumentId>> {
        let sql = "SELECT document FROM records GROUP BY document HAVING count(*) > 1
            ORDER BY max(id) DESC";
        self.all(sql, (), |row| row.get(0))
    }
}
