//! Copying one database into another, while both may be in use.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::format::{SCHEMA, is_derived};
use super::{State, Store};
use crate::{Error, Result, Time};

impl Store {
    /// Fills the empty file at `path` with one snapshot of all that is not derived, and with the
    /// thesaurus. It is a library's database, whose derived state is due to be made.
    pub(super) fn copy_to(&self, path: &Path, thesaurus: Option<&[u8]>) -> Result<()> {
        let sql = "SELECT printf('PRAGMA page_size = %d; PRAGMA application_id = %d;
            PRAGMA user_version = %d; BEGIN; %s; COMMIT', page_size,
                application_id, user_version, (SELECT group_concat(sql, char(10, 59) ORDER BY rowid)
                FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' AND name != 'thesaurus'))
            FROM pragma_page_size, pragma_application_id, pragma_user_version";
        let schema: String = self.one(sql, (), |row| row.get(0))?.unwrap_or_default();
        // The file is thrown away if anything fails, so it needs no journal.
        let prepare = |sql: &str| {
            let unguarded = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF";
            Ok(Connection::open(path)?.execute_batch(&format!("{unguarded}; {sql}"))?)
        };
        prepare(&schema)?;
        self.attached(path, || {
            self.connection().execute_batch("PRAGMA other.journal_mode = OFF")?;
            self.read(|| {
                self.copy_given("main", "other")?;
                self.run("UPDATE other.state SET engine = 0, fit = NULL", ())?;
                self.run("CREATE TABLE other.thesaurus (text BLOB)", ())?;
                self.run("INSERT INTO other.thesaurus VALUES (?)", [thesaurus])?;
                self.run("COMMIT", ()).map(drop)
            })
        })?;
        self.vet_copy(path)?;
        prepare("PRAGMA journal_mode = WAL")
    }

    /// Rows are copied unread, and a copy that cannot be restored must not push out one that can.
    fn vet_copy(&self, path: &Path) -> Result<()> {
        let copy = Self { connection: Connection::open(path)?.into(), path: path.to_owned() };
        // Each reference that is followed would otherwise be a read from the system.
        copy.connection().execute_batch("PRAGMA mmap_size = 2000000000")?;
        match copy.faults()?.into_iter().next() {
            Some(problem) => Err(Error::Damaged { path: self.path.clone(), problem }),
            None => copy.each_document(|_, _| Ok(())),
        }
    }

    /// Makes a copy fit to be a library, and returns the thesaurus that came with it.
    pub fn adopt(&self) -> Result<Option<Vec<u8>>> {
        self.connection().execute_batch(
            "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS thesaurus (text BLOB)",
        )?;
        let thesaurus = self.one("SELECT text FROM thesaurus", (), |row| row.get(0))?;
        self.run("DROP TABLE thesaurus", ())?;
        Ok(thesaurus.flatten())
    }

    /// A copy of all that is not derived, to try changes on. It has no name on the disk, and so is
    /// gone when it is dropped or the process dies.
    pub fn scratch_copy(&self) -> Result<Self> {
        let connection = Connection::open("")?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch(&format!("PRAGMA foreign_keys = OFF; {SCHEMA}"))?;
        let copy = Self { connection: connection.into(), path: self.path.clone() };
        copy.expect_bulk()?;
        copy.attached(&self.path, || {
            copy.read(|| copy.copy_given("other", "main").and_then(|()| copy.run("COMMIT", ())))
        })?;
        Ok(copy)
    }

    /// Replaces all contents by those of the database at `path`, in one transaction. `before_commit`
    /// is given the new state, while other connections still see the old one and cannot change it.
    pub fn replace_with<T>(
        &self,
        path: &Path,
        before_commit: impl FnOnce(&State) -> Result<T>,
    ) -> Result<T> {
        self.attached(path, || {
            self.write(|| {
                let replaced = self.state()?;
                self.hand_over_tokens()?;
                self.copy_tables(&self.shared_tables()?, "other", "main")?;
                // Whatever a running program keeps in memory goes by revisions, so none comes twice.
                let revision =
                    replaced.documents_revision.max(self.state()?.documents_revision) + 1;
                let sql = "INSERT INTO document_changes (revision, documents) VALUES (?, x'')";
                self.run(sql, [revision])?;
                self.run("UPDATE state SET fit_revision = ?1, recent_revision = ?1", [revision])?;
                before_commit(&self.state()?)
            })
        })
    }

    /// A token that was revoked stays so, and one that was issued still works.
    fn hand_over_tokens(&self) -> Result<()> {
        Ok(self.connection().execute_batch(
            "DELETE FROM other.tokens WHERE EXISTS (SELECT 1 FROM main.readers);
            INSERT INTO other.tokens SELECT hash, theirs.id, purpose FROM main.tokens
                JOIN main.readers ours ON ours.id = reader JOIN other.readers theirs USING (name)",
        )?)
    }

    /// When the oldest record came.
    pub fn begun(&self) -> Result<Option<Time>> {
        self.one("SELECT added FROM records ORDER BY id LIMIT 1", (), |row| row.get(0))
    }

    /// Whether any rating changed between two times.
    pub fn rated_between(&self, start: Time, end: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM rating_changes WHERE time BETWEEN ? AND ?";
        Ok(self.one(sql, (start, end), |_| Ok(()))?.is_some())
    }

    /// Runs `work` with the database at `path` at hand as `other`, to be read or used as scratch.
    fn attached<T>(&self, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run("ATTACH CAST(? AS TEXT) AS other", [path.as_os_str().as_encoded_bytes()])?;
        let unsynced = self.connection().execute_batch("PRAGMA other.synchronous = OFF");
        let outcome = unsynced.map_err(Into::into).and_then(|()| work());
        let detached = self.run("DETACH other", ());
        outcome.and_then(|done| detached.map(|_| done))
    }

    /// The tables that both databases have. Last come the counters of ids, which a copy moves.
    fn shared_tables(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM main.sqlite_schema JOIN other.sqlite_schema USING (type, name)
            WHERE type = 'table' ORDER BY name = 'sqlite_sequence'";
        self.all(sql, (), |row| row.get(0))
    }

    fn copy_given(&self, from: &str, to: &str) -> Result<()> {
        let mut tables = self.shared_tables()?;
        tables.retain(|table| !is_derived(table));
        self.copy_tables(&tables, from, to)
    }

    fn copy_tables(&self, tables: &[String], from: &str, to: &str) -> Result<()> {
        let quoted = || tables.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        // All are emptied first, because deleting from one can delete from another.
        let emptying = quoted().map(|table| format!("DELETE FROM {to}.{table};"));
        let filling = quoted().map(|table| {
            format!(
                "DELETE FROM {to}.{table}; INSERT INTO {to}.{table} SELECT * FROM {from}.{table};"
            )
        });
        Ok(self.connection().execute_batch(&emptying.chain(filling).collect::<String>())?)
    }
}
