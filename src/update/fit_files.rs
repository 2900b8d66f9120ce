//! The fits of the papers' models and of predicted scores, as disposable files that follow the library's rule for refits.

use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::upkeep::DRIFT;
use super::{Folder, Upkeep};
use crate::catalogue::arrays::{self, Arrays};
use crate::model::hybrid::Stars;
use crate::model::{Archive, Basis, RatingTable, Recipe};
use crate::store::State;
use crate::{Error, Result, files};

/// Up to this many ratings, fitting predicted scores afresh is too quick to feel.
const LIVE: i64 = 50_000;
const STARS: &str = "stars.fit";

/// The folder of fits, as of one transaction.
pub struct FitFiles<'a> {
    pub upkeep: &'a Upkeep<'a>,
    pub state: State,
}

/// The library as it was when a fit was made.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stamp {
    engine: i64,
    nonce: i64,
    documents_revision: i64,
    documents: i64,
    ratings_revision: i64,
    ratings: i64,
    /// How many readers had been removed.
    departed: i64,
}

impl Upkeep<'_> {
    fn fits_folder(&self) -> PathBuf {
        self.folder.derived().join("models")
    }

    /// Deletes every fit. Each is made again when it is next needed.
    pub fn discard_fits(&self) -> Result<()> {
        let folder = self.fits_folder();
        files::discard(&folder).map_err(Error::at(&folder))
    }

    /// The fits that are not as they were written. All else that the models use is computed from
    /// these and the library's contents at each call.
    pub(super) fn damaged_fits(&self) -> impl Iterator<Item = PathBuf> {
        files::entries(&self.fits_folder()).filter(|path| {
            path.extension().is_some_and(|end| end == "fit") && Arrays::verified(path).is_none()
        })
    }

    /// Deletes the one fit that holds single readers' scores.
    pub fn discard_stars(&self) -> Result<()> {
        let file = self.fits_folder().join(STARS);
        files::discard(&file).map_err(Error::at(&file))
    }
}

impl FitFiles<'_> {
    /// Whether the library is large enough for [`FitFiles::stars`] to keep a file.
    pub fn freezes_stars(&self) -> bool {
        self.state.standings_ratings > LIVE
    }

    /// What the `ratings` say, or in a large library what they said at its last fit.
    pub fn stars<'r>(&self, ratings: impl Fn() -> Result<&'r RatingTable>) -> Result<Stars> {
        if !self.freezes_stars() {
            return ratings().map(Stars::fit);
        }
        let path = self.upkeep.fits_folder().join(STARS);
        if let Some((stamp, mut file)) = Arrays::open(&path).and_then(stamped)
            && stamp.ratings_revision >= self.state.standings_revision
            && stamp.departed == self.upkeep.store.departed_readers()?
            && self.is_fresh(&stamp, true)?
            && let Some(stars) = Stars::take(&mut file)
        {
            return Ok(stars);
        }
        let stars = Stars::fit(ratings()?);
        self.keep(&path, &stars.arrays())?;
        Ok(stars)
    }

    fn path(&self, recipe: &Recipe) -> PathBuf {
        let key = xxh3_64(format!("{} {}", recipe.attribute, recipe.rank).as_bytes());
        self.upkeep.fits_folder().join(format!("{key:016x}.fit"))
    }

    fn is_fresh(&self, stamp: &Stamp, follows_ratings: bool) -> Result<bool> {
        let store = self.upkeep.store;
        let documents = store.documents_changed_after(stamp.documents_revision)?.len() as i64;
        let ratings = self.state.ratings_revision - stamp.ratings_revision;
        Ok(stamp.engine == Folder::engine(self.upkeep.analyzer)
            && stamp.nonce == store.nonce(stamp.documents_revision)?
            && DRIFT * documents <= stamp.documents
            && (!follows_ratings || (0..=stamp.ratings).contains(&(DRIFT * ratings))))
    }

    fn keep(&self, path: &Path, arrays: &[&[u8]]) -> Result<()> {
        let (Upkeep { store, analyzer, .. }, state) = (self.upkeep, self.state);
        let stamp = Stamp {
            engine: Folder::engine(analyzer),
            nonce: store.nonce(state.documents_revision)?,
            documents_revision: state.documents_revision,
            documents: store.document_count()? as i64,
            ratings_revision: state.ratings_revision,
            ratings: store.rating_count()? as i64,
            departed: store.departed_readers()?,
        };
        let head = [bytemuck::bytes_of(&stamp)];
        // A fit that cannot be kept still answers, and is made again next time.
        let _ = arrays::write(path, &[&head[..], arrays].concat());
        Ok(())
    }
}

impl Archive for FitFiles<'_> {
    fn load(&self, recipe: &Recipe) -> Result<Option<Basis>> {
        let file = Arrays::verified(&self.path(recipe));
        let Some((stamp, mut file)) = file.and_then(stamped) else { return Ok(None) };
        let is_fresh = self.is_fresh(&stamp, recipe.ratings.is_some())?;
        Ok(Basis::take(&mut file).filter(|_| is_fresh))
    }

    fn make(&self, recipe: &Recipe, fit: &dyn Fn() -> Basis) -> Result<Basis> {
        self.upkeep.folder.report("Fitting the model", 0, None);
        let basis = fit();
        self.keep(&self.path(recipe), &basis.arrays())?;
        Ok(basis)
    }
}

/// A file's stamp, and the arrays of its fit.
fn stamped(mut file: Arrays) -> Option<(Stamp, Arrays)> {
    Some((*file.take()?.first()?, file))
}
