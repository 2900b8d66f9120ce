//! How it is kept: all SQL, and the transactions around it. The tables are in `schema.sql`.

mod backups;
mod collections;
mod connection;
mod copies;
mod documents;
mod embeddings;
mod format;
mod grouping;
mod learned;
mod lock;
mod news;
mod places;
mod ratings;
mod readers;
mod sources;
mod state;
mod steering;
mod undo;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use backups::{Backup, Backups, Occasion, THESAURUS, unpack};
use bytemuck::Pod;
pub use documents::{NewRecord, StoredRecord};
pub use lock::Lock;
pub use places::Place;
pub use ratings::RatingEdit;
use rusqlite::{Connection, OptionalExtension, Params, Row};
pub use sources::StoredSource;
pub use state::State;
pub use undo::Change;

use crate::Result;

/// One connection to a library's database.
///
/// Threads may share it. A callback that is given rows must not call the store again.
pub struct Store {
    connection: Mutex<Connection>,
    path: std::path::PathBuf,
}

impl Store {
    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a statement and returns how many rows it changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection().prepare_cached(sql)?.execute(params)?)
    }

    /// Runs a statement once for each set of parameters.
    fn run_each<P: Params>(&self, sql: &str, sets: impl IntoIterator<Item = P>) -> Result<()> {
        let connection = self.connection();
        let mut statement = connection.prepare_cached(sql)?;
        sets.into_iter().try_for_each(|params| Ok(statement.execute(params).map(drop)?))
    }

    /// Runs an `INSERT` and returns the new row's id.
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.connection().prepare_cached(sql)?.insert(params)?)
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection().prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .connection()
            .prepare_cached(sql)?
            .query_map(params, read)?
            .collect::<Result<_, _>>()?)
    }

    fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let connection = self.connection();
        let mut statement = connection.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }
}

fn blob<'a>(row: &'a Row, column: usize) -> rusqlite::Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_bytes()?)
}

fn numbers<T: Pod>(row: &Row, column: usize) -> rusqlite::Result<Vec<T>> {
    Ok(bytemuck::pod_collect_to_vec(blob(row, column)?))
}

fn number<T: Pod>(row: &Row, column: usize) -> rusqlite::Result<T> {
    bytemuck::try_pod_read_unaligned(blob(row, column)?)
        .map_err(|error| undecodable(error.to_string()))
}

fn json<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(undecodable)
}

/// Stored types hold only what JSON can.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string keys")
}

fn undecodable(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Blob, error.into())
}
