//! Keeping the search index abreast of the log of document changes.
//!
//! The index is stamped with the revision that it holds. It commits after SQLite does, so after a
//! kill it is merely behind, and whoever next needs it brings it up to date.

use std::fs::{self, DirEntry};
use std::path::PathBuf;
use std::sync::Arc;

use super::Upkeep;
use crate::store::Lock;
use crate::text::Index;
use crate::{Error, Record, Result, files};

impl Upkeep<'_> {
    /// The index as of the caller's transaction or later. While somebody else is updating it, an
    /// older one will do.
    pub fn index(&self) -> Result<Arc<Index>> {
        let stamp = self.stamp(self.store.state()?.documents_revision)?;
        if let Some(index) = self.folder.index.get(&stamp) {
            return Ok(index);
        }
        let index = match self.usable_index()? {
            Some((index, _)) if index.stamp() == stamp && self.index_is_sealed() => index,
            Some((index, _)) => match Lock::attempt(&self.folder.lock("index")) {
                Ok(Some(lock)) => self.update_index(&lock, &stamp)?,
                _ => return Ok(Arc::new(index)),
            },
            None => self.update_index(&Lock::wait(&self.folder.lock("index"))?, &stamp)?,
        };
        Ok(self.folder.index.keep(stamp, Arc::new(index)))
    }

    /// Deletes the index, so that it is made again.
    pub fn discard_index(&self) -> Result<()> {
        self.empty_index_folder(&Lock::wait(&self.folder.lock("index"))?)
    }

    /// Verifies the catalogue and the index, sealed or not, and deletes what is damaged so that it
    /// is made again. Returns whether anything was.
    pub fn discard_damaged(&self) -> Result<bool> {
        let opened = Index::open(&self.index_folder(), self.analyzer);
        let index = opened.is_ok_and(|index| !is_sound(&index)) && self.discard_index().is_ok();
        Ok(self.folder.discard_damaged(&self.store.state()?) || index)
    }

    fn index_folder(&self) -> PathBuf {
        self.folder.derived().join("index")
    }

    fn index_files(&self) -> impl Iterator<Item = DirEntry> {
        fs::read_dir(self.index_folder()).into_iter().flatten().flatten()
    }

    fn index_is_sealed(&self) -> bool {
        let sealed = |file: fs::Metadata| file.len() == 0 || files::is_sealed(&file);
        self.index_files().all(|entry| entry.metadata().is_ok_and(sealed))
    }

    fn stamp(&self, revision: i64) -> Result<String> {
        let (nonce, engine) = (self.store.nonce(revision)?, super::Folder::engine(self.analyzer));
        Ok(format!("{revision} {nonce} {engine}"))
    }

    /// The index on disk with its revision, if it comes from this history and this analyzer.
    fn usable_index(&self) -> Result<Option<(Index, i64)>> {
        let Ok(index) = Index::open(&self.index_folder(), self.analyzer) else {
            return Ok(None);
        };
        let Some(revision) = index.stamp().split(' ').next().and_then(|text| text.parse().ok())
        else {
            return Ok(None);
        };
        // An index can be ahead of the caller's transaction, which then cannot vouch for it.
        let ahead = || {
            Ok::<_, Error>(
                revision > self.store.state()?.documents_revision && self.store.is_overtaken()?,
            )
        };
        Ok((index.stamp() == self.stamp(revision)? || ahead()?).then_some((index, revision)))
    }

    fn update_index(&self, lock: &Lock, stamp: &str) -> Result<Index> {
        let usable = self.usable_index()?;
        let index = match usable.filter(|(index, _)| self.index_is_sealed() || is_sound(index)) {
            Some((index, revision)) => self.catch_up_index(index, revision, stamp)?,
            None => None,
        };
        let index = index.map_or_else(|| self.make_index(lock, stamp), Ok)?;
        for path in self.index_files().map(|entry| entry.path()) {
            // Tantivy makes its files readable to all, though inside a private folder.
            let _ = files::restrict(&path);
            files::seal(&path);
        }
        Ok(index)
    }

    /// None if the index cannot be updated, and so has to be made again.
    fn catch_up_index(&self, index: Index, revision: i64, stamp: &str) -> Result<Option<Index>> {
        if revision >= self.store.state()?.documents_revision {
            return Ok(Some(index));
        }
        let changed = self.store.documents_changed_after(revision)?;
        let updated = index.update(stamp, &changed, |add| {
            for (done, &id) in changed.iter().enumerate() {
                self.folder.report("Indexing", done, Some(changed.len()));
                self.store.document(id)?.map_or(Ok(()), |record| add(id, &record))?;
            }
            Ok(())
        });
        Ok(updated.ok())
    }

    fn make_index(&self, lock: &Lock, stamp: &str) -> Result<Index> {
        self.empty_index_folder(lock)?;
        let (total, mut done) = (self.store.document_count()?, 0);
        Index::create(&self.index_folder(), self.analyzer)?.update(stamp, &[], |add| {
            self.store.each_document(|id, record: Record| {
                done += 1;
                self.folder.report("Indexing", done, Some(total));
                add(id, &record)
            })
        })
    }

    fn empty_index_folder(&self, _lock: &Lock) -> Result<()> {
        let folder = self.index_folder();
        self.folder.index.clear();
        // Whoever opens the index just now can leave a lock file in the way, once.
        let removed = files::remove(&folder).or_else(|_| files::remove(&folder));
        removed.and_then(|()| files::make_folder(&folder)).map_err(Error::at(&folder))
    }
}

fn is_sound(index: &Index) -> bool {
    matches!(index.verified_documents(), Ok(Some(_)))
}
