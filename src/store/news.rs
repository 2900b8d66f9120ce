//! How fetched papers came, and which of them readers have been shown.

use jiff::civil::Date;

use super::Store;
use crate::ids::{DocumentId, ReaderId, RecordId};
use crate::{Result, Time};

impl Store {
    pub fn add_background(&self, record: RecordId) -> Result<()> {
        self.run("INSERT OR IGNORE INTO background VALUES (?)", [record]).map(drop)
    }

    /// Returns whether the document was only a part of a background sample until now.
    pub fn leave_background(&self, document: DocumentId) -> Result<bool> {
        let sql =
            "DELETE FROM background WHERE record IN (SELECT id FROM records WHERE document = ?)";
        Ok(self.run(sql, [document])? > 0)
    }

    /// The documents of the background samples that the user has not imported since.
    pub fn background(&self) -> Result<Vec<DocumentId>> {
        let sql = "SELECT document FROM background CROSS JOIN records AS own ON id = record
            WHERE NOT EXISTS (SELECT 1 FROM records WHERE document = own.document AND NOT fetched)";
        self.all(sql, (), |row| row.get(0))
    }

    pub fn add_arrival(&self, record: RecordId, listed: Option<Date>) -> Result<()> {
        let row = (record, crate::now(), listed.map(|day| day.to_string()));
        self.run("INSERT OR IGNORE INTO arrivals VALUES (?, ?, ?)", row).map(drop)
    }

    /// The news that came at `time` or later.
    pub fn arrived_since(&self, time: Time) -> Result<Vec<DocumentId>> {
        let sql = "SELECT document FROM arrivals CROSS JOIN records ON id = record WHERE time >= ?";
        self.all(sql, [time], |row| row.get(0))
    }

    /// The news that its source is known to have listed on `day` or later.
    pub fn listed_since(&self, day: Date) -> Result<Vec<DocumentId>> {
        let sql =
            "SELECT document FROM arrivals CROSS JOIN records ON id = record WHERE listed >= ?";
        self.all(sql, [day.to_string()], |row| row.get(0))
    }

    /// The lowest id of a record that was added at `time` or later. Ids grow with time.
    pub fn first_record_since(&self, time: Time) -> Result<RecordId> {
        let sql = "SELECT added FROM records WHERE id >= ? ORDER BY id LIMIT 1";
        let (mut low, mut high) = (0, self.next_record()?.0);
        while low < high {
            let middle = low.midpoint(high);
            match self.one(sql, [middle], |row| row.get::<_, Time>(0))? {
                Some(added) if added < time => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(RecordId(low))
    }

    /// The documents, in the order of their ids, whose records were all fetched before `time` and
    /// left alone since.
    pub fn untouched(&self, time: Time) -> Result<Vec<DocumentId>> {
        let sql = "WITH loose (id) AS (
                SELECT id FROM records WHERE fetched AND added < ? AND corrections = '{}'
                EXCEPT SELECT record FROM ratings EXCEPT SELECT record FROM filed EXCEPT SELECT record FROM apart
                EXCEPT SELECT record FROM seen EXCEPT SELECT record FROM background)
            SELECT document FROM records GROUP BY document HAVING min(id IN loose) ORDER BY document";
        self.all(sql, [time], |row| row.get(0))
    }

    /// Notes that the reader was shown a record, in a digest if it has a rank and a reason.
    pub fn see(
        &self,
        reader: ReaderId,
        record: RecordId,
        time: Time,
        entry: Option<(u32, &str)>,
    ) -> Result<()> {
        let (rank, reason) = entry.unzip();
        let sql = "INSERT INTO seen VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET time = excluded.time, rank = excluded.rank, reason = excluded.reason WHERE rank IS NULL";
        self.run(sql, (record, reader, time, rank, reason)).map(drop)
    }

    /// What was in a digest stays seen.
    pub fn unsee(&self, reader: ReaderId, document: DocumentId) -> Result<()> {
        let sql = "DELETE FROM seen WHERE reader = ? AND rank IS NULL
            AND record IN (SELECT id FROM records WHERE document = ?)";
        self.run(sql, (reader, document)).map(drop)
    }

    pub fn seen(&self, reader: ReaderId) -> Result<Vec<DocumentId>> {
        let sql = "SELECT document FROM seen CROSS JOIN records ON id = record WHERE reader = ?";
        self.all(sql, [reader], |row| row.get(0))
    }

    /// When the reader was last shown a paper, or rated one, before `time`.
    pub fn last_seen_before(&self, reader: ReaderId, time: Time) -> Result<Option<Time>> {
        let sql = "SELECT max(time) FROM (
            SELECT max(time) AS time FROM seen WHERE reader = ?1 AND time < ?2
            UNION ALL SELECT max(time) FROM rating_changes WHERE reader = ?1 AND time < ?2)";
        Ok(self.one(sql, (reader, time), |row| row.get(0))?.flatten())
    }

    /// The latest `count` entries of the reader's digests, each with its time and reason.
    pub fn digested(
        &self,
        reader: ReaderId,
        count: u32,
    ) -> Result<Vec<(RecordId, DocumentId, Time, String)>> {
        let sql =
            "SELECT record, document, time, reason FROM seen CROSS JOIN records ON id = record
            WHERE reader = ? AND rank IS NOT NULL ORDER BY time DESC, rank LIMIT ?";
        self.all(sql, (reader, count), |row| row.try_into())
    }
}
