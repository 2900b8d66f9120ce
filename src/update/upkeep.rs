//! Keeping the derived state abreast of the documents, and refitting it when it has drifted.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Folder, Snapshot};
use crate::Result;
use crate::catalogue::{Catalogue, Features};
use crate::ids::DocumentId;
use crate::store::{Lock, State, Store};
use crate::text::Analyzer;

/// A fit is redone when more than one in this many of its documents, or ratings, have changed.
pub(super) const DRIFT: i64 = 20;
/// Up to this many ratings a refit is too quick to feel, so a single rating may start one.
const SMALL: i64 = 5_000;
/// Up to this many readers are refreshed one by one; for more, a refit is quicker.
const FEW: i64 = 16;
/// A refit takes longer with the ratings, so every so many of them allow for one reader.
const RATINGS_A_READER: i64 = 10_000;
const BATCH: usize = 10_000;

/// How much upkeep a command takes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Only what was left unfinished.
    Needed,
    /// Also a refit of a small library that has drifted.
    Quick,
    /// Also a refit of any library that has drifted.
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    /// Count every document's terms again, then fit everything.
    Analyse,
    FitDocuments,
    /// Put the changed documents in the recent segment.
    CatchUp,
    FitReaders,
    RefreshPending,
}

/// The upkeep of one library. Only the holder of its lock writes the catalogue.
pub struct Upkeep<'a> {
    pub folder: &'a Folder,
    pub store: &'a Store,
    pub analyzer: &'a Analyzer,
}

