//! Importing documents.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::relay::{Handover, relay};
use super::{Library, collections, find};
use crate::formats::{self, Rejection, Sink};
use crate::ids::RecordId;
use crate::store::Store;
use crate::text::Analyzer;
use crate::update::Upkeep;
use crate::update::documents::{Intake, Outcome, Prepared};
use crate::update::ratings;
use crate::{Record, Result, Shelving};

/// Records are analysed this many at a time, and up to `LEAD` batches ahead of the store.
const BATCH: usize = 250;
const LEAD: usize = 24;
/// A commit's likes are one change to undo, so an import with likes never commits fewer than this.
const LIKED_BATCH: usize = 5_000;
/// A commit rewrites most pages of the lookups, so a larger library takes more records in one.
const COMMIT: (usize, usize) = (5_000, 50_000);
/// While input is slow, this is how often the import looks whether another writer is waiting.
const PATIENCE: Duration = Duration::from_millis(5);
const SAMPLE_PAPERS: &str = include_str!("../../data/papers.jsonl");
const SAMPLE_RATINGS: &str = include_str!("../../data/ratings.csv");

/// What to do with the records besides adding them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportOptions {
    /// Whose collections and likes they become.
    pub reader: String,
    /// File them in this collection.
    pub collection: Option<String>,
    /// Record them as the reader's own.
    pub liked: bool,
    /// Record only those in these Zotero collections, and in those below them, as the reader's own.
    pub liked_in: Vec<String>,
    /// They come from a followed source, and not from the user.
    pub fetched: bool,
    /// Report what would happen, and change nothing.
    pub dry_run: bool,
    /// The reader shares the library and does not own it. Papers that it has stay as they are,
    /// and new ones come without what is personal in them.
    pub guest: bool,
}

/// What an import did. `read` = `added` + `merged` + `rejected`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ImportReport {
    /// How many records the files held.
    pub read: usize,
    /// How many were new works.
    pub added: usize,
    /// How many described a work that the library had.
    pub merged: usize,
    /// How many could not be used.
    pub rejected: usize,
    /// How many are the reader's own.
    pub liked: usize,
    /// How many of those added have no abstract.
    pub without_abstract: usize,
    /// Why each rejected record, and each unreadable file, was passed over.
    pub problems: Vec<String>,
}

/// One file's next records.
struct Batch {
    file: String,
    records: Vec<Prepared>,
}

impl Library {
    /// Imports the bytes of one file, which messages call `name`.
    pub fn import_bytes(
        &self,
        name: &str,
        bytes: &[u8],
        options: &ImportOptions,
    ) -> Result<ImportReport> {
        let vet = |record: Record| if options.guest { record.impersonal() } else { record };
        let report = self.import_all(&[name.into()], options, |_, sink| {
            formats::read(name, bytes, &mut |entry| sink(entry.map(vet)))
        })?;
        if !options.dry_run {
            self.embed_arrivals()?;
        }
        Ok(report)
    }

    /// Imports the built-in sample: well-known papers, and synthetic readers' ratings of them.
    pub fn import_sample(&self) -> Result<()> {
        self.import_bytes("the sample", SAMPLE_PAPERS.as_bytes(), &ImportOptions::default())?;
        self.import_ratings("the sample", SAMPLE_RATINGS.as_bytes(), "me", None).map(drop)
    }

    /// One thread reads and analyses the files while this one stores what it has finished.
    pub(super) fn import_all(
        &self,
        files: &[String],
        options: &ImportOptions,
        read: impl Fn(usize, Sink) -> Result<()> + Sync,
    ) -> Result<ImportReport> {
        let collection = options.collection.as_deref().map(collections::vetted).transpose()?;
        let options = &ImportOptions { collection, ..options.clone() };
        let import = |upkeep: &Upkeep| {
            let mut report = ImportReport::default();
            let liking = options.liked || !options.liked_in.is_empty();
            let (size, lead) = if liking { (LIKED_BATCH, 1) } else { (BATCH, LEAD) };
            let reading =
                |send: Handover<_>| Ok(read_batches(files, &read, upkeep.analyzer, size, send));
            let unread = relay(lead, reading, |batches| {
                while let Ok(first) = batches.recv() {
                    let store = || store_some(upkeep, first, &batches, options, &mut report);
                    if options.dry_run { store() } else { upkeep.store.write(store) }?;
                    self.folder.report("Importing", report.added + report.merged, None);
                }
                Ok(())
            })?;
            report.rejected += unread.rejected;
            report.problems.extend(unread.problems);
            report.read = report.added + report.merged + report.rejected;
            Ok(report)
        };
        if options.dry_run {
            // On the library itself, the trial would keep every other writer waiting.
            self.with_upkeep(|upkeep| {
                let trial = |store: &Store| store.read(|| import(&Upkeep { store, ..*upkeep }));
                let outcome = upkeep.store.scratch_copy().and_then(|store| trial(&store));
                outcome.map_err(|error| error.in_copy(&std::env::temp_dir()))
            })
        } else {
            self.bulk(import)
        }
    }
}

