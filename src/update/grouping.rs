//! Joining, splitting, correcting and removing documents, inside the caller's transaction.
//!
//! A document has the number of its oldest record, and no two documents have records of one name.

use itertools::Itertools;

use super::documents::lookup_keys;
use super::ratings::Target;
use crate::catalogue::Features;
use crate::identity::fold;
use crate::ids::{DocumentId, ReaderId};
use crate::record::{Corrections, short_code};
use crate::store::{Store, StoredRecord};
use crate::text::Analyzer;
use crate::{Record, Result, embedding};

/// Works out a document's name, title and features again from its records. The caller logs it.
pub fn regroup(store: &Store, analyzer: &Analyzer, document: DocumentId) -> Result<()> {
    let Some(merged) = store.document(document)? else { return Ok(()) };
    store.outdate_embedding(document, embedding::fingerprint(&embedding::text(&merged)))?;
    store.put_document(document, &merged.id, &fold(&merged.title), &Features::of(&merged, analyzer))
}

/// Makes two documents one, which is returned.
pub fn join(
    store: &Store,
    analyzer: &Analyzer,
    a: DocumentId,
    b: DocumentId,
) -> Result<DocumentId> {
    let (kept, gone) = (a.min(b), a.max(b));
    touch_raters(store, &[gone])?;
    for stored in store.records(gone)? {
        store.move_record(stored.id, gone, kept)?;
    }
    store.drop_document(gone)?;
    regroup(store, analyzer, kept)?;
    store.log_documents(&[kept, gone])?;
    Ok(kept)
}

/// Makes a document of each part of one document's records, for good. Each part is oldest first.
pub fn split(
    store: &Store,
    analyzer: &Analyzer,
    mut parts: Vec<Vec<StoredRecord>>,
) -> Result<Vec<DocumentId>> {
    parts.sort_by_key(|part| part[0].id);
    let documents = parts.iter().map(|part| DocumentId(part[0].id.0)).collect_vec();
    touch_raters(store, &documents[..1])?;
    for (at, (part, &document)) in parts.iter().zip(&documents).enumerate().skip(1) {
        let earlier = || parts[..at].iter().flatten();
        for stored in part {
            store.move_record(stored.id, stored.document, document)?;
            store.keep_apart(earlier().map(|other| (stored.id, other.id)))?;
            if earlier().any(|other| other.name == stored.name) {
                let name = short_code(stored.name.as_bytes(), stored.id.0.into());
                store.rename_record(stored.id, &name)?;
                store.add_keys(stored.id, &lookup_keys(&stored.record, &name))?;
            }
        }
    }
    documents.iter().try_for_each(|&document| regroup(store, analyzer, document))?;
    store.log_documents(&documents)?;
    Ok(documents)
}

/// Sets fields of a document over whatever its records say, now or later. `None` takes back all
/// that was set. Returns the document.
pub fn correct(
    store: &Store,
    analyzer: &Analyzer,
    target: Target,
    new: Option<&Corrections>,
) -> Result<Record> {
    for StoredRecord { id, mut corrections, .. } in store.records(target.document)? {
        corrections.retain(|field, _| new.is_some_and(|new| !new.contains_key(field)));
        corrections.extend(new.filter(|_| id == target.record).cloned().unwrap_or_default());
        store.put_corrections(id, &corrections)?;
    }
    let document = store.document(target.document)?.unwrap_or_default();
    store.add_keys(target.record, &lookup_keys(&document, &document.id))?;
    regroup(store, analyzer, target.document)?;
    store.log_documents(&[target.document])?;
    Ok(document)
}

/// Removes documents, which are sorted, with their ratings and their places in collections.
pub fn remove(store: &Store, documents: &[DocumentId]) -> Result<()> {
    store.delete_documents(documents, &touch_raters(store, documents)?)?;
    store.log_documents(documents)
}

/// Has those relearnt whose ratings are about to leave `documents`, and returns them.
fn touch_raters(store: &Store, documents: &[DocumentId]) -> Result<Vec<ReaderId>> {
    let raters = store.raters(documents)?;
    raters.iter().try_for_each(|&reader| store.advance(reader, 1))?;
    store.postpone(raters.iter().copied()).map(|()| raters)
}
