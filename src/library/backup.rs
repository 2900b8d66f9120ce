//! Making backups, asked and unasked.
//!
//! A backup of a large library takes seconds, so it waits for a command that is slow anyway.

use std::path::Path;
use std::sync::atomic::Ordering;

use super::Library;
use crate::rating::DAY;
use crate::store::{Backup, Lock, Occasion};
use crate::update::Folder;
use crate::{Result, Time};

/// The backup of a database of this many bytes is too quick to feel, so a rating may make it.
const SMALL: u64 = 4 << 20;
/// That of one this large takes about a second, which a rating spends only if it is overdue.
const MODEST: u64 = 64 << 20;
/// A backup is overdue after this many days.
const OVERDUE: Time = 7;

impl Library {
    /// Saves all that cannot be derived, as of one moment, while others go on reading and writing.
    /// It goes to the new file `to`, or into that folder, or else among the library's own backups.
    pub fn back_up(&self, to: Option<&Path>) -> Result<Backup> {
        match to {
            Some(to) => self.connected(|store| store.back_up(to)),
            None => self.add_backup(Occasion::Routine),
        }
    }

    /// The backups in the library's `folder`, the latest first, whatever state the library is in.
    pub fn backups(folder: impl AsRef<Path>) -> Vec<Backup> {
        Folder::new(folder.as_ref()).backups().list()
    }

    pub(super) fn add_backup(&self, occasion: Occasion) -> Result<Backup> {
        self.folder.report("Making a backup", 0, None);
        self.connected(|store| self.folder.backups().add(store, occasion))
    }

    /// If the last backup is a day old and anything has changed since, makes one, and verifies the
    /// derived files too.
    pub(super) fn back_up_daily(&self) -> Result<()> {
        let is_due = || {
            let last = self.folder.backups().last();
            crate::now() - last >= DAY && self.folder.backups().extent().1 >= last
        };
        if is_due()
            && let Some(_alone) = Lock::attempt(&self.folder.lock("daily"))?
            && is_due()
            && self.begun().is_some()
        {
            self.add_backup(Occasion::Routine)?;
            let _ = self.with_upkeep(|upkeep| upkeep.discard_damaged());
        }
        Ok(())
    }

    /// The day's backup, on the side of a command that is not to fail for it.
    pub(super) fn back_up_in_passing(&self) {
        if let Err(error) = self.back_up_daily() {
            self.remark(&format!("Today's backup could not be made. {error}"));
        }
    }

    /// Before bulk work, which makes a backup only for ratings that have had none for a day.
    pub(super) fn back_up_old_ratings(&self) {
        let (last, yesterday) = (self.folder.backups().last(), crate::now() - DAY);
        if self.begun().is_some_and(|begun| begun.max(last) <= yesterday)
            && self.stored(|store| store.rated_between(last, yesterday)).unwrap_or(false)
        {
            self.back_up_in_passing();
        }
    }

    /// After a rating, which must stay quick.
    pub(super) fn back_up_if_quick(&self) {
        let size = self.folder.backups().extent().0;
        if size <= SMALL {
            self.back_up_in_passing();
        } else if !self.reminded.swap(true, Ordering::Relaxed)
            && let Some(begun) = self.begun()
            && let days @ OVERDUE.. = (crate::now() - begun.max(self.folder.backups().last())) / DAY
        {
            if size <= MODEST {
                return self.back_up_in_passing();
            }
            self.remark(&format!(
                "This library has had no backup for {days} days: run `docrec backup`."
            ));
        }
    }

    fn begun(&self) -> Option<Time> {
        self.connected(|store| store.begun()).ok().flatten()
    }
}
