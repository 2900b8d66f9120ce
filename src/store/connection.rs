//! Opening the database, and its transactions.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Lock, Store};
use crate::Result;

/// Each process rereads the write-ahead log when it opens the database, so it is kept this short.
const LOG_BYTES: u64 = 512 << 10;
/// A busy server always has a reader in the way, so past this length a write waits for them.
const OVERDUE_LOG_BYTES: u64 = 16 * LOG_BYTES;
const PAUSE: Duration = Duration::from_micros(250);
/// About ten minutes.
const PAUSES: i32 = 2_000_000;
/// About a tenth of a second.
const FEW_PAUSES: i32 = 300;

/// Rolls back whatever is still open when a transaction's work fails or panics.
struct Transaction<'a>(&'a Store);

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.0.connection().is_autocommit() {
            let _ = self.0.run("ROLLBACK", ());
        }
    }
}

impl Store {
    /// Opens the database at `path`, which must exist. An empty file gets the schema.
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path, flags)?;
        connection.busy_handler(Some(patiently))?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = OFF; PRAGMA wal_autocheckpoint = 0;",
        )?;
        let store = Self { connection: Mutex::new(connection), path: path.to_owned() };
        store.upgrade()?;
        Ok(store)
    }

    /// Runs `work` on one snapshot of the database. It never waits for a writer.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _open = Transaction(self);
        self.run("BEGIN", ())?;
        work()
    }

    /// Runs `work` in a transaction that is on disk when this returns, or not at all.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let done = self.rehearse(|| {
            let done = work()?;
            self.run("COMMIT", ())?;
            Ok(done)
        })?;
        // The write has succeeded whatever becomes of this.
        let _ = self.shorten_log();
        Ok(done)
    }

    /// Runs `work` as a write, and takes back whatever it has not committed.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _open = Transaction(self);
        // Whoever holds the queue writes next, so a long import cannot starve a rating.
        let queue = Lock::wait(&self.path.with_file_name("queue.lock"))?;
        self.run("BEGIN IMMEDIATE", ())?;
        drop(queue);
        work()
    }

    fn shorten_log(&self) -> Result<()> {
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        let length = std::fs::metadata(log).map_or(0, |log| log.len());
        if length > LOG_BYTES {
            // If a reader is in the way, a later write will do it.
            let waits = (length > OVERDUE_LOG_BYTES).then_some(briefly as fn(i32) -> bool);
            self.connection().busy_handler(waits)?;
            let outcome = self.one("PRAGMA wal_checkpoint(TRUNCATE)", (), |_| Ok(()));
            self.connection().busy_handler(Some(patiently))?;
            outcome?;
        }
        Ok(())
    }

    /// Lets this connection keep much more in memory, as bulk writes want.
    pub fn expect_bulk(&self) -> Result<()> {
        Ok(self.connection().execute_batch("PRAGMA cache_size = -131072")?)
    }

    /// What SQLite finds wrong with the file, and the references that lead nowhere.
    pub fn faults(&self) -> Result<Vec<String>> {
        let mut faults = self.all("PRAGMA integrity_check", (), |row| row.get::<_, String>(0))?;
        faults.retain(|line| line != "ok");
        let dangling =
            "SELECT \"table\", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2";
        faults.extend(self.all(dangling, (), |row| {
            let (table, parent, count): (String, String, i64) = row.try_into()?;
            Ok(format!("{count} rows of {table} refer to missing {parent}"))
        })?);
        Ok(faults)
    }
}

fn briefly(attempt: i32) -> bool {
    patiently(attempt) && attempt < FEW_PAUSES
}

fn patiently(attempt: i32) -> bool {
    std::thread::sleep(PAUSE);
    attempt < PAUSES
}
