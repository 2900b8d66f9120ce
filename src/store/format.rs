//! The formats of the database, and the steps from each to the next.

use super::{Lock, Store};
use crate::{Error, Result};

const SCHEMA: &str = include_str!("../../schema.sql");
/// The steps from each format to the next, starting at format 1.
const MIGRATIONS: &[&str] = &[];
const FORMAT: u32 = 1 + MIGRATIONS.len() as u32;

impl Store {
    fn format(&self) -> Result<u32> {
        let format = self.one("PRAGMA user_version", (), |row| row.get(0))?.unwrap_or(0);
        if format > FORMAT {
            return Err(Error::TooNew { path: self.path.clone(), format, known: FORMAT });
        }
        Ok(format)
    }

    /// Brings the database to the current format. An empty file gets the schema.
    pub(super) fn upgrade(&self) -> Result<()> {
        if self.format()? == FORMAT {
            return Ok(());
        }
        let _alone = Lock::wait(&self.path.with_file_name("upgrade.lock"))?;
        if self.format()? == 0 {
            if self.one("SELECT 1 FROM sqlite_schema", (), |_| Ok(()))?.is_some() {
                let problem =
                    "this is another program's database; name another library folder".into();
                return Err(Error::Unreadable { file: self.path.display().to_string(), problem });
            }
            self.connection()
                .execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
            self.write(|| Ok(self.connection().execute_batch(SCHEMA)?))?;
        }
        for (step, format) in MIGRATIONS.iter().zip(2..).skip(self.format()? as usize - 1) {
            let step = format!("{step}; PRAGMA user_version = {format}");
            self.write(|| Ok(self.connection().execute_batch(&step)?))?;
        }
        Ok(())
    }
}
