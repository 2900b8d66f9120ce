//! Answers for a reader from whom the others' ratings are kept.

use super::Library;
use super::find::Finder;
use crate::model::Community;
use crate::model::hybrid::Rater;
use crate::recommend::reason::CROWD;
use crate::{ModelOptions, Neighbour, Rating, Result, Scores};

impl Library {
    /// Predicted scores that give no colleague's away: on a criterion where fewer than three
    /// others have scored the document, only the reader's own ratings count.
    pub fn predict_discreetly(&self, reader: &str, document: &str) -> Result<Scores> {
        self.read(|view| {
            let document = Finder::new(view.store).find(document)?.document;
            let Some(reader) = view.store.reader(reader)? else { return Ok(Scores::default()) };
            let shelf = view.store.shelf(reader)?;
            let rater = Rater { id: Some(reader), shelf: &shelf, catalogue: view.catalogue };
            Ok(view.stars()?.predict(rater, &[document], CROWD)[0])
        })
    }

    /// Those of the reader's nearest readers who have chosen to share, nearest first.
    pub fn sharing_neighbours(&self, reader: &str) -> Result<Vec<Neighbour>> {
        let nearest = self.neighbours(reader, &ModelOptions::default())?;
        self.stored(|store| {
            let sharing = |near: Neighbour| Ok(store.shares(&near.reader)?.then_some(near));
            nearest.into_iter().map(sharing).filter_map(Result::transpose).collect()
        })
    }

    /// What the reader has said about each of the documents with these exact ids.
    pub fn ratings_of(&self, reader: &str, ids: &[&str]) -> Result<Vec<Option<Rating>>> {
        self.stored(|store| {
            let reader = store.reader(reader)?;
            let rating = |id: &&str| match reader.zip(store.document_named(id)?) {
                Some((reader, id)) => store.rating(reader, id),
                None => Ok(None),
            };
            ids.iter().map(rating).collect()
        })
    }
}
