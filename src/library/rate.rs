//! Giving and taking back one rating, and saying what it changed.

use serde::Serialize;

use super::find::Finder;
use super::{Library, View};
use crate::catalogue::Field;
use crate::ids::{DocumentId, ReaderId};
use crate::math::{self, Weights};
use crate::model::Community;
use crate::recommend::reason::{Wording, uncapitalised};
use crate::update::ratings::{self, Target};
use crate::{Error, Neighbour, Rating, Record, Result};

const WORDS: usize = 5;
/// Changes are reported among this many nearest readers.
const NEAREST: usize = 5;

/// What a rating, or its removal, changed.
#[derive(Clone, Debug, Serialize)]
pub struct RatingChange {
    /// Whose rating it is.
    pub reader: String,
    /// Whether it was their first.
    pub new_reader: bool,
    /// The document.
    pub document: Record,
    /// The rating as it was.
    pub before: Option<Rating>,
    /// The rating as it is.
    pub after: Option<Rating>,
    /// The document's words that gained most in the reader's profile.
    pub raised: Vec<String>,
    /// Those that lost most.
    pub lowered: Vec<String>,
    /// The reader's nearest readers as they were.
    pub nearest_before: Vec<Neighbour>,
    /// Their nearest readers now.
    pub nearest: Vec<Neighbour>,
    /// How many other readers' neighbour lists they entered, left or moved in.
    pub lists_changed: usize,
}

impl Library {
    /// Stores the scores and marks that `rating` gives and keeps those that it does not. The
    /// reader's profile and the neighbour lists are refreshed in the same transaction.
    pub fn add_rating(&self, reader: &str, document: &str, rating: Rating) -> Result<RatingChange> {
        if (Rating { time: 0, ..rating }) == Rating::default() {
            return Err(Error::Invalid("a rating needs at least one score from 1 to 5".into()));
        }
        self.write(|view| {
            let target = Finder::new(view.store).find(document)?;
            view.rate(reader, target, |present| Ok(Some(rating.or(present.unwrap_or_default()))))
        })
    }

    /// Takes back all that the reader has said about a document.
    pub fn remove_rating(&self, reader: &str, document: &str) -> Result<RatingChange> {
        self.write(|view| {
            let target = Finder::new(view.store).find(document)?;
            view.rate(reader, target, |present| match present {
                Some(_) => Ok(None),
                None => Err(Error::Invalid(format!(
                    "{reader} has not rated '{document}'. `docrec export-ratings` lists the ratings"
                ))),
            })
        })
    }
}

impl View<'_> {
    /// Replaces a rating by what `revise` makes of it, and refreshes what depends on it.
    pub(super) fn rate(
        &self,
        name: &str,
        target: Target,
        revise: impl FnOnce(Option<Rating>) -> Result<Option<Rating>>,
    ) -> Result<RatingChange> {
        let reader = ratings::enrol(self.store, name)?;
        let before = self.store.rating(reader, target.document)?;
        let (after, new_reader) = (revise(before)?, !self.store.has_ratings(reader)?);
        let terms_before = self.terms(reader)?;
        ratings::revise(self.store, reader, [(target, after)], |_, after| after)?;
        let moves = self.upkeep.refresh(self.catalogue, reader)?;
        let (terms, lists_changed) = (self.terms(reader)?, moves.lists);
        let [nearest_before, nearest] = moves.similarities.map(|row| self.nearest(&row));
        let (nearest_before, nearest) = (nearest_before?, nearest?);
        let document = self.record(target.document)?;
        let [raised, lowered] = self.moved_words(target.document, &document, &terms_before, &terms);
        let reader = name.into();
        Ok(RatingChange {
            reader,
            new_reader,
            document,
            before,
            after,
            raised,
            lowered,
            nearest_before,
            nearest,
            lists_changed,
        })
    }

    /// The reader's Rocchio profile.
    fn terms(&self, reader: ReaderId) -> Result<Weights> {
        let terms = self.profile(reader)?.unwrap_or_default().into_owned().terms;
        Ok(Weights::of(&terms))
    }

    /// The nearest readers in a row of similarities.
    fn nearest(&self, row: &[f32]) -> Result<Vec<Neighbour>> {
        let mut nearest = Vec::new();
        let highest =
            math::highest(row, NEAREST).into_iter().map(|other| (other, row[other as usize]));
        for (other, similarity) in math::strongest(highest, NEAREST) {
            let peer = self.store.peer(ReaderId(other))?;
            nearest.extend(
                peer.map(|peer| Neighbour { reader: peer.name, similarity: similarity.into() }),
            );
        }
        nearest.sort_by(|a, b| {
            b.similarity.total_cmp(&a.similarity).then_with(|| a.reader.cmp(&b.reader))
        });
        Ok(nearest)
    }

    /// The words that went furthest up, or else down: whichever way the document as a whole went.
    fn moved_words(
        &self,
        id: DocumentId,
        record: &Record,
        before: &Weights,
        after: &Weights,
    ) -> [Vec<String>; 2] {
        let mut wording = Wording::new(self.catalogue, self.upkeep.analyzer, false);
        wording.learn(id, record.clone());
        let vector = self.catalogue.vector(Field::Text, id);
        let way = after.dot(vector) - before.dot(vector);
        [1.0, -1.0].map(|sign: f32| {
            let moves =
                vector.iter().map(|(term, _)| (term, sign * (after.get(term) - before.get(term))));
            let moves = moves.filter(|&(_, by)| by > 0.0 && sign * way > 0.0).collect();
            let most: Vec<_> =
                math::top(moves, WORDS, |a, b| b.1.total_cmp(&a.1)).iter().map(|m| m.0).collect();
            wording.words(id, &most).into_iter().map(uncapitalised).collect()
        })
    }
}
