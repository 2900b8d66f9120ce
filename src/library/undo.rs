//! Taking back the latest change to a reader's ratings.

use itertools::Itertools;
use serde::Serialize;

use super::find::Finder;
use super::{Library, View};
use crate::ids::{DocumentId, ReaderId};
use crate::store::{Change, RatingEdit};
use crate::{Rating, Record, Result, Time};

/// How many papers of a change are described.
const DESCRIBED: usize = 10;

/// A change that was taken back.
#[derive(Clone, Debug, Serialize)]
pub struct Undone {
    /// When it was made.
    pub time: Time,
    /// How many papers it concerned.
    pub count: usize,
    /// The first few of them.
    pub papers: Vec<Reverted>,
}

/// One paper of a change that was taken back.
#[derive(Clone, Debug, Serialize)]
pub struct Reverted {
    /// The paper.
    pub document: Record,
    /// The rating that was taken back.
    pub undone: Option<Rating>,
    /// The rating that holds again.
    pub restored: Option<Rating>,
}

impl Library {
    /// Takes back the reader's latest rating, mark, removal or import of ratings that has not been
    /// taken back yet, if there is one.
    pub fn undo(&self, reader: &str) -> Result<Option<Undone>> {
        self.write(|view| {
            let Some(reader) = view.store.reader(reader)? else { return Ok(None) };
            while let Some(change) = view.store.last_change(reader)? {
                if let Some(undone) = view.take_back(reader, change)? {
                    return Ok(Some(undone));
                }
            }
            Ok(None)
        })
    }

    /// Takes back the reader's latest change to one paper, whatever they have done to others since.
    pub fn undo_paper(&self, reader: &str, document: &str) -> Result<()> {
        self.write(|view| {
            let document = Finder::new(view.store).find(document)?.document;
            let Some(reader) = view.store.reader(reader)? else { return Ok(()) };
            let change = view.store.last_change_of(reader, document)?;
            change.map_or(Ok(()), |change| view.take_back(reader, change).map(drop))
        })
    }
}

impl View<'_> {
    /// Drops a change from the log, and puts back its rows for the papers that the library still has.
    fn take_back(&self, reader: ReaderId, change: Change) -> Result<Option<Undone>> {
        let Change { revision, time, before: rows } = change;
        self.store.forget_change(reader, revision)?;
        let mut edits = Vec::new();
        for (record, after) in rows {
            let edit = |document| RatingEdit { document, record, before: None, after };
            edits.extend(self.store.document_holding(record)?.map(edit));
        }
        if edits.is_empty() {
            return Ok(None);
        }
        let documents = edits.iter().map(|edit| edit.document).unique().collect_vec();
        let rating = |id: DocumentId| -> Result<_> { self.store.rating(reader, id) };
        let described = documents.iter().take(DESCRIBED).map(|&id| Ok((id, rating(id)?)));
        let described = described.collect::<Result<Vec<_>>>()?;
        self.store.edit_ratings(reader, &edits)?;
        // Taking back is not itself a change to take back.
        self.store.forget_change(reader, self.store.state()?.ratings_revision)?;
        self.upkeep.refresh(self.catalogue, reader)?;
        let papers = described.into_iter().map(|(id, undone)| {
            Ok(Reverted { document: self.record(id)?, undone, restored: rating(id)? })
        });
        Ok(Some(Undone { time, count: documents.len(), papers: papers.collect::<Result<_>>()? }))
    }
}
