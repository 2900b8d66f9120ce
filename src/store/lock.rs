//! Locks on files, by which processes take turns.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result, files};

/// A lock on a file, held until dropped or until the process dies.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    pub fn wait(path: &Path) -> Result<Self> {
        Self::taken(path, File::lock)
    }

    /// A lock that others may share, and that keeps out whoever wants it alone.
    pub fn share(path: &Path) -> Result<Self> {
        Self::taken(path, File::lock_shared)
    }

    /// The lock, unless somebody holds it.
    pub fn attempt(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::at(path)(error)),
        }
    }

    fn taken(path: &Path, take: fn(&File) -> std::io::Result<()>) -> Result<Self> {
        let file = Self::open(path)?;
        take(&file).map_err(Error::at(path))?;
        Ok(Self(file))
    }

    fn open(path: &Path) -> Result<File> {
        files::private().read(true).open(path).map_err(Error::at(path))
    }
}
