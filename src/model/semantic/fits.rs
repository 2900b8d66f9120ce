//! What the papers' models fit, made on first use and shared.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Attribute, Basis, Records, Values};
use crate::Result;

/// What a [`Basis`] is made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// With its class.
    pub attribute: Attribute,
    /// The rank of an LSA basis, and 0 for a clustering.
    pub rank: usize,
    /// A hash of the ratings, for a fit that is made from them.
    pub ratings: Option<u64>,
}

/// Where fits outlive the process.
pub trait Archive: Sync {
    /// The fit for `recipe`, unless there is none or the library has drifted too far from it.
    fn load(&self, recipe: &Recipe) -> Result<Option<Basis>>;
    /// Makes a fit by `fit`, and keeps it if it can.
    fn make(&self, recipe: &Recipe, fit: &dyn Fn() -> Basis) -> Result<Basis>;
}

/// The documents' attributes, and everything fitted to them so far. One serves any number of
/// models and of sets of ratings.
pub struct Fits<'a> {
    records: &'a dyn Records,
    archive: Option<&'a dyn Archive>,
    values: OnceLock<Values>,
    bases: Mutex<FxHashMap<Recipe, Arc<Basis>>>,
    remarks: Mutex<Vec<String>>,
}

impl<'a> Fits<'a> {
    /// Fits that stay in memory.
    pub fn new(records: &'a dyn Records) -> Self {
        let (values, bases, remarks) = Default::default();
        Self { records, archive: None, values, bases, remarks }
    }

    /// Fits that are kept in `archive`, for models of the library's own ratings.
    pub fn kept_in(self, archive: &'a dyn Archive) -> Self {
        Self { archive: Some(archive), ..self }
    }

    pub fn values(&self) -> Result<&Values> {
        match self.values.get() {
            Some(values) => Ok(values),
            None => Values::read(self.records).map(|values| self.values.get_or_init(|| values)),
        }
    }

    /// [`Values::places`], without reading the documents.
    pub fn places(&self) -> Result<Vec<Option<u32>>> {
        Ok(super::places(&self.records.by_name()?))
    }

    /// The basis for `recipe`, made by `fit` unless it is known. No lock is held meanwhile, because
    /// a thread that waits for rayon may take up another model.
    pub fn basis(&self, recipe: Recipe, fit: impl Fn() -> Basis) -> Result<Arc<Basis>> {
        if let Some(basis) = locked(&self.bases).get(&recipe) {
            return Ok(basis.clone());
        }
        let basis = match self.archive {
            Some(archive) => {
                archive.load(&recipe)?.map_or_else(|| archive.make(&recipe, &fit), Ok)?
            }
            None => fit(),
        };
        Ok(locked(&self.bases).entry(recipe).or_insert(Arc::new(basis)).clone())
    }

    pub fn remark(&self, text: String) {
        let mut remarks = locked(&self.remarks);
        if !remarks.contains(&text) {
            remarks.push(text);
        }
    }

    /// What the user should be told of the models built so far.
    pub fn remarks(&self) -> Vec<String> {
        locked(&self.remarks).clone()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
