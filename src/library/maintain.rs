//! Checking and rebuilding the derived state.

use serde::Serialize;

use super::Library;
use crate::model::Community;
use crate::store::Store;
use crate::update::{self, Effort};
use crate::{Error, Result};

/// How much a library holds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Totals {
    /// Its documents.
    pub documents: usize,
    /// The readers who have rated or marked anything.
    pub readers: usize,
    /// Their ratings and marks.
    pub ratings: usize,
}

impl Library {
    /// Where derived state differs from a recomputation. A damaged database is an error.
    pub fn check(&self) -> Result<Vec<String>> {
        self.verify()?;
        self.with_upkeep(|upkeep| {
            // With the lock held, no import is half way through.
            let lock = upkeep.lock()?;
            // Files may have been deleted since they were mapped, and are then made again.
            self.folder.forget_files();
            loop {
                upkeep.settle(&lock, Effort::Needed)?;
                let faults = upkeep.store.read(|| {
                    let state = upkeep.store.state()?;
                    let catalogue = self
                        .folder
                        .catalogue(&state)
                        .filter(|_| !upkeep.is_due(&state, Effort::Needed));
                    catalogue.map(|catalogue| update::check(upkeep, &state, &catalogue)).transpose()
                })?;
                if let Some(faults) = faults {
                    return Ok(faults);
                }
            }
        })
    }

    /// Fails if the database itself is damaged.
    pub(super) fn verify(&self) -> Result<()> {
        self.folder.report("Checking the database", 0, None);
        self.stored(|store| {
            let fault = match store.missing_part()? {
                Some(part) => Some(format!("it lacks the {part}")),
                None => store.faults()?.into_iter().next(),
            };
            let Some(fault) = fault else { return Ok(()) };
            let problem = fault.lines().find(|line| !line.starts_with("***")).unwrap_or(&fault);
            Err(Error::Damaged { path: self.folder.database(), problem: problem.into() })
        })
    }

    /// Refits the statistics and recomputes all derived state. Answers then depend on the
    /// library's contents alone, and not on the order in which they came.
    pub fn rebuild(&self) -> Result<()> {
        self.back_up_old_ratings();
        self.with_upkeep(|upkeep| {
            upkeep.store.expect_bulk()?;
            upkeep.rebuild(&upkeep.lock()?)?;
            upkeep.discard_fits()?;
            upkeep.discard_index()
        })?;
        self.update_index()
    }

    /// Refits whatever has drifted, however large, updates the search index and makes the day's
    /// backup. It is work for a quiet moment, and usually there is none.
    pub fn tidy(&self) -> Result<()> {
        let saved = self.back_up_daily();
        self.with_upkeep(|upkeep| upkeep.settle_if_free(Effort::Full))?;
        self.read(|view| {
            view.fit_files().freezes_stars().then(|| view.stars().map(drop)).transpose()
        })?;
        self.update_index().and(saved)
    }

    /// Moves the latest changes from SQLite's log into the database's own file, as closing does.
    /// They are safe in either, but people copy the one without the other.
    pub fn consolidate(&self) -> Result<()> {
        self.connected(Store::consolidate)
    }

    /// How much the library holds.
    pub fn totals(&self) -> Result<Totals> {
        self.stored(|store| {
            let (documents, readers) = (store.document_count()?, store.active_readers()?.len());
            Ok(Totals { documents, readers, ratings: store.rating_count()? })
        })
    }
}
