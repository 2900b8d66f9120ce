//! Seeing, making and undoing merges; correcting and removing documents.

use itertools::Itertools;
use serde::Serialize;

use super::Library;
use super::find::Finder;
use crate::identity;
use crate::ids::DocumentId;
use crate::record::Corrections;
use crate::store::{Store, StoredRecord};
use crate::text::Analyzer;
use crate::update::documents::name_key;
use crate::update::grouping;
use crate::{Error, Occasion, Rating, Record, Result, formats};

/// A document, and the records that it was made from.
#[derive(Clone, Debug, Serialize)]
pub struct Merge {
    /// The document.
    pub document: Record,
    /// Its records as imported, oldest first. [`Library::split`] counts them from 1.
    pub records: Vec<Record>,
}

/// What was removed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Removal {
    /// The documents.
    pub documents: Vec<Record>,
    /// The ratings and marks that went with them.
    pub ratings: Vec<RemovedRating>,
}

/// A rating that went with its document.
#[derive(Clone, Debug, Serialize)]
pub struct RemovedRating {
    /// Whose it was.
    pub reader: String,
    /// The document's id.
    pub document: String,
    /// What it said.
    #[serde(flatten)]
    pub rating: Rating,
}

impl Library {
    /// The records of one document, or else of every document that has several, the latest first.
    pub fn merges(&self, document: Option<&str>) -> Result<Vec<Merge>> {
        self.stored(|store| {
            let documents = match document {
                Some(name) => vec![Finder::new(store).find(name)?.document],
                None => store.merged_documents()?,
            };
            documents.into_iter().map(|document| merge_of(store, document)).collect()
        })
    }

    /// Makes two documents one. Of a reader's two ratings the later counts, and both are kept.
    pub fn merge(&self, one: &str, other: &str) -> Result<Merge> {
        self.curate(|store, analyzer| {
            let finder = Finder::new(store);
            let (a, b) = (finder.find(one)?.document, finder.find(other)?.document);
            if a == b {
                let problem = format!("'{one}' and '{other}' are one document already");
                return Err(Error::Invalid(problem));
            }
            merge_of(store, grouping::join(store, analyzer, a, b)?)
        })
    }

    /// Undoes a merge for good: the records with these `numbers` become a document of their own,
    /// or with none given, every record does. Ratings follow the records that they were given to.
    pub fn split(&self, document: &str, numbers: &[usize]) -> Result<Vec<Record>> {
        self.curate(|store, analyzer| {
            let records = store.records(Finder::new(store).find(document)?.document)?;
            let documents = grouping::split(store, analyzer, parts(document, records, numbers)?)?;
            documents.into_iter().map(|id| Ok(store.document(id)?.unwrap_or_default())).collect()
        })
    }

    /// Sets the named fields of a document, and clears those given as empty. The corrections
    /// outlast any import, and the imported records stay as they are.
    pub fn edit(&self, document: &str, fields: &[(String, String)]) -> Result<Record> {
        let corrections = fields.iter().map(|(field, text)| formats::correction(field, text));
        let corrections: Corrections = corrections.collect::<Result<_>>()?;
        self.curate(|store, analyzer| {
            let target = Finder::new(store).find(document)?;
            let edited = grouping::correct(store, analyzer, target, Some(&corrections))?;
            refuse_twin(store, target.document, &edited, &corrections)?;
            Ok(edited)
        })
    }

    /// Takes back every correction of a document.
    pub fn revert(&self, document: &str) -> Result<Record> {
        self.curate(|store, analyzer| {
            grouping::correct(store, analyzer, Finder::new(store).find(document)?, None)
        })
    }