impl Upkeep<'_> {
    pub fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.folder.lock("upkeep"))
    }

    /// Whether [`Upkeep::settle`] has anything to do.
    pub fn is_due(&self, state: &State, effort: Effort) -> bool {
        self.next(state, effort).is_some()
    }

    /// Settles, unless somebody else is at it. They will find whatever is left.
    pub fn settle_if_free(&self, effort: Effort) -> Result<()> {
        if self.is_due(&self.store.state()?, effort)
            && let Some(lock) = Lock::attempt(&self.folder.lock("upkeep"))?
        {
            self.settle(&lock, effort)?;
        }
        Ok(())
    }

    /// Does what is due, until nothing is.
    pub fn settle(&self, _lock: &Lock, mut effort: Effort) -> Result<()> {
        while let Some(step) = self.next(&self.store.state()?, effort) {
            if self.take(step)? {
                // Ratings that keep coming must not keep a refit going.
                effort = Effort::Needed;
            }
        }
        Ok(())
    }

    /// Remakes everything from the records and the ratings.
    pub fn rebuild(&self, lock: &Lock) -> Result<()> {
        self.take(Step::Analyse)?;
        self.settle(lock, Effort::Needed)
    }

    fn next(&self, state: &State, effort: Effort) -> Option<Step> {
        let drifted =
            DRIFT * (state.ratings_revision - state.standings_revision) > state.standings_ratings;
        let size = state.standings_ratings + state.ratings_revision - state.standings_revision;
        let affordable = effort == Effort::Full || effort == Effort::Quick && size <= SMALL;
        if state.engine != Folder::engine(self.analyzer) {
            Some(Step::Analyse)
        } else if self.folder.catalogue(state).is_none() {
            Some(Step::FitDocuments)
        } else if state.documents_revision > state.recent_revision {
            Some(Step::CatchUp)
        } else if state.pending_readers > FEW.max(state.standings_ratings / RATINGS_A_READER)
            || drifted && (affordable || state.pending_readers > 0)
        {
            Some(Step::FitReaders)
        } else {
            (state.pending_readers > 0).then_some(Step::RefreshPending)
        }
    }

    /// Returns whether the step was a refit.
    fn take(&self, step: Step) -> Result<bool> {
        match step {
            Step::Analyse => self.analyse().and_then(|()| self.fit(true))?,
            Step::CatchUp if self.catch_up()? => return Ok(false),
            Step::CatchUp | Step::FitDocuments => self.fit(true)?,
            Step::FitReaders => self.fit(false)?,
            Step::RefreshPending => {
                return self.store.write(|| self.refresh_pending()).map(|()| false);
            }
        }
        Ok(true)
    }

    fn analyse(&self) -> Result<()> {
        let documents = self.store.document_names()?;
        for (at, batch) in documents.chunks(BATCH).enumerate() {
            self.folder.report("Reading the text again", at * BATCH, Some(documents.len()));
            self.store.write(|| {
                let analyse = |&(id, _): &(DocumentId, String)| {
                    Ok(self
                        .store
                        .document(id)?
                        .map(|record| (id, Features::of(&record, self.analyzer))))
                };
                let analysed = batch.par_iter().map(analyse).collect::<Result<Vec<_>>>()?;
                analysed
                    .iter()
                    .flatten()
                    .try_for_each(|(id, features)| self.store.put_features(*id, features))
            })?;
        }
        Ok(())
    }

    /// Returns false, having done nothing, if so many documents have changed that a fit is due.
    fn catch_up(&self) -> Result<bool> {
        let caught_up = self.store.write(|| {
            let mut state = self.store.state()?;
            let changed = self.store.documents_changed_after(state.fit_revision)?;
            let near = DRIFT * changed.len() as i64 <= state.fit_documents;
            let (Some(fit), Some(catalogue), true) =
                (state.fit, self.folder.catalogue(&state), near)
            else {
                return Ok(None);
            };
            let features = changed.into_iter().map(|id| Ok((id, self.store.features(id)?)));
            let catalogue = catalogue.with_recent(&features.collect::<Result<Vec<_>>>()?);
            let news = self.store.documents_changed_after(state.recent_revision)?;
            self.store.postpone(self.store.raters(&news)?)?;
            state.recent_revision = state.documents_revision;
            catalogue.save_recent(&self.folder.catalogue_files(fit, state.recent_revision)[1])?;
            self.store.set_derived_state(&state)?;
            Ok(Some(state))
        })?;
        Ok(caught_up.inspect(|state| self.folder.sweep(state)).is_some())
    }

    fn refresh_pending(&self) -> Result<()> {
        let state = self.store.state()?;
        let Some(catalogue) = self.folder.catalogue(&state) else { return Ok(()) };
        for reader in self.store.pending_readers()? {
            self.refresh(&catalogue, reader)?;
        }
        Ok(())
    }

    /// Works from a snapshot, so that ratings go on meanwhile. One transaction then switches to
    /// the new fit and replays the readers who have changed since.
    fn fit(&self, documents_too: bool) -> Result<()> {
        self.folder.report("Learning profiles", 0, None);
        let (mut state, features, ratings) = self.store.read(|| {
            let features = documents_too.then(|| self.store.all_features()).transpose()?;
            Ok((self.store.state()?, features, self.store.rating_table()?))
        })?;
        let catalogue = match features {
            Some(features) => Some(self.fit_documents(features, &mut state)?),
            None => self.folder.catalogue(&state),
        };
        let Some(catalogue) = catalogue else { return Ok(()) };
        let snapshot = Snapshot::fit(&catalogue, ratings);
        state.standings_revision = state.ratings_revision;
        state.standings_ratings =
            snapshot.ratings.shelves.iter().map(|shelf| shelf.len() as i64).sum();

        self.store.write(|| {
            self.store.set_derived_state(&state)?;
            self.store.start_afresh(&snapshot.standings, &snapshot.fame)?;
            for member in &snapshot.members {
                self.store.put_profile(member.id, &member.profile)?;
                self.store.put_taste(member.id, &member.peer.taste, &member.circle)?;
            }
            for reader in self.store.readers_changed_after(state.ratings_revision)? {
                self.refresh(&catalogue, reader)?;
            }
            Ok(())
        })?;
        self.folder.sweep(&state);
        Ok(())
    }

    fn fit_documents(
        &self,
        features: Vec<(DocumentId, Features)>,
        state: &mut State,
    ) -> Result<Arc<Catalogue>> {
        let catalogue = Catalogue::fit(&features);
        let checksum = catalogue.checksum();
        (state.engine, state.fit) = (Folder::engine(self.analyzer), Some(checksum));
        (state.fit_revision, state.recent_revision) =
            (state.documents_revision, state.documents_revision);
        state.fit_documents = features.len() as i64;
        let [fit, recent] = self.folder.catalogue_files(checksum, state.recent_revision);
        catalogue.save_fit(&fit)?;
        catalogue.save_recent(&recent)?;
        Ok(Arc::new(catalogue))
    }
}
