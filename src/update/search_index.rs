//! Keeping the search index abreast of the log of document changes.
//!
//! The index is stamped with the revision that it holds. It commits after SQLite does, so after a
//! kill it is merely behind, and whoever next needs it brings it up to date.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::Upkeep;
use crate::ids::DocumentId;
use crate::store::Lock;
use crate::text::{Index, Writer};
use crate::{Error, Result, files};

/// Documents are read this many at a time.
const FEW: usize = 100;
/// After a rest this long in a bulk write, what it has brought so far can be searched.
const LULL: Duration = Duration::from_secs(2);
/// How often the index looks for a bulk write's commits.
const PAUSE: Duration = Duration::from_millis(5);

impl Upkeep<'_> {
    /// The index as of the caller's transaction or later. While somebody else is updating it, an
    /// older one will do.
    pub fn index(&self) -> Result<Arc<Index>> {
        let stamp = self.stamp(self.latest()?)?;
        if let Some(index) = self.folder.index.get(&stamp) {
            return Ok(index);
        }
        let index = match self.usable_index()? {
            Some((index, _)) if index.stamp() == stamp && self.is_sealed(&index) => index,
            Some((index, _)) => match Lock::attempt(&self.folder.lock("index")) {
                Ok(Some(lock)) => self.update_index(&lock, &stamp)?,
                _ => return Ok(Arc::new(index)),
            },
            None => self.update_index(&Lock::wait(&self.folder.lock("index"))?, &stamp)?,
        };
        Ok(self.folder.index.keep(stamp, Arc::new(index)))
    }

    /// Indexes the documents that another connection commits, as it does so, until `ended` is
    /// disconnected. It is called outside any transaction.
    pub fn index_alongside(&self, ended: &Receiver<()>) -> Result<()> {
        let goes_on = || ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout);
        let mut reached = self.store.read(|| self.index().and_then(|_| self.latest()))?;
        while goes_on() {
            if self.latest()? > reached {
                reached = self.index_until_lull(&goes_on)?;
            }
        }
        Ok(())
    }

    /// Follows the change log until it rests, and only then lets searches see the result. Returns
    /// the revision up to which there is nothing more to do for it.
    pub(super) fn index_until_lull(&self, goes_on: &impl Fn() -> bool) -> Result<i64> {
        let lock = Lock::attempt(&self.folder.lock("index"))?;
        let usable = self.store.read(|| self.usable_index())?;
        let Some((index, mut reached)) =
            usable.filter(|(index, _)| lock.is_some() && self.is_sealed(index))
        else {
            return self.latest();
        };
        let (mut writer, mut busy) = (index.writer()?, Instant::now());
        loop {
            let is_last = !goes_on();
            let news = || Ok((self.store.documents_changed_after(reached)?, self.latest()?));
            let changed;
            (changed, reached) = self.store.read(news)?;
            self.put_all(&mut writer, &changed, is_last)?;
            if is_last || changed.is_empty() && busy.elapsed() > LULL {
                break;
            } else if !changed.is_empty() {
                busy = Instant::now();
            }
        }
        writer.commit(&self.stamp(reached)?)?;
        self.seal_index();
        Ok(reached)
    }

    fn latest(&self) -> Result<i64> {
        Ok(self.store.state()?.documents_revision)
    }

    /// Deletes the index, so that it is made again.
    pub fn discard_index(&self) -> Result<()> {
        self.empty_index_folder(&Lock::wait(&self.folder.lock("index"))?)
    }

    /// Deletes the index if it is damaged. Returns whether it was.
    pub(super) fn discard_damaged_index(&self) -> bool {
        let opened = Index::open(&self.index_folder(), self.analyzer);
        opened.is_ok_and(|index| !is_sound(&index)) && self.discard_index().is_ok()
    }

    fn index_folder(&self) -> PathBuf {
        self.folder.derived().join("index")
    }

    /// Whether every file that the index needs is there, and none has been written to.
    fn is_sealed(&self, index: &Index) -> bool {
        let folder = self.index_folder();
        let mut paths = index.files().chain(["meta.json".as_ref()]).map(|name| folder.join(name));
        paths.all(|path| path.metadata().is_ok_and(|file| files::is_sealed(&file)))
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
        let ahead = || Ok::<_, Error>(revision > self.latest()? && self.store.is_overtaken()?);
        Ok((index.stamp() == self.stamp(revision)? || ahead()?).then_some((index, revision)))
    }

    fn update_index(&self, lock: &Lock, stamp: &str) -> Result<Index> {
        let usable = self.usable_index()?;
        let index = match usable.filter(|(index, _)| self.is_sealed(index) || is_sound(index)) {
            Some((index, revision)) => self.catch_up_index(index, revision, stamp)?,
            None => None,
        };
        let index = index.map_or_else(|| self.make_index(lock, stamp), Ok)?;
        self.seal_index();
        Ok(index)
    }

    fn seal_index(&self) {
        for path in files::entries(&self.index_folder()) {
            // Tantivy makes its files readable to all, though inside a private folder.
            let _ = files::restrict(&path);
            files::seal(&path);
        }
    }

    /// None if the index cannot be updated, and so has to be made again.
    fn catch_up_index(&self, index: Index, revision: i64, stamp: &str) -> Result<Option<Index>> {
        if revision >= self.latest()? {
            return Ok(Some(index));
        }
        let changed = self.store.documents_changed_after(revision)?;
        let updated = index.writer().and_then(|mut writer| {
            self.put_all(&mut writer, &changed, true)?;
            writer.commit(stamp)
        });
        Ok(updated.ok())
    }

    /// Outside a transaction, each few are read in one that is too short to hold up a writer.
    fn put_all(&self, writer: &mut Writer, documents: &[DocumentId], aloud: bool) -> Result<()> {
        for (done, some) in (0..).step_by(FEW).zip(documents.chunks(FEW)) {
            if aloud {
                self.folder.report("Indexing", done, Some(documents.len()));
            }
            let read =
                || some.iter().map(|&id| self.store.document(id)).collect::<Result<Vec<_>>>();
            for (&id, record) in some.iter().zip(self.store.read(read)?) {
                writer.put(id, record.as_ref())?;
            }
        }
        Ok(())
    }

    fn make_index(&self, lock: &Lock, stamp: &str) -> Result<Index> {
        self.empty_index_folder(lock)?;
        let index = Index::create(&self.index_folder(), self.analyzer)?;
        let documents: Vec<_> = self.store.document_names()?.iter().map(|named| named.0).collect();
        let mut writer = index.writer()?;
        self.put_all(&mut writer, &documents, true)?;
        writer.commit(stamp)
    }

    fn empty_index_folder(&self, _lock: &Lock) -> Result<()> {
        let folder = self.index_folder();
        self.folder.index.clear();
        // Whoever opens the index just now can leave a lock file in the way, once.
        let removed = files::discard(&folder).or_else(|_| files::discard(&folder));
        removed.and_then(|()| files::make_folder(&folder)).map_err(Error::at(&folder))
    }
}

fn is_sound(index: &Index) -> bool {
    matches!(index.verified_documents(), Ok(Some(_)))
}
