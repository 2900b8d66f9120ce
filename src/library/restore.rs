//! Putting a backup in the place of a library.
//!
//! The backup is first made into a whole library in a folder of its own, which proves it sound.
//! One transaction then copies that in, so a running server goes from all old to all new.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Library, Totals};
use crate::store::{Lock, Occasion, State, Store, unpack};
use crate::update::Folder;
use crate::{Error, Result, files};

/// What [`Library::restore`] did.
#[derive(Clone, Debug)]
pub struct Restored {
    /// What the library holds now.
    pub totals: Totals,
    /// Where the library that it replaced is kept: a backup, or a folder of damaged files.
    pub replaced: Option<PathBuf>,
}

/// A library made from a backup, whose folder goes when this does.
struct Staged(Folder);

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = files::remove(self.0.root());
    }
}

impl Library {
    /// Makes the library in `folder` what it was at `backup`, and keeps what it was until now. The
    /// library may be in use, damaged or missing. Only a damaged one must not be open elsewhere.
    pub fn restore(folder: impl AsRef<Path>, backup: impl AsRef<Path>) -> Result<Restored> {
        let (folder, backup) = (Folder::new(folder.as_ref()), backup.as_ref());
        let named = backup.canonicalize().map_err(Error::at(backup))?;
        if folder.database().canonicalize().is_ok_and(|own| own == named) {
            return Err(Error::not_a_backup(backup, "it is the library's own database"));
        }
        folder.make()?;
        let _alone = Lock::wait(&folder.lock("restore"))?;
        let staged = Staged(Folder::new(&folder.root().join(".docrec-restoring")));
        let fitted = &staged.prepare(backup, &folder)?;
        let replaced = match Self::open(folder.root()).and_then(|old| old.verify().map(|()| old)) {
            Ok(old) => Some(old.switch_to(&staged.0, fitted)?),
            Err(Error::NoLibrary(_)) => staged.install(&folder, fitted)?,
            Err(error) if error.is_damage() => staged.install(&folder, fitted)?,
            Err(error) => return Err(error),
        };
        let library = Self::open(folder.root())?;
        // The restore has succeeded, and whoever next needs the rest can make it.
        let _ = library.tidy();
        Ok(Restored { totals: library.totals()?, replaced })
    }

    /// Returns the backup of what was replaced, which holds every write up to the switch.
    fn switch_to(&self, staged: &Folder, fitted: &State) -> Result<PathBuf> {
        // These hold on to ids and places from one transaction to the next.
        let _idle = (self.fetching()?, Lock::wait(&self.folder.lock("digest"))?);
        self.with_upkeep(|upkeep| {
            let _lock = upkeep.lock()?;
            upkeep.store.expect_bulk()?;
            let kept = upkeep.store.replace_with(&staged.database(), |state| {
                let kept = self.add_backup(Occasion::Restore)?;
                self.folder.take_catalogue(state, staged, fitted).map(|()| kept.file)
            })?;
            self.folder.take_thesaurus(staged)?;
            self.folder.sweep(&upkeep.store.state()?);
            upkeep.discard_fits().map(|()| kept)
        })
    }
}

impl Staged {
    /// Returns the state that names its catalogue.
    fn prepare(&self, backup: &Path, target: &Folder) -> Result<State> {
        files::remove(self.0.root()).map_err(Error::at(self.0.root()))?;
        self.0.make()?;
        unpack(backup, &self.0.database())?;
        self.derive(target).map_err(|error| match error.in_database(&self.0.database()) {
            Error::TooNew { format, known, .. } => {
                Error::TooNew { path: backup.to_owned(), format, known }
            }
            Error::Unreadable { .. } => Error::not_a_backup(backup, "it is another program's"),
            Error::Damaged { problem, .. } => Error::not_a_backup(backup, &problem),
            error if error.is_damage() => Error::not_a_backup(backup, "its database is damaged"),
            error => error,
        })
    }

    /// Reads every record and rating, and so finds what SQLite's own check cannot.
    fn derive(&self, target: &Folder) -> Result<State> {
        let library = Library::open(self.0.root())?;
        library.verify()?;
        if library.connected(Store::begun)?.is_none() && library.readers()?.is_empty() {
            return Err(Error::Damaged { path: self.0.database(), problem: "it is empty".into() });
        }
        let thesaurus = library.connected(Store::adopt)?;
        if let Some(text) = thesaurus.or_else(|| fs::read(target.thesaurus()).ok()) {
            files::replace(&self.0.thesaurus(), &text).map_err(Error::at(&self.0.thesaurus()))?;
        }
        library.with_upkeep(|upkeep| {
            upkeep.store.expect_bulk()?;
            upkeep.rebuild(&upkeep.lock()?)?;
            upkeep.store.consolidate().and_then(|()| upkeep.store.state())
        })
    }

    /// Takes the place of a database that no transaction can be run on. Returns where that went.
    fn install(&self, target: &Folder, fitted: &State) -> Result<Option<PathBuf>> {
        // Whoever had the file open would go on writing to it where it was moved.
        let Some(_alone) = Lock::attempt(&target.lock("open"))? else {
            return Err(Error::Invalid(format!(
                "{} is damaged, and another docrec has it open. Stop that one, and restore again",
                target.database().display()
            )));
        };
        let kept = target.backups().set_aside()?;
        target.take_thesaurus(&self.0)?;
        target.take_catalogue(fitted, &self.0, fitted)?;
        fs::rename(self.0.database(), target.database()).map_err(Error::at(&target.database()))?;
        files::sync_folder(target.root());
        target.sweep(fitted);
        Ok(kept)
    }
}
