//! Locks on files, by which processes take turns.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result, files};

/// A lock on a file, held until dropped or until the process dies.
pub struct Lock(File);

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

    /// Gives up a share, and has the lock alone if that was the last.
    pub fn if_last(self) -> Option<Self> {
        (self.0.unlock().is_ok() && self.0.try_lock().is_ok()).then_some(self)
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
