//! The library as one transaction sees it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::Library;
use crate::catalogue::Catalogue;
use crate::embedding::Embeddings;
use crate::ids::{DocumentId, ReaderId};
use crate::model::hybrid::{Fame, Peer, Profile, Standing, Stars, Wishes};
use crate::model::{Community, Fits, Model, Rated, RatingTable};
use crate::store::{State, Store};
use crate::update::{FitFiles, Roster, Upkeep};
use crate::{ModelOptions, Record, Result};

/// The store, and the catalogue that belongs to it.
pub struct View<'a> {
    library: &'a Library,
    pub upkeep: &'a Upkeep<'a>,
    pub store: &'a Store,
    pub state: State,
    pub catalogue: &'a Catalogue,
    ratings: OnceLock<Arc<RatingTable>>,
    fame: OnceLock<Arc<Fame>>,
    embeddings: OnceLock<Option<Arc<Embeddings>>>,
    /// With the readers for whom it is out of date.
    peers: OnceLock<(Arc<Roster>, Vec<ReaderId>)>,
}

impl<'a> View<'a> {
    pub fn new(
        library: &'a Library,
        upkeep: &'a Upkeep,
        state: State,
        catalogue: &'a Catalogue,
    ) -> Self {
        let (ratings, fame, embeddings, peers) = Default::default();
        Self {
            library,
            upkeep,
            store: upkeep.store,
            state,
            catalogue,
            ratings,
            fame,
            embeddings,
            peers,
        }
    }

    pub fn fit_files(&self) -> FitFiles<'a> {
        FitFiles { upkeep: self.upkeep, state: self.state }
    }

    pub fn model(&self, options: &ModelOptions) -> Result<Box<dyn Model + '_>> {
        let files = self.fit_files();
        let fits = Fits::new(self.store).kept_in(&files);
        let model = options.build(self.catalogue, self, &fits)?;
        fits.remarks().iter().for_each(|remark| self.library.remark(remark));
        Ok(model)
    }

    /// Reads every reader's taste at once, for work that will ask for most of them.
    pub fn expect_all_readers(&self) -> Result<()> {
        once(&self.peers, || Ok((Arc::new(Roster::read(self.store)?), Vec::new()))).map(drop)
    }

    /// A document that this transaction has found.
    pub fn record(&self, document: DocumentId) -> Result<Record> {
        Ok(self.store.document(document)?.unwrap_or_default())
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Community for View<'_> {
    fn ratings(&self) -> Result<&RatingTable> {
        let key = (self.state.ratings_revision, self.state.documents_revision);
        let load = || self.store.rating_table().map(Arc::new);
        once(&self.ratings, || self.library.ratings.get_or(key, load)).map(Arc::as_ref)
    }

    fn shelf(&self, reader: ReaderId) -> Result<Cow<'_, [Rated]>> {
        Ok(self.store.shelf(reader)?.into())
    }

    fn profile(&self, reader: ReaderId) -> Result<Option<Cow<'_, Profile>>> {
        Ok(self.store.profile(reader)?.map(Cow::Owned))
    }

    fn peer(&self, reader: ReaderId) -> Result<Option<Cow<'_, Peer>>> {
        let (roster, outdated) = once(&self.peers, || {
            let roster = self.upkeep.folder.resident.roster(self.store)?;
            roster.outdated(self.store).map(|outdated| (roster, outdated))
        })?;
        Ok(match roster.peer(reader).filter(|_| outdated.binary_search(&reader).is_err()) {
            Some(peer) => Some(Cow::Borrowed(peer)),
            None => self.store.peer(reader)?.map(Cow::Owned),
        })
    }

    fn circle(&self, reader: ReaderId) -> Result<Cow<'_, [ReaderId]>> {
        Ok(self.store.circle(reader)?.members.into())
    }

    fn standing(&self, document: DocumentId) -> Result<Standing> {
        self.store.standing(document)
    }

    fn stars(&self) -> Result<Stars> {
        self.fit_files().stars(|| self.ratings())
    }

    fn wishes(&self, reader: ReaderId) -> Result<Wishes> {
        Ok(Wishes { interests: self.declared(reader)?, ..self.steered(reader, true)? })
    }

    fn embeddings(&self) -> Result<Option<&Embeddings>> {
        once(&self.embeddings, || self.library.vectors(self)).map(Option::as_deref)
    }

    fn fame(&self) -> Result<&Fame> {
        once(&self.fame, || self.upkeep.folder.resident.fame(self.store)).map(Arc::as_ref)
    }
}
