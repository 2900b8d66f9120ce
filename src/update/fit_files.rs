//! The fits of the papers' models, as disposable files that follow the library's rule for refits.

use std::fs;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::upkeep::DRIFT;
use super::{Folder, Upkeep};
use crate::catalogue::arrays::{self, Arrays};
use crate::model::{Archive, Basis, Recipe};
use crate::store::State;
use crate::{Error, Result, files};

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
}

impl Upkeep<'_> {
    fn fits_folder(&self) -> PathBuf {
        self.folder.derived().join("models")
    }

    /// Deletes every fit. Each is made again when it is next needed.
    pub fn discard_fits(&self) -> Result<()> {
        let folder = self.fits_folder();
        files::remove(&folder).map_err(Error::at(&folder))
    }
}

impl FitFiles<'_> {
    /// The fits that are not as they were written. All else that the models use is computed from
    /// these and the library's contents at each call.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(self.upkeep.fits_folder()).into_iter().flatten().flatten();
        let fits = entries.map(|entry| entry.path());
        fits.filter(|path| path.extension().is_some_and(|end| end == "fit") && read(path).is_none())
            .map(|path| format!("the model fit {} is damaged", path.display()))
    }

    fn path(&self, recipe: &Recipe) -> PathBuf {
        let key = xxh3_64(format!("{} {}", recipe.attribute, recipe.rank).as_bytes());
        self.upkeep.fits_folder().join(format!("{key:016x}.fit"))
    }

    fn is_fresh(&self, stamp: &Stamp, recipe: &Recipe) -> Result<bool> {
        let store = self.upkeep.store;
        let documents = store.documents_changed_after(stamp.documents_revision)?.len() as i64;
        let ratings = self.state.ratings_revision - stamp.ratings_revision;
        Ok(stamp.engine == Folder::engine(self.upkeep.analyzer)
            && stamp.nonce == store.nonce(stamp.documents_revision)?
            && DRIFT * documents <= stamp.documents
            && (recipe.ratings.is_none() || (0..=stamp.ratings).contains(&(DRIFT * ratings))))
    }
}

impl Archive for FitFiles<'_> {
    fn load(&self, recipe: &Recipe) -> Result<Option<Basis>> {
        let Some((stamp, basis)) = read(&self.path(recipe)) else { return Ok(None) };
        Ok(self.is_fresh(&stamp, recipe)?.then_some(basis))
    }

    fn make(&self, recipe: &Recipe, fit: &dyn Fn() -> Basis) -> Result<Basis> {
        let (Upkeep { folder, store, analyzer }, state) = (self.upkeep, self.state);
        folder.report("Fitting the model", 0, None);
        let stamp = Stamp {
            engine: Folder::engine(analyzer),
            nonce: store.nonce(state.documents_revision)?,
            documents_revision: state.documents_revision,
            documents: store.document_count()? as i64,
            ratings_revision: state.ratings_revision,
            ratings: store.rating_count()? as i64,
        };
        let basis = fit();
        let head = [bytemuck::bytes_of(&stamp)];
        // A fit that cannot be kept still answers, and is made again next time.
        let _ = arrays::write(&self.path(recipe), &[&head[..], &basis.arrays()].concat());
        Ok(basis)
    }
}

fn read(path: &Path) -> Option<(Stamp, Basis)> {
    let mut file = Arrays::verified(path)?;
    Some((*file.take::<Stamp>()?.first()?, Basis::take(&mut file)?))
}
