//! Ratings outlast kills, failing disks, damage and upgrades.

mod backups;
#[cfg(target_os = "linux")]
mod crashes;
mod damage;
#[cfg(target_os = "linux")]
mod disk;
mod formats;
mod long_work;
mod sequences;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::harness::{Docrec, planted};

/// 45 papers on three subjects, and three readers who have rated some. It has no backup yet.
fn rated() -> Docrec {
    let docrec = Docrec::with(planted(3, 15));
    let rows = (0..18)
        .map(|n| format!("{},s{}-{},{}\n", ["me", "ada", "bo"][n % 3], n % 2, n / 2, 5 - n % 4));
    docrec.rate_all(&format!("reader,document,overall\n{}", rows.collect::<String>()));
    docrec
}

/// How much to try: a little, unless the environment asks for more.
fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

impl Docrec {
    fn database(&self) -> PathBuf {
        self.library().join("library.sqlite")
    }

    /// A connection that leaves the write-ahead log as it finds it.
    fn sql(&self) -> Connection {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
        let connection = Connection::open_with_flags(self.database(), flags).unwrap();
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        connection
    }

    /// Moves the write-ahead log into the database's file.
    fn checkpoint(&self) {
        self.sql().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    }

    /// The rows of a query, as text.
    fn select(&self, sql: &str) -> BTreeSet<String> {
        let connection = self.sql();
        let mut statement = connection.prepare(sql).unwrap();
        let width = statement.column_count();
        let text = |row: &rusqlite::Row| {
            let cells = (0..width).map(|at| row.get::<_, rusqlite::types::Value>(at).unwrap());
            Ok(format!("{:?}", cells.collect::<Vec<_>>()))
        };
        statement.query_map((), text).unwrap().map(Result::unwrap).collect()
    }

    /// The files of the library's own backups for this occasion, the latest first.
    fn backups(&self, occasion: &str) -> Vec<String> {
        let rows = self.rows(&["restore"]).into_iter();
        rows.filter(|row| row["occasion"] == occasion).map(|row| row["file"].clone()).collect()
    }

    /// A new library that holds what the backup does.
    fn from_backup(file: impl AsRef<Path>) -> Self {
        let docrec = Self::new();
        docrec.ok(&["restore", file.as_ref().to_str().unwrap()]);
        docrec
    }

    /// All that a user can read out.
    fn exported(&self) -> [String; 3] {
        ["export", "export-ratings", "collections"].map(|command| self.ok(&[command]))
    }
}

/// A folder and all below it, each folder before what it holds.
fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    [folder.to_owned()].into_iter().chain(entries.flat_map(|path| tree(&path))).collect()
}

/// Changes a file's bytes. As `rot`, it leaves the modification time alone, as a failing disk does.
fn spoil(path: &Path, rot: bool, change: impl FnOnce(&mut Vec<u8>)) {
    let (mut bytes, time) = (fs::read(path).unwrap(), path.metadata().unwrap().modified().unwrap());
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
    if rot {
        fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
}