/// Returns what could not be read.
fn read_batches(
    files: &[String],
    read: &impl Fn(usize, Sink) -> Result<()>,
    analyzer: &Analyzer,
    size: usize,
    send: Handover<Batch>,
) -> ImportReport {
    let mut unread = ImportReport::default();
    for (at, file) in files.iter().enumerate() {
        let send = |records: Vec<Record>| {
            let records =
                records.into_par_iter().map(|record| Prepared::new(record, analyzer)).collect();
            send(Batch { file: file.clone(), records })
        };
        let mut records = Vec::new();
        let outcome = read(at, &mut |entry| {
            match entry {
                Ok(record) => records.push(record),
                Err(rejection) => unread.reject(&rejection),
            }
            if records.len() < size { Ok(()) } else { send(std::mem::take(&mut records)) }
        });
        unread.problems.extend(outcome.err().map(|error| error.to_string()));
        if send(records).is_err() {
            break;
        }
    }
    unread
}

/// Stores batches until a commit is due, or another writer wants a turn.
fn store_some(
    upkeep: &Upkeep,
    first: Batch,
    rest: &Receiver<Batch>,
    options: &ImportOptions,
    report: &mut ImportReport,
) -> Result<()> {
    let mut room = (upkeep.store.next_record()?.0 as usize / 10).clamp(COMMIT.0, COMMIT.1);
    let (mut taken, mut next) = (Vec::new(), Ok(first));
    while !matches!(next, Err(RecvTimeoutError::Disconnected)) {
        if let Ok(batch) = &mut next {
            room = room.saturating_sub(batch.records.len());
            store_batch(upkeep, batch, options, report, &mut taken)?;
        }
        if room == 0 || !options.dry_run && upkeep.store.is_wanted()? {
            break;
        }
        next = rest.recv_timeout(PATIENCE);
    }
    report.liked += own(upkeep.store, &taken, options)?;
    file(upkeep.store, &taken, options)
}

fn store_batch(
    upkeep: &Upkeep,
    batch: &mut Batch,
    options: &ImportOptions,
    report: &mut ImportReport,
    taken: &mut Vec<(RecordId, Shelving)>,
) -> Result<()> {
    let mut intake = Intake::new(upkeep.store, upkeep.analyzer, options.fetched)?;
    intake.adds_only = options.guest;
    for new in &mut batch.records {
        match intake.take(new)? {
            Outcome::Added(target) => {
                report.added += 1;
                report.without_abstract += usize::from(new.record.summary.is_empty());
                taken.push((target.record, std::mem::take(&mut new.shelving)));
            }
            Outcome::Merged(target) => {
                report.merged += 1;
                taken.push((target.record, std::mem::take(&mut new.shelving)));
            }
            Outcome::Clash(title) => {
                let problem = format!(
                    "this id belongs to another paper, “{title}”: give this one another id"
                );
                report.reject(&Rejection::new(&batch.file, None, &new.record.id, problem));
            }
        }
    }
    intake.finish()
}

fn file(store: &Store, taken: &[(RecordId, Shelving)], options: &ImportOptions) -> Result<()> {
    let mut filed = BTreeMap::<&str, Vec<_>>::new();
    for (record, shelving) in taken {
        for name in shelving.collections.iter().chain(&options.collection) {
            filed.entry(name).or_default().push(*record);
        }
    }
    filed.into_iter().try_for_each(|(name, records)| {
        collections::file(store, ratings::enrol(store, &options.reader)?, name, &records)
    })
}

/// Returns how many of the records are the reader's own.
fn own(store: &Store, taken: &[(RecordId, Shelving)], options: &ImportOptions) -> Result<usize> {
    let now = crate::now();
    let own = taken.iter().filter(|(_, shelving)| options.likes(shelving));
    let own: BTreeMap<_, _> =
        own.map(|(id, shelving)| (*id, shelving.added.unwrap_or(now))).collect();
    let count = own.len();
    if count > 0 {
        let reader = ratings::enrol(store, &options.reader)?;
        store.postpone(ratings::own(store, reader, own)?.then_some(reader))?;
    }
    Ok(count)
}

impl ImportOptions {
    fn likes(&self, shelving: &Shelving) -> bool {
        let holds = |name: &String| {
            shelving
                .collections
                .iter()
                .any(|path| find::below(path, &formats::name(name)).is_some())
        };
        let chosen =
            if self.liked_in.is_empty() { self.liked } else { self.liked_in.iter().any(holds) };
        chosen && !shelving.by_others
    }
}

impl ImportReport {
    fn reject(&mut self, rejection: &Rejection) {
        self.rejected += 1;
        self.problems.push(rejection.to_string());
    }
}
