//! The public face: one handle, with a file for each group of verbs.

mod backup;
mod browse;
mod collections;
mod curate;
mod digest;
mod discretion;
mod embed;
mod evaluate;
mod export;
mod fetch;
mod filters;
mod find;
mod follow;
mod fusion;
mod import;
mod interests;
mod maintain;
mod marks;
mod obtain;
mod places;
mod predict;
mod profile;
mod prune;
mod rate;
mod rating_tables;
mod readers;
mod recommend;
mod relay;
mod restore;
mod search;
mod steer;
mod undo;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

pub use collections::Collection;
pub use curate::{Merge, Removal, RemovedRating};
pub use digest::{Digest, DigestEntry, DigestFormat};
pub use embed::EmbedReport;
pub use export::Selection;
pub use fetch::{FetchReport, Fetched};
pub use filters::{Filters, Since};
pub use follow::{Followed, Suggestion};
pub use import::{ImportOptions, ImportReport};
pub use maintain::Totals;
pub use marks::{HistoryEntry, Mark};
pub use obtain::AbstractsReport;
pub use predict::Prediction;
pub use profile::{CriterionUse, Explanation, InterestSummary, ReaderProfile, Weighted};
pub use rate::RatingChange;
pub use rating_tables::{RatingsReport, ReaderRatings};
pub use readers::ReaderSummary;
pub use recommend::{List, Notice, Recommendation, Request};
pub use restore::Restored;
pub use search::{Details, Hit};
pub use steer::Steer;
pub use undo::{Reverted, Undone};
use view::View;

use crate::model::RatingTable;
use crate::store::{Lock, Store};
use crate::update::{Effort, Folder, Kept, Upkeep};
use crate::{Error, Result, files};

/// How far a long task has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done.
    pub task: &'static str,
    /// How many items are done.
    pub done: usize,
    /// How many there are, if that is known.
    pub total: Option<usize>,
}

/// A folder of papers and ratings.
///
/// Threads may share one, and processes may open the same folder. Each call sees all that was
/// written before it, and a write is on disk when it returns.
pub struct Library {
    folder: Folder,
    idle: Mutex<Vec<Store>>,
    remarks: Box<dyn Fn(&str) + Send + Sync>,
    /// By the revisions of the ratings and of the documents.
    ratings: Kept<(i64, i64), Arc<RatingTable>>,
    loaded: embed::Loaded,
    /// Whether a rating has looked at the age of the last backup.
    reminded: AtomicBool,
    /// Keeps a restore from moving the database away. In a read-only folder there is no need.
    open: Option<Lock>,
    /// That of the database when it was opened.
    identity: Option<(u64, u64)>,
}

