//! The files of a library's folder, and what has been opened from them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Resident;
use crate::catalogue::{Catalogue, arrays};
use crate::store::{Backups, State, THESAURUS};
use crate::text::{Analyzer, Index, STARTER_THESAURUS};
use crate::{Error, Progress, Result, files};

/// Raise this when a derived blob or file changes its layout or its formula.
const DERIVED_VERSION: i64 = 3;

type Listener = Box<dyn Fn(Progress) + Send + Sync>;

/// A value that is kept for as long as its key stays the same.
pub struct Kept<K, V>(Mutex<Option<(K, V)>>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, V: Clone> Kept<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.as_ref().filter(|kept| kept.0 == *key).map(|kept| kept.1.clone())
    }

    /// The value for `key`, which `make` gives if it is not the one kept.
    pub fn get_or(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        self.get(&key).map_or_else(|| Ok(self.keep(key, make()?)), Ok)
    }

    pub fn keep(&self, key: K, value: V) -> V {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((key, value.clone()));
        value
    }

    pub fn clear(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// A library's folder. Everything under `derived` can be deleted.
pub struct Folder {
    root: PathBuf,
    pub listener: Option<Listener>,
    analyzer: Kept<String, Analyzer>,
    catalogue: Kept<(i64, i64), Arc<Catalogue>>,
    pub index: Kept<String, Arc<Index>>,
    pub resident: Resident,
}

impl Folder {
    pub fn new(root: &Path) -> Self {
        let (analyzer, catalogue, index, resident) = Default::default();
        Self { root: root.to_owned(), listener: None, analyzer, catalogue, index, resident }
    }

    /// Makes the folder. One that is there becomes private only if it holds nothing else.
    pub fn make(&self) -> Result<()> {
        files::make_folder(&self.root).map_err(Error::at(&self.root))?;
        if fs::read_dir(&self.root).is_ok_and(|mut entries| entries.next().is_none()) {
            // Some disks have no permissions.
            let _ = files::restrict(&self.root);
        }
        Ok(())
    }

    /// Makes the folder, an empty database and a thesaurus, where they are missing.
    pub fn create(&self) -> Result<()> {
        if self.has_database()? {
            return Ok(());
        }
        self.make()?;
        let (thesaurus, database) = (self.thesaurus(), self.database());
        if !thesaurus.exists() {
            files::replace(&thesaurus, STARTER_THESAURUS.as_bytes())
                .map_err(Error::at(&thesaurus))?;
        }
        files::private().open(&database).map(drop).map_err(Error::at(&database))
    }

    /// Whether there is a database. It is an error if there has been one, which is gone or empty:
    /// a new one would hide the loss, and in time push out the backups.
    pub fn has_database(&self) -> Result<bool> {
        let length = || match fs::metadata(self.database()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            found => found.map(|file| Some(file.len())).map_err(Error::at(&self.root)),
        };
        let used = || self.derived().exists() || !self.backups().list().is_empty();
        match length()? {
            Some(1..) => Ok(true),
            // Another process may have begun the library in between.
            _ if used() && length()?.unwrap_or(0) == 0 => Err(Error::Damaged {
                path: self.database(),
                problem: "it is missing or empty (to start afresh, use a new folder)".into(),
            }),
            found => Ok(found.is_some()),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("library.sqlite")
    }

    pub fn thesaurus(&self) -> PathBuf {
        self.root.join(THESAURUS)
    }

    pub fn backups(&self) -> Backups {
        Backups::of(&self.database())
    }

    pub fn derived(&self) -> PathBuf {
        self.root.join("derived")
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.root.join(name).with_extension("lock")
    }

    pub fn report(&self, task: &'static str, done: usize, total: Option<usize>) {
        if let Some(listener) = &self.listener {
            listener(Progress { task, done, total });
        }
    }

    /// The analyzer for the thesaurus as it is now.
    pub fn analyzer(&self) -> Result<Analyzer> {
        let thesaurus = match fs::read(self.thesaurus()) {
            Ok(bytes) => encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => STARTER_THESAURUS.into(),
            Err(error) => return Err(Error::at(&self.thesaurus())(error)),
        };
        self.analyzer.get_or(thesaurus.clone(), || Ok(Analyzer::new(thesaurus)))
    }

    /// What `state.engine` is when the derived state was made by this analyzer and this program.
    pub fn engine(analyzer: &Analyzer) -> i64 {
        analyzer.fingerprint().wrapping_add(DERIVED_VERSION)
    }

    /// The files of the fit and of the recent segment.
    pub fn catalogue_files(&self, fit: i64, recent_revision: i64) -> [PathBuf; 2] {
        [format!("fit-{fit:016x}"), format!("fit-{fit:016x}-{recent_revision}")]
            .map(|name| self.derived().join(name))
    }

    /// The catalogue that `state` names, unless its files are missing or damaged.
    pub fn catalogue(&self, state: &State) -> Option<Arc<Catalogue>> {
        let Some(fit) = state.fit else { return Some(Arc::new(Catalogue::fit(&[]))) };
        let key = (fit, state.recent_revision);
        self.catalogue.get(&key).or_else(|| {
            let [fit, recent] = self.catalogue_files(key.0, key.1);
            Some(self.catalogue.keep(key, Arc::new(Catalogue::open(&fit, &recent)?)))
        })
    }

    /// The files of the catalogue that `state` names.
    fn files_of(&self, state: &State) -> impl Iterator<Item = PathBuf> + use<> {
        state.fit.map(|fit| self.catalogue_files(fit, state.recent_revision)).into_iter().flatten()
    }

    /// The files of the catalogue whose checksums fail.
    pub fn damaged_files(&self, state: &State) -> Vec<PathBuf> {
        self.files_of(state).filter(|path| arrays::Arrays::verified(path).is_none()).collect()
    }

    /// Has the catalogue and the index opened again when they are next needed.
    pub fn forget_files(&self) {
        self.catalogue.clear();
        self.index.clear();
    }

    /// Moves here the catalogue of another folder, to be that of `state`.
    pub fn take_catalogue(&self, state: &State, other: &Self, its_state: &State) -> Result<()> {
        files::make_folder(&self.derived()).map_err(Error::at(&self.derived()))?;
        let mut moves = other.files_of(its_state).zip(self.files_of(state));
        // Windows refuses to replace a file that is mapped, whose name says that it is the same.
        moves.try_for_each(|(from, to)| match fs::rename(from, &to) {
            Err(error) if !to.exists() => Err(Error::at(&to)(error)),
            _ => Ok(()),
        })
    }

    /// Moves here the thesaurus of another folder, if that has one.
    pub fn take_thesaurus(&self, other: &Self) -> Result<()> {
        if other.thesaurus().exists() {
            fs::rename(other.thesaurus(), self.thesaurus())
                .map_err(Error::at(&self.thesaurus()))?;
        }
        Ok(())
    }

    /// Deletes the catalogues that `state` does not name, and drafts that a kill left behind.
    pub fn sweep(&self, state: &State) {
        self.forget_files();
        for path in files::entries(&self.derived()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_ours = name.starts_with("fit-") || name.starts_with(".tmp");
            if is_ours && !self.files_of(state).any(|kept| kept == path) {
                // On Windows, a file that another process has mapped stays.
                let _ = fs::remove_file(path);
            }
        }
    }
}
