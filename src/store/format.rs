//! The formats of the database, and the steps from each to the next.

use std::collections::BTreeSet;

use rusqlite::Connection;

use super::{Backups, Lock, Occasion, Store};
use crate::{Error, Result};

pub(super) const SCHEMA: &str = include_str!("../../schema.sql");
/// The steps from each format to the next, starting at format 1.
const MIGRATIONS: &[&str] = &[include_str!("migrations/2.sql")];
const FORMAT: u32 = 1 + MIGRATIONS.len() as u32;
/// The `application_id` in the schema.
const APPLICATION: i64 = i32::from_be_bytes(*b"drrc") as i64;

/// Whether the schema has this table under its last heading, among those that can be made again.
pub(super) fn is_derived(table: &str) -> bool {
    let derived = SCHEMA.split_once("-- What is derived").unwrap_or_default().1;
    derived.contains(&format!("CREATE TABLE {table} "))
}

impl Store {
    /// Brings the database to the current format, after a backup. An empty file gets the schema.
    pub fn upgrade(&self) -> Result<()> {
        if self.format()? == FORMAT {
            return Ok(());
        }
        let _alone = Lock::wait(&self.path.with_file_name("upgrade.lock"))?;
        if self.format()? == 0 {
            self.connection()
                .execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
            self.write(|| Ok(self.connection().execute_batch(SCHEMA)?))?;
        } else if self.format()? < FORMAT {
            Backups::of(&self.path).add(self, Occasion::Upgrade)?;
        }
        for (step, format) in MIGRATIONS.iter().zip(2..).skip(self.format()? as usize - 1) {
            let step = format!("{step}; PRAGMA user_version = {format}");
            self.write(|| Ok(self.connection().execute_batch(&step)?))?;
        }
        Ok(())
    }

    /// 0 for an empty file. It refuses a database that this program must leave alone.
    fn format(&self) -> Result<u32> {
        if self.one("PRAGMA user_version", (), |row| row.get(0))? == Some(i64::from(FORMAT)) {
            return Ok(FORMAT);
        }
        let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version";
        let path = self.path.clone();
        match self.one(sql, (), |row| <(i64, i32, i64)>::try_from(row))?.unwrap_or_default() {
            (0, 0, 0) => Ok(0),
            (APPLICATION, format @ 1.., _) if format as u32 <= FORMAT => Ok(format as u32),
            (APPLICATION, format @ 1.., _) => {
                Err(Error::TooNew { path, format: format as u32, known: FORMAT })
            }
            _ => Err(Error::Unreadable {
                file: path.display().to_string(),
                problem: "this is another program's database, and was left as it is".into(),
            }),
        }
    }

    /// Something of the schema that the database lacks.
    pub fn missing_part(&self) -> Result<Option<String>> {
        let fresh = Connection::open_in_memory()?;
        fresh.execute_batch(SCHEMA)?;
        Ok(parts(&fresh)?.difference(&parts(&self.connection())?).next().cloned())
    }
}

/// Each table with its columns, and each index and trigger.
fn parts(database: &Connection) -> Result<BTreeSet<String>> {
    let sql = "SELECT concat_ws(' ', s.type, s.name, '(' ||
        (SELECT group_concat(name, ', ' ORDER BY cid) FROM pragma_table_info(s.name)) || ')')
        FROM sqlite_schema s WHERE s.name NOT LIKE 'sqlite%'";
    Ok(database.prepare(sql)?.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
}