impl Library {
    /// Opens the library in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = Folder::new(folder.as_ref());
        if !folder.has_database()? {
            return Err(Error::NoLibrary(folder.root().to_owned()));
        }
        let library = Self {
            identity: files::identity(&folder.database()),
            open: Lock::share(&folder.lock("open")).ok(),
            folder,
            reminded: AtomicBool::default(),
            idle: Mutex::default(),
            remarks: Box::new(|_| {}),
            ratings: Kept::default(),
            loaded: embed::Loaded::default(),
        };
        library.connected(|_| Ok(()))?;
        Ok(library)
    }

    /// Opens the library in `folder`, making an empty one if there is none.
    pub fn create(folder: impl AsRef<Path>) -> Result<Self> {
        Folder::new(folder.as_ref()).create()?;
        Self::open(folder)
    }

    /// Has `listener` told how long tasks are getting on.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.folder.listener = Some(Box::new(listener));
        self
    }

    /// Has `listener` told what a user should know of an answer, such as that a setting was lowered.
    pub fn on_remark(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.remarks = Box::new(listener);
        self
    }

    fn remark(&self, text: &str) {
        (self.remarks)(text);
    }

    /// Lends `work` a connection of its own, outside any transaction.
    fn connected<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let path = self.folder.database();
        // A connection would go on writing to a file that nobody else can see.
        if files::identity(&path) != self.identity {
            let problem = "it was moved or deleted while in use. Put it back, or restore a backup and start docrec again";
            return Err(Error::Unreadable {
                file: path.display().to_string(),
                problem: problem.into(),
            });
        }
        let spare = idle().pop();
        // A later version may have upgraded the library since a spare connection was opened.
        let vet = |store: Store| store.upgrade().map(|()| store);
        let outcome = spare.map_or_else(|| Store::open(&path), vet).and_then(|store| {
            let outcome = work(&store);
            match &outcome {
                // With no connection at hand, closing writes nothing to it.
                Err(error) if error.is_damage() => idle().clear(),
                // One that has failed may be in any state.
                Err(Error::Database { .. }) => {}
                _ => idle().push(store),
            }
            outcome
        });
        outcome.map_err(|error| error.in_database(&path))
    }

    /// Runs `work` on one snapshot of what the user gave, whatever state the rest is in.
    fn stored<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        self.connected(|store| store.read(|| work(store)))
    }

    /// A failing disk can damage a derived file and leave its seal. So if `work` breaks down, the
    /// checksums are verified, and what is damaged is deleted to be made again.
    fn with_upkeep<T>(&self, work: impl FnOnce(&Upkeep) -> Result<T>) -> Result<T> {
        let analyzer = self.folder.analyzer()?;
        self.connected(|store| {
            let upkeep = Upkeep { folder: &self.folder, store, analyzer: &analyzer };
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&upkeep)));
            if matches!(outcome, Err(_) | Ok(Err(Error::Index(_)))) && upkeep.discard_damaged()? {
                return Err(Error::Mended);
            }
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    /// Makes a second attempt, if the first has run into damage that is mended now.
    fn healing<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(Error::Mended) => {
                self.remark("A file that docrec derives was damaged, and is being made again.");
                attempt()
            }
            outcome => outcome,
        }
    }

    /// Runs `work` on one snapshot of everything.
    fn read<T>(&self, work: impl Fn(&View) -> Result<T>) -> Result<T> {
        self.healing(|| self.read_once(&work))
    }

    /// As [`Library::read`], for work that hands out its results as it goes.
    fn read_once<T>(&self, work: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        self.with_upkeep(|upkeep| self.viewed(upkeep, |body| upkeep.store.read(body), work))
    }

    /// Runs `work` in one transaction: the write path of everything but bulk imports.
    fn write<T>(&self, work: impl Fn(&View) -> Result<T>) -> Result<T> {
        let done = self.healing(|| {
            self.with_upkeep(|upkeep| self.viewed(upkeep, |body| upkeep.store.write(body), &work))
        })?;
        // The write is on disk. If the upkeep fails, the next command tries again and says why.
        let _ = self.with_upkeep(|upkeep| upkeep.settle_if_free(Effort::Quick));
        self.back_up_if_quick();
        Ok(done)
    }

    /// Runs `work` inside `transaction`, first finishing whatever a killed command left undone.
    fn viewed<T>(
        &self,
        upkeep: &Upkeep,
        transaction: impl Fn(&mut dyn FnMut() -> Result<Option<T>>) -> Result<Option<T>>,
        work: impl FnOnce(&View) -> Result<T>,
    ) -> Result<T> {
        if let Err(error) = upkeep.settle_if_free(Effort::Needed) {
            // On a full or read-only disk, the catalogue as it stands can still answer.
            let state = upkeep.store.state()?;
            if state.engine != Folder::engine(upkeep.analyzer) || error.is_damage() {
                return Err(error);
            }
        }
        self.folder.resident.prepare(upkeep.store)?;
        let mut work = Some(work);
        loop {
            let done = transaction(&mut || {
                let state = upkeep.store.state()?;
                let Some(catalogue) = self.folder.catalogue(&state) else { return Ok(None) };
                let view = View::new(self, upkeep, state, &catalogue);
                work.take().map(|work| work(&view)).transpose()
            })?;
            match done {
                Some(done) => return Ok(done),
                // The catalogue has gone, or a refit has just replaced it.
                None => upkeep.settle(&upkeep.lock()?, Effort::Needed)?,
            }
        }
    }

    /// Runs `work`, which commits in batches, and then brings all derived state up to date.
    fn bulk<T>(&self, work: impl FnOnce(&Upkeep) -> Result<T>) -> Result<T> {
        self.back_up_old_ratings();
        self.with_upkeep(|upkeep| {
            let lock = upkeep.lock()?;
            upkeep.store.expect_bulk()?;
            upkeep.settle(&lock, Effort::Needed)?;
            let (outcome, settled, indexed) = std::thread::scope(|scope| {
                let (working, ended) = mpsc::channel();
                let indexing = scope.spawn(move || {
                    // Whatever this head start leaves undone is done next, or reported.
                    let _ = self.with_upkeep(|upkeep| upkeep.index_alongside(&ended));
                    let _ = ended.recv();
                    self.update_index()
                });
                let outcome = work(upkeep);
                drop(working);
                (outcome, upkeep.settle(&lock, Effort::Full), indexing.join())
            });
            let indexed = indexed.unwrap_or_else(|panic| resume_unwind(panic));
            outcome.and_then(|done| settled.and(indexed).map(|()| done))
        })
    }

    fn update_index(&self) -> Result<()> {
        self.healing(|| self.with_upkeep(|upkeep| upkeep.store.read(|| upkeep.index().map(drop))))
    }
}

/// The last to close the library leaves all of it in the database's own file.
impl Drop for Library {
    fn drop(&mut self) {
        let has_connection = self.idle.get_mut().is_ok_and(|idle| !idle.is_empty());
        self.open = None;
        if has_connection && let Ok(Some(_alone)) = Lock::attempt(&self.folder.lock("open")) {
            let _ = self.consolidate();
        }
    }
}