    /// Removes documents with their ratings: all of them or none. Unless `force`, it refuses if
    /// anyone but `reader` has rated or marked one. If ratings go, a backup is made first.
    pub fn remove(
        &self,
        reader: &str,
        documents: &[impl AsRef<str>],
        force: bool,
    ) -> Result<Removal> {
        let plan = |store: &Store| {
            let documents = Finder::new(store).find_all(documents)?;
            let documents = documents.iter().map(|target| target.document).collect_vec();
            let removal = removal_of(store, &documents)?;
            let others = removal.ratings.iter().map(|r| &r.reader).filter(|name| *name != reader);
            let others = others.sorted().dedup().collect_vec();
            if !force && !others.is_empty() {
                let more = if others.len() > 5 { " and others" } else { "" };
                return Err(Error::Invalid(format!(
                    "nothing was removed, because ratings by {}{more} would go too. --force removes them",
                    others.iter().take(5).join(", ")
                )));
            }
            Ok((documents, removal))
        };
        if !self.stored(plan)?.1.ratings.is_empty() {
            self.add_backup(Occasion::Removal)?;
        }
        self.curate(|store, _| {
            let (documents, removal) = plan(store)?;
            grouping::remove(store, &documents).map(|()| removal)
        })
    }

    /// Changes documents in one transaction, and has the catalogue, profiles and index follow.
    fn curate<T>(&self, work: impl FnOnce(&Store, &Analyzer) -> Result<T>) -> Result<T> {
        self.bulk(|upkeep| upkeep.store.write(|| work(upkeep.store, upkeep.analyzer)))
    }
}

fn merge_of(store: &Store, document: DocumentId) -> Result<Merge> {
    let stored = store.records(document)?;
    let records = stored.iter().map(|r| Record { id: r.name.clone(), ..r.record.clone() });
    Ok(Merge {
        records: records.collect(),
        document: StoredRecord::merge(stored).unwrap_or_default(),
    })
}

/// The groups into which a split parts the records. Unless numbered, versions of one id stay one.
fn parts(
    document: &str,
    records: Vec<StoredRecord>,
    numbers: &[usize],
) -> Result<Vec<Vec<StoredRecord>>> {
    let count = records.len();
    let parts = (1..).zip(records).into_group_map_by(|(number, stored)| match numbers {
        [] => (false, stored.name.clone()),
        _ => (numbers.contains(number), String::new()),
    });
    if count == 1 {
        return Err(Error::Invalid(format!("'{document}' is one record, and not a merge")));
    }
    if parts.len() == 1 || numbers.iter().any(|number| !(1..=count).contains(number)) {
        return Err(Error::Invalid(format!(
            "name the records to take out of '{document}': some of 1 to {count}, as `docrec merges` numbers them"
        )));
    }
    Ok(parts.into_values().map(|part| part.into_iter().map(|pair| pair.1).collect()).collect())
}

/// An identifier that is given by hand must not make a second document of a work.
fn refuse_twin(store: &Store, own: DocumentId, edited: &Record, given: &Corrections) -> Result<()> {
    let identifiers = ["doi", "arxiv", "pmid"].map(|field| given.get(field)?.as_str());
    for identifier in identifiers.into_iter().flatten() {
        for other in store.documents_by_key(name_key(identifier))? {
            let known = StoredRecord::corrected(&store.records(other)?);
            if other != own && identity::identified(edited, &known) {
                let other = store.document(other)?.unwrap_or_default();
                return Err(Error::Invalid(format!(
                    "{identifier} belongs to “{}”. If they are one work: docrec merge {} {}",
                    other.short_title(70),
                    edited.short_id(),
                    other.short_id()
                )));
            }
        }
    }
    Ok(())
}

fn removal_of(store: &Store, documents: &[DocumentId]) -> Result<Removal> {
    let named = |reader| store.reader_name(reader).map(|name| (reader, name));
    let mut readers: Vec<_> =
        store.raters(documents)?.into_iter().unique().map(named).try_collect()?;
    readers.sort_unstable_by(|a, b| a.1.cmp(&b.1));
    let mut removal = Removal::default();
    for &id in documents {
        let document = store.document(id)?.unwrap_or_default();
        for (reader, name) in &readers {
            removal.ratings.extend(store.rating(*reader, id)?.map(|rating| RemovedRating {
                reader: name.clone(),
                document: document.id.clone(),
                rating,
            }));
        }
        removal.documents.push(document);
    }
    Ok(removal)
}
