//! Opening the database, and its transactions.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Lock, Store};
use crate::Result;

/// While a process goes on writing, the log starts over after this many pages.
const LOG_PAGES: i64 = 1_000;
/// A reader that is further behind than a few ratings is a slow one.
const LAG_PAGES: i64 = 200;
const PAUSE: Duration = Duration::from_micros(250);
/// About ten minutes.
const PAUSES: i32 = 2_000_000;
/// About a fiftieth of a second.
const FEW_PAUSES: i32 = 60;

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
        // Fresh memory costs a short command more than reading a page again does.
        // On macOS, only a full sync gets past the drive's own cache.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = OFF;
             PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 67108864;
             PRAGMA cache_size = 64",
        )?;
        let store = Self { connection: Mutex::new(connection), path: path.to_owned() };
        store.upgrade()?;
        Ok(store)
    }

    /// Runs `work` on one snapshot of the database. It never waits for a writer.
    /// Inside a transaction, that is the snapshot.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection().is_autocommit() {
            return work();
        }
        let _open = Transaction(self);
        self.run("BEGIN", ())?;
        work()
    }

    /// Inside [`Store::read`], gives up the snapshot, which keeps the log from starting over. The
    /// next statement takes a new one.
    pub fn move_on(&self) -> Result<()> {
        Ok(self.connection().execute_batch("ROLLBACK; BEGIN")?)
    }

    /// Runs `work` in a transaction that is on disk when this returns, or not at all.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let done = self.rehearse(|| {
            let done = work()?;
            self.run("COMMIT", ())?;
            Ok(done)
        })?;
        // The write has succeeded whatever becomes of this.
        let _ = self.restart_log();
        Ok(done)
    }

    /// Runs `work` as a write, and takes back whatever it has not committed.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _open = Transaction(self);
        // Whoever holds the queue writes next, so a long import cannot starve a rating.
        let queue = Lock::wait(&self.queue())?;
        self.run("BEGIN IMMEDIATE", ())?;
        drop(queue);
        work()
    }

    /// Whether another writer is waiting for this transaction to end.
    pub fn is_wanted(&self) -> Result<bool> {
        Ok(Lock::attempt(&self.queue())?.is_none())
    }

    fn queue(&self) -> PathBuf {
        self.path.with_file_name("queue.lock")
    }

    /// The log keeps its room on the disk, since writing over that is quicker than growing it.
    fn restart_log(&self) -> Result<()> {
        if self.checkpoint("NOOP")?.0 > LOG_PAGES {
            self.empty_log("RESTART")?;
        }
        Ok(())
    }

    /// Moves the write-ahead log into the database's own file, which can then be copied alone.
    pub fn consolidate(&self) -> Result<()> {
        if self.checkpoint("NOOP")?.0 > 0 { self.empty_log("TRUNCATE") } else { Ok(()) }
    }

    /// Waits briefly for readers, unless one is far behind. Then a later write will do it.
    fn empty_log(&self, mode: &str) -> Result<()> {
        let (pages, moved) = self.checkpoint("PASSIVE")?;
        if pages - moved > LAG_PAGES {
            return Ok(());
        }
        self.connection().busy_handler(Some(briefly))?;
        let outcome = self.checkpoint(mode);
        self.connection().busy_handler(Some(patiently))?;
        outcome.map(drop)
    }

    /// How many pages the log has, and how many of them are in the database too.
    fn checkpoint(&self, mode: &str) -> Result<(i64, i64)> {
        let sql = format!("PRAGMA wal_checkpoint({mode})");
        Ok(self.one(&sql, (), |row| Ok((row.get(1)?, row.get(2)?)))?.unwrap_or_default())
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
